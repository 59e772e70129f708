package history

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/history/internal/block"
)

const (
	flushEvery = 100 * time.Millisecond
	// flushBytes of finished blocks wake the flusher early, and backlogBytes make recorders wait.
	flushBytes   = 256 << 10
	backlogBytes = 8 << 20
	maxNameBytes = 64 << 10
)

// Writer records a history in the native format. Its methods are safe for concurrent use.
// What it is given reaches the output within about 100 ms. If the output falls 8 MiB behind,
// recording waits for it: no event is dropped to keep up.
type Writer struct {
	out   io.Writer
	file  syncCloser // nil unless Create opened out
	start time.Time

	wake    chan struct{}
	stopped chan struct{}

	mu       sync.Mutex
	room     sync.Cond // signalled when backlog shrinks
	names    map[string]Name
	newNames []byte // the payload of the open block of names
	coder    eventCoder
	events   []byte // the payload of the open block of events
	count    int    // of those events
	backlog  []byte // finished blocks
	closed   bool
	err      error
}

type syncCloser interface {
	Sync() error
	Close() error
}

// NewWriter writes the header to w and returns a Writer whose clock starts now. Closing the
// Writer does not close w.
func NewWriter(w io.Writer, h Header) (*Writer, error) {
	if err := writeHeader(w, h); err != nil {
		return nil, err
	}
	return startWriter(w, nil), nil
}

func writeHeader(w io.Writer, h Header) error {
	h.Version = formatVersion
	text, err := json.Marshal(h)
	if err != nil {
		return fmt.Errorf("encode the history's header: %w", err)
	}
	if len(text) > block.MaxPayload {
		return fmt.Errorf("the history's header takes %d bytes, and the limit is %d", len(text), block.MaxPayload)
	}
	if _, err := w.Write(block.Append(block.AppendStart(nil, formatVersion), block.Header, text)); err != nil {
		return fmt.Errorf("write the history's header: %w", err)
	}
	return nil
}

func startWriter(out io.Writer, file syncCloser) *Writer {
	w := &Writer{
		out:     out,
		file:    file,
		start:   time.Now(),
		wake:    make(chan struct{}, 1),
		stopped: make(chan struct{}),
		names:   map[string]Name{"": 0},
	}
	w.room.L = &w.mu
	go w.flushUntilClosed()
	return w
}

// Name returns the Name of s, the same each time. Names are kept until the Writer is gone, so
// hot paths should keep the result. A string that is not UTF-8 is stored in Go's quoted form,
// and only the first 64 KiB of a string count.
func (w *Writer) Name(s string) Name {
	if !utf8.ValidString(s) {
		s = strconv.Quote(s)
	}
	if len(s) > maxNameBytes {
		s = strings.ToValidUTF8(s[:maxNameBytes], "")
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	name, known := w.names[s]
	if known {
		return name
	}
	name = Name(len(w.names))
	w.names[s] = name
	if !w.closed && w.err == nil {
		w.newNames = append(binary.AppendUvarint(w.newNames, uint64(len(s))), s...)
		if len(w.newNames) >= flushBytes {
			w.finishBlocks()
		}
	}
	return name
}

// Now returns the time on the history's clock, for an Event's Began.
func (w *Writer) Now() time.Duration { return time.Since(w.start) }

// Record adds events next to each other, all with the present time in place of their Time, so
// that the order of a file is the order of its times. It does nothing after Close or an error.
func (w *Writer) Record(events ...Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waitForRoom()
	now := w.Now()
	for i := range events {
		w.add(&events[i], now)
	}
}

// Append is Record for events that have their times already, as in a conversion or a test.
func (w *Writer) Append(events ...Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waitForRoom()
	for i := range events {
		w.add(&events[i], events[i].Time)
	}
}

// Err returns the first failure, such as a full disk or an event of no known type. Nothing is
// written after it, so the history reads as truncated.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// Close writes what remains and the mark of a complete file, and returns Err. It may be called
// more than once.
func (w *Writer) Close() error {
	w.mu.Lock()
	if !w.closed && w.err == nil {
		w.finishBlocks()
		w.backlog = block.Append(w.backlog, block.End, nil)
	}
	w.closed = true
	w.mu.Unlock()
	w.wakeFlusher()
	<-w.stopped
	return w.Err()
}

func (w *Writer) waitForRoom() {
	for len(w.backlog) >= backlogBytes {
		w.room.Wait()
	}
}

func (w *Writer) add(e *Event, at time.Duration) {
	switch {
	case w.closed || w.err != nil:
	case e.Type == 0 || e.Type > lastType || e.Outcome > Unknown:
		w.err = fmt.Errorf("record an event: type %d with outcome %d is not defined", e.Type, e.Outcome)
	case int(e.highestName()) >= len(w.names):
		w.err = fmt.Errorf("record an event: name %d did not come from this Writer", e.highestName())
	default:
		w.events = w.coder.append(w.events, e, at)
		w.count++
		if w.count == blockEvents {
			w.finishBlocks()
		}
	}
}

// finishBlocks moves the open blocks to the backlog, names before the events that use them.
func (w *Writer) finishBlocks() {
	if len(w.newNames) > 0 {
		w.backlog = block.Append(w.backlog, block.Names, w.newNames)
		w.newNames = w.newNames[:0]
	}
	if w.count > 0 {
		w.backlog = block.Append(w.backlog, block.Events, w.events)
		w.events = w.events[:0]
		w.count = 0
		w.coder = eventCoder{}
	}
	if len(w.backlog) >= flushBytes {
		w.wakeFlusher()
	}
}

func (w *Writer) wakeFlusher() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

func (w *Writer) flushUntilClosed() {
	defer close(w.stopped)
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	var taken []byte
	for closed, broken := false, false; !closed; {
		due := false
		select {
		case <-ticker.C:
			due = true
		case <-w.wake:
		}
		w.mu.Lock()
		closed = w.closed
		if due || closed {
			w.finishBlocks()
		}
		taken, w.backlog = w.backlog, taken[:0]
		w.room.Broadcast()
		w.mu.Unlock()
		if len(taken) > 0 && !broken {
			_, err := w.out.Write(taken)
			broken = err != nil
			w.fail(err)
		}
	}
	if w.file != nil {
		w.fail(errors.Join(w.file.Sync(), w.file.Close()))
	}
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("write the history: %w", err)
	}
}
