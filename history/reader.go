package history

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/ordeal-harness/ordeal/internal/util/memory"
)

// Reader gives the events of one history, of any format, in order. It decodes ahead on a
// goroutine that ends with the history or with Close. It is not safe for concurrent use, except
// that Header and Text are while no other method runs.
type Reader struct {
	// stored is the header as the input has it, and header has the fields of the current version.
	stored, header Header
	inputs         inputs
	decode         decoder
	// budget is for all that is kept of the history, and for what is reserved.
	budget   memory.Budget
	reserved atomic.Int64

	full, free chan *batch
	stop       chan struct{}
	outcome    error // the decoder's, set before full is closed

	current   *batch
	names     []string
	truncated bool
	closed    bool
	err       error
}

// Header returns the history's header, with the fields of the current version filled in.
func (r *Reader) Header() Header { return r.header }

// Next returns the next events, at least one. They are valid until the next call. The error is
// io.EOF at the end, also of a truncated history. Any other error names the input and the cause,
// and means that the history cannot be judged.
func (r *Reader) Next() ([]Event, error) {
	if r.err != nil {
		return nil, r.err
	}
	if r.full == nil {
		r.start()
	} else {
		r.free <- r.current
	}
	r.current = <-r.full
	if r.current != nil {
		r.names = append(r.names, r.current.names...)
		return r.current.events, nil
	}
	r.truncated = errors.Is(r.outcome, errTruncated)
	r.err = io.EOF
	if r.outcome != nil && !r.truncated {
		r.err = r.outcome
	}
	return nil, r.err
}

func (r *Reader) start() {
	r.full = make(chan *batch, batchesAhead)
	r.free = make(chan *batch, batchesAhead)
	r.stop = make(chan struct{})
	for range batchesAhead - 1 {
		r.free <- newBatch()
	}
	r.budget = memory.HalfOfFree()
	out := &stream{
		full: r.full, free: r.free, stop: r.stop, checkSize: r.checkSize,
		batch: newBatch(), names: map[string]Name{"": 0},
	}
	go func() {
		defer close(r.full)
		err := r.decode(out)
		out.flush()
		if out.err != nil {
			err = out.err
		}
		if err == nil && r.inputs.cut() {
			err = errTruncated
		}
		r.outcome = r.inputs.wrap(err)
	}()
}

// Reserve says how much memory the caller will need for the events so far, beyond what it holds.
func (r *Reader) Reserve(bytes int64) { r.reserved.Store(bytes) }

// checkSize refuses a history that has too many events for its compressed size, or of which so much is
// held, by the decoder and the caller together, that no room would be left to work on it.
func (r *Reader) checkSize(events int64) error {
	if err := r.budget.Check(r.reserved.Load()); err != nil {
		return fmt.Errorf("after %d events the history is too large: %w; give it more, or record a shorter run",
			events, err)
	}
	return r.inputs.checkSize(events)
}

// Text returns the string that a Name of any event so far stands for. Two Names of one history
// never stand for the same string. It stays usable after the end and after Close.
func (r *Reader) Text(n Name) string {
	if n == 0 || int(n) > len(r.names) {
		return ""
	}
	return r.names[n-1]
}

// Truncated reports, once Next has returned io.EOF, whether the history was cut off. Its events
// are true as far as they go, but it cannot pass.
func (r *Reader) Truncated() bool { return r.truncated }

// Close stops the decoding and closes the files that Open opened. It does not wait for a read of
// standard input, or of NewReader's argument, that is in progress.
func (r *Reader) Close() error {
	if r.closed {
		return nil
	}
	r.closed = true
	if r.err == nil {
		r.err = errClosed
	}
	if r.stop != nil {
		close(r.stop)
	}
	if err := r.inputs.close(); err != nil {
		return fmt.Errorf("close the history: %w", err)
	}
	return nil
}
