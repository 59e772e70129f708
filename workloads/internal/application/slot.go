package application

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/tap"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/child"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// restartPause keeps a program that exits at once from being started in a tight loop.
const restartPause = 500 * time.Millisecond

// process is a command or a container.
type process interface {
	Kill()
	// Terminate sends SIGTERM.
	Terminate()
	Wait() (status string)
	// Killed follows Wait, and says whether SIGKILL ended it.
	Killed() bool
	Freeze(frozen bool) error
}

// slot is the place of one instance. It outlives the instance's crashes, and keeps its ports.
type slot struct {
	number int
	name   string
	port   int
	tap    *tap.Tap
	log    *child.Log
	ctx    context.Context
	remove context.CancelFunc
	// url is where a driven instance takes requests, and serving says that it does so now.
	url     string
	serving atomic.Bool

	// Instances.mu guards the fields below.

	// label is empty while the slot is.
	label string
	// current is nil then too, and while a fault has the instance.
	current process
	// lastTouched is when the instance was started or last hit.
	lastTouched time.Time
	// ending is set if a fault is about to end the instance.
	ending *ending
}

// ending is the end that a fault gives an instance. The replacement starts when over is closed.
type ending struct {
	over chan struct{}
	// recorded is closed when the history has the end, which must lie within the fault.
	recorded chan struct{}
	// graceful says that the instance got SIGTERM and no SIGKILL, so that its end is no crash.
	graceful atomic.Bool
}

func newEnding() *ending { return &ending{over: make(chan struct{}), recorded: make(chan struct{})} }

// replaceAfter keeps the slot empty for down.
func (e *ending) replaceAfter(ctx context.Context, down time.Duration) {
	select {
	case <-e.recorded:
	case <-ctx.Done():
	}
	wait.For(ctx, down)
	close(e.over)
}

func (in *Instances) newSlot(number int) (s *slot, err error) {
	s = &slot{number: number, name: fmt.Sprint(cmp.Or(in.spec.Name, "application"), " ", number)}
	s.log = in.env.Log(s.name)
	s.port, err = in.spec.Ports.take()
	if err != nil {
		return nil, err
	}
	s.tap, err = in.env.Taps.Open()
	if err != nil {
		return nil, err
	}
	s.url = in.driveURL(s)
	s.ctx, s.remove = context.WithCancel(in.ctx)
	return s, nil
}

// supervise keeps an instance in the slot.
func (in *Instances) supervise(s *slot) {
	defer s.tap.Close()
	for nth := 1; s.ctx.Err() == nil; nth++ {
		if err := in.runOnce(s, fmt.Sprintf("%s.%d", s.name, nth)); err != nil {
			if s.ctx.Err() == nil {
				in.env.Fail(err)
			}
			return
		}
	}
}

// runOnce runs an instance, and returns when the next is due.
func (in *Instances) runOnce(s *slot, label string) error {
	s.tap.Begin(label)
	p, err := in.launch(s)
	if err != nil {
		return fmt.Errorf("%s did not start: %s", in.spec.Label(), in.env.Secrets.Mask(err.Error()))
	}
	status, planned := in.await(s, p, label)
	if err := s.ctx.Err(); err != nil {
		if planned != nil {
			close(planned.recorded)
		}
		return err
	}
	h := in.env.History
	crash := history.Event{Type: history.Crash, Client: h.Name(label)}
	if planned == nil || !p.Killed() {
		crash.Text = h.Name("it ended by itself (" + status + ")")
	}
	switch {
	case planned != nil:
		if !planned.graceful.Load() {
			h.Record(crash)
		}
		close(planned.recorded)
		<-planned.over
	case in.spec.Restart:
		h.Record(crash)
		wait.For(s.ctx, restartPause)
	default:
		return fmt.Errorf("%s ended by itself (%s); `restart: true` would start it again. %s",
			label, status, s.log.Tail())
	}
	return nil
}

// await offers a running instance to faults until it ends. planned is nil unless a fault meant to end it.
func (in *Instances) await(s *slot, p process, label string) (status string, planned *ending) {
	in.mu.Lock()
	s.current = p
	s.label = label
	s.lastTouched = time.Now()
	in.mu.Unlock()

	alive, died := context.WithCancel(s.ctx)
	var probe sync.WaitGroup
	if s.url != "" {
		probe.Go(func() { s.serving.Store(awaitListener(alive, s.url)) })
	}
	status = p.Wait()
	died()
	probe.Wait()
	s.serving.Store(false)
	s.log.Flush()

	in.mu.Lock()
	defer in.mu.Unlock()
	planned = s.ending
	s.current = nil
	s.label = ""
	s.ending = nil
	return status, planned
}
