package effects

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/expression"
)

// state is a key's value, and the effect that gave it.
type state struct {
	Effect
	value int64
	// deleted says that the effect is a tombstone.
	deleted bool
	// flaw says why the key has no one whole number, if it has not.
	flaw string
}

// readState returns the key that an effect is about, and its new state.
func (e *entry) readState(o output) (string, state, error) {
	s := state{Effect: o.Effect, deleted: e.kind.keyed && len(o.Body) == 0}
	key := o.Key
	if e.key != nil {
		value, err := o.evaluate("key", e.key)
		if err == nil {
			key = expression.Text(value)
		} else if !s.deleted { // a tombstone has only its record's key
			return "", s, err
		}
	}
	if key == "" {
		return "", s, errors.New("it has no key")
	}
	key = strip(key, e.keys)
	if s.deleted {
		return key, s, nil
	}
	value, err := o.evaluate("value", e.value)
	var whole bool
	if s.value, whole = expression.Whole(value); !whole {
		s.value = 0
		s.flaw = e.text([]byte(expression.Text(value))) + ", which is no whole number"
	}
	return key, s, err
}

func (e *entry) recordState(o output) {
	key, next, err := e.readState(o)
	if err != nil {
		e.showUnreadable(o, 0, err)
		return
	}
	e.noteReadable()
	last, known := e.states[key]
	if known && e.kind.unordered {
		next.flaw = fmt.Sprintf("more than one row, with %d and %d", last.value, next.value)
	}
	if !known || !next.precedes(last) {
		e.states[key] = next
	}
}

// precedes says whether a state was written before one that was read earlier. Only partitions are read out of order.
func (s state) precedes(read state) bool {
	a := s.Position
	b := read.Position
	return a != nil && b != nil && a.Partition != b.Partition && a.Time.Before(b.Time)
}

func (e *entry) recordStates() {
	h := e.env.History
	sent := map[string]bool{}
	for _, entity := range e.env.Entities {
		sent[string(entity.Key)] = true
	}
	for _, key := range slices.Sorted(maps.Keys(e.states)) {
		s := e.states[key]
		if s.deleted {
			continue
		}
		if !sent[key] && !strings.HasPrefix(key, history.HarnessKeyPrefix) {
			key = e.text([]byte(key)) // the service made it up, so it may hold anything
		}
		event := history.Event{Type: history.State, Group: e.group, Key: h.Name(key), Value: s.value}
		if s.flaw != "" {
			event.Outcome = history.Fail
			event.Text = h.Name(s.flaw)
		} else {
			event.Text = h.Name(e.quote(s.Body))
		}
		h.Record(event)
	}
}
