package history

import (
	"errors"
	"fmt"
	"time"
)

// decoder turns the rest of an input into events. It returns errTruncated for an input that is
// cut off, and stops soon after the stream has an error.
type decoder func(out *stream) error

var (
	errTruncated = errors.New("truncated")
	errClosed    = errors.New("the history's reader is closed")
)

const (
	// batchesAhead lets a decoder run on while its reader is busy.
	batchesAhead = 6
	// maxNameMemory bounds the names of one history, each counted with nameOverhead.
	maxNameMemory = 512 << 20
	nameOverhead  = 64
)

// batch is a run of events, and the names that they are the first to use.
type batch struct {
	events []Event
	names  []string
}

func newBatch() *batch { return &batch{events: make([]Event, 0, blockEvents)} }

// stream is the decoder's end of a Reader. Its first error is sticky, so a decoder need only
// look at it once for each line or block.
type stream struct {
	full chan<- *batch
	free <-chan *batch
	stop <-chan struct{}
	// checkSize is given how many events there are so far, and may refuse them.
	checkSize func(events int64) error

	batch      *batch
	events     int64
	names      map[string]Name
	lastName   Name
	nameMemory int
	err        error
}

func (s *stream) emit(e *Event, at time.Duration) {
	slot := s.next(e.Type, at)
	*slot = *e
	slot.Time = at
}

// next adds an event, and returns it to be filled in before the next call. Where events are many,
// that spares building each one elsewhere and copying it.
func (s *stream) next(t Type, at time.Duration) *Event {
	if len(s.batch.events) == blockEvents {
		s.flush()
	}
	count := len(s.batch.events)
	s.batch.events = s.batch.events[:count+1]
	e := &s.batch.events[count]
	*e = Event{}
	e.Type = t
	e.Time = at
	return e
}

// flush hands the batch to the reader, unless it has no events yet.
func (s *stream) flush() {
	if len(s.batch.events) == 0 {
		return
	}
	s.events += int64(len(s.batch.events))
	if s.err == nil {
		s.err = s.checkSize(s.events)
	}
	if s.err == nil {
		s.full <- s.batch // it has room for every batch
		select {
		case s.batch = <-s.free:
		case <-s.stop:
			s.batch = newBatch()
			s.err = errClosed
		}
	}
	s.batch.events = s.batch.events[:0]
	s.batch.names = s.batch.names[:0]
}

func (s *stream) nameBytes(text []byte) Name {
	if name, known := s.names[string(text)]; known {
		return name
	}
	return s.name(string(text))
}

func (s *stream) name(text string) Name {
	if name, known := s.names[text]; known || s.err != nil {
		return name
	}
	s.nameMemory += len(text) + nameOverhead
	if s.nameMemory > maxNameMemory {
		s.err = fmt.Errorf("the history's distinct keys, clients and messages pass the limit of %d MiB; "+
			"record a shorter run",
			maxNameMemory>>20)
		return 0
	}
	s.lastName++
	s.names[text] = s.lastName
	s.batch.names = append(s.batch.names, text)
	return s.lastName
}
