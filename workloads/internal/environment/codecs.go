package environment

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ordeal-harness/ordeal/workloads/internal/codec"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// codecs holds the running codecs, by their command. Stages that name the same command share one.
type codecs struct {
	mu      sync.Mutex
	running map[string]*codec.Codec
	closed  bool
}

// Codec returns an application's codec, which it starts at the first call, or nil if the application has none.
func (e *Environment) Codec(a *spec.Application) (*codec.Codec, error) {
	if len(a.Codec) == 0 {
		return nil, nil
	}
	e.codecs.mu.Lock()
	defer e.codecs.mu.Unlock()
	command := strings.Join(a.Codec, "\x00")
	if e.codecs.closed {
		return nil, errors.New("the codec has been stopped")
	}
	if running := e.codecs.running[command]; running != nil {
		return running, nil
	}
	argv, _ := e.Secrets.Program(a.Codec, nil)
	started, err := codec.Start(argv, nil, e.Log("codec"))
	if err != nil {
		return nil, err
	}
	if e.codecs.running == nil {
		e.codecs.running = map[string]*codec.Codec{}
	}
	e.codecs.running[command] = started
	return started, nil
}

// CloseCodecs ends them, once nothing encodes or decodes any more.
func (e *Environment) CloseCodecs() {
	e.codecs.mu.Lock()
	defer e.codecs.mu.Unlock()
	for _, running := range e.codecs.running {
		running.Close()
	}
	e.codecs.running = nil
	e.codecs.closed = true
}

// encodeInput returns an input's JSON in the form that the application reads. If it cannot, it ends the run.
func (e *Environment) encodeInput(value []byte) []byte {
	c, err := e.Codec(e.Application)
	encoded := value
	if c != nil {
		encoded, err = c.Encode(e.Topic, value)
	}
	if err != nil {
		e.Fail(fmt.Errorf("encode the input %s: %w", e.Secrets.Mask(string(value)), err))
	}
	return encoded
}
