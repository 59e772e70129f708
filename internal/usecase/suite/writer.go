package suite

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/reports"
)

// rest is how many times as long as a write took the writer then waits. A write takes longer the more
// runs there are, and must not take the processor from the run that is under way.
const rest = 10

// writer keeps a suite's reports current while its runs go on. It passes over a state that a newer
// one has replaced.
type writer struct {
	newest chan reports.Suite
	hurry  func()
	done   chan struct{}
	err    error
}

func startWriter(write func(reports.Suite) error) *writer {
	resting, hurry := context.WithCancel(context.Background())
	w := &writer{newest: make(chan reports.Suite, 1), hurry: hurry, done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for s := range w.newest {
			began := time.Now()
			if w.err = write(s); w.err != nil {
				return
			}
			wait.For(resting, rest*time.Since(began))
		}
	}()
	return w
}

// update never waits. It returns false once a write has failed.
func (w *writer) update(s reports.Suite) bool {
	s.Entries = slices.Clone(s.Entries)
	select {
	case <-w.done:
		return false
	case <-w.newest:
	default:
	}
	w.newest <- s
	return true
}

// close returns once the last state is written, or with the error of the write that failed.
func (w *writer) close() error {
	close(w.newest)
	w.hurry()
	<-w.done
	return w.err
}
