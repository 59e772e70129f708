package effects

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/expression"
)

const (
	// maxShown is how many effects of each outcome have their text in the history, and maxText how much of it.
	maxShown = 20
	maxText  = 600
	// maxHeld is how many effects may be unreadable before one is not.
	maxHeld = 200
)

// output is an effect as expressions see it.
type output struct {
	Effect
	scope  expression.OfOutput
	isJSON bool
}

func decode(e Effect) output {
	o := output{Effect: e, scope: expression.OfOutput{Key: e.Key, Params: e.Params, Headers: map[string]string{}}}
	o.scope.Output, o.isJSON = expression.Decode(e.Body)
	for name, value := range e.Headers {
		o.scope.Headers[strings.ToLower(name)] = value
	}
	return o
}

// evaluate returns the value of the expression under a key, which must have one.
func (o output) evaluate(key string, x *expression.Expression[expression.OfOutput]) (any, error) {
	if o.Unreadable != nil {
		return nil, o.Unreadable
	}
	value, err := x.Value(o.scope)
	if err == nil && value == nil {
		return nil, fmt.Errorf("%s finds nothing in it", key)
	}
	return value, o.explain(key, err)
}

// explain says why the expression under a key failed, if it did.
func (o output) explain(key string, err error) error {
	switch {
	case err == nil:
		return nil
	case len(o.Body) == 0:
		return errors.New("it is empty")
	case !o.isJSON:
		return errors.New("it is not JSON")
	}
	return fmt.Errorf("%s fails on it: %w", key, err)
}

// mentionsSentinel says whether an effect has the key of one of Ordeal's own records, which a service may mangle.
func (o output) mentionsSentinel() bool {
	return strings.Contains(o.Key, history.HarnessKeyPrefix) || bytes.Contains(o.Body, []byte(history.HarnessKeyPrefix))
}

func (o output) describe() string {
	if at := o.Position; at != nil && !at.Time.IsZero() {
		return fmt.Sprintf("the application's output at offset %d of partition %d", at.Offset, at.Partition)
	}
	return "an effect of the application"
}

// shown is what an entry knows of the effects that it has shown in the history.
type shown struct {
	counts [history.Unknown + 1]int
	// readable says that all of the entry's expressions have worked on some effect.
	readable bool
	// held are the events of unreadable effects until then, and firstUnreadable describes the first.
	held            []history.Event
	firstUnreadable string
}

// show records an effect that could be read.
func (e *entry) show(o output, id uint64, outcome history.Outcome) {
	if outcome == history.Fail || e.check == nil {
		e.noteReadable()
	}
	if outcome == history.Fail || e.counts[outcome] < maxShown {
		e.env.History.Record(e.outputEvent(o, id, outcome))
	}
}

// showUnreadable records an effect that names no input, or on which an expression fails.
func (e *entry) showUnreadable(o output, id uint64, why error) {
	if id == 0 && o.mentionsSentinel() {
		return
	}
	// A scenario that says nothing of its outputs takes each to have an id.
	if reflect.DeepEqual(e.spec, defaultEntry()) {
		e.failLocked(fmt.Errorf("%s names no input: %w", o.describe(), why))
		return
	}
	event := e.outputEvent(o, id, history.Unknown)
	reason := e.text([]byte(why.Error()))
	if event.Text != 0 {
		event.Key = e.env.History.Name(reason)
	}
	if e.readable {
		e.env.History.Record(event)
		return
	}
	if len(e.held) == 0 {
		e.firstUnreadable = fmt.Sprintf("none can be read. The first is %s, and %s", e.quote(o.Body), reason)
	}
	if len(e.held) == maxHeld {
		e.failLocked(errors.New(e.firstUnreadable))
		return
	}
	e.held = append(e.held, event)
}

func (e *entry) noteReadable() {
	if !e.readable && len(e.held) > 0 {
		e.env.History.Record(e.held...)
	}
	e.readable = true
	e.held = nil
}

// outputEvent has the effect's text if it is among the first, and then records its input's too.
func (e *entry) outputEvent(o output, id uint64, outcome history.Outcome) history.Event {
	h := e.env.History
	event := e.event(history.Output, o, id)
	event.Outcome = outcome
	if e.counts[outcome]++; e.counts[outcome] > maxShown {
		return event
	}
	event.Text = h.Name(e.quote(o.Body))
	if input := e.renderInput(id); input != "" {
		h.Record(history.Event{Type: history.Input, ID: id, Text: h.Name(input)})
	}
	return event
}

// renderInput returns an input's JSON, or "" if it was never sent.
func (e *entry) renderInput(id uint64) string {
	in, sent := e.env.Inputs.Get(id)
	if !sent {
		return ""
	}
	return e.text(e.env.Application.Render(id, e.env.Entity(in.Entity).Key, in.Seq, in.Amount))
}

func (e *entry) quote(body []byte) string {
	if len(body) == 0 {
		return `""`
	}
	return e.text(body)
}

// text makes what the service wrote fit to show: short, on one line, and without secrets.
func (e *entry) text(data []byte) string {
	text := strings.TrimSpace(e.env.Secrets.Mask(string(data)))
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		text = strconv.Quote(clip(text, maxText))
	}
	return clip(text, maxText)
}
