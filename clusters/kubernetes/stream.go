package kubernetes

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/ordeal-harness/ordeal/internal/util/kubeapi"
)

// keptStderr is enough for the reason of a crash.
const keptStderr = 2000

// stream is the standard input and output of a command in a pod.
type stream struct {
	*io.PipeReader
	*io.PipeWriter
	cancel context.CancelFunc
	// ended is closed when the command has ended or is out of reach. err is set by then.
	ended  chan struct{}
	err    error
	stderr stderrHead
}

// openStream does not wait for the connection. If that fails, reads and writes do.
func openStream(ctx context.Context, carry kubeapi.StreamFunc, of kubeapi.Streams) *stream {
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	s := &stream{PipeReader: output, PipeWriter: input, ended: make(chan struct{})}
	ctx, s.cancel = context.WithCancel(ctx)
	of.Stdin, of.Stdout, of.Stderr = stdin, stdout, &s.stderr
	go func() {
		s.err = carry(ctx, of)
		close(s.ended)
		_ = stdin.Close()
		_ = stdout.Close()
	}()
	return s
}

// Close ends the command's input, and the connection.
func (s *stream) Close() error {
	_ = s.PipeWriter.Close()
	_ = s.PipeReader.Close()
	s.cancel()
	<-s.ended
	return nil
}

// lastWords says why a stream has ended, which it waits for.
func (s *stream) lastWords() string {
	<-s.ended
	s.stderr.mu.Lock()
	defer s.stderr.mu.Unlock()
	cause := "the stream has ended"
	if s.err != nil {
		cause = s.err.Error()
	}
	return strings.TrimSpace(fmt.Sprintf("%s. %s", cause, &s.stderr.text))
}

// stderrHead has a lock because client-go may still write after it has given up on a stream.
type stderrHead struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (h *stderrHead) Write(p []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.text.Write(p[:min(len(p), keptStderr-h.text.Len())])
	return len(p), nil
}
