package effects

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/expression"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// entry is one entry of `effects` in a run. It turns its source's effects into events.
type entry struct {
	expressions
	env      *environment.Environment
	spec     spec.Effect
	kind     kind
	ids      idFinder
	progress *progress
	// checked are the fields of an effect that its check names.
	checked []string
	// source is for messages.
	source        string
	group, client history.Name
	// had holds the inputs that have had this effect.
	had environment.IDSet

	mu sync.Mutex
	shown
	// seen holds the idempotency keys so far.
	seen map[string]bool
	// states holds each key's latest value, and keys the ways in which inputs spell one.
	states map[string]state
	keys   []affix
	failed error
}

func newEntry(run Run, e spec.Effect, g history.Group, p *progress) *entry {
	h := run.Env.History
	compiled, _ := compile(e) // it is valid
	return &entry{
		expressions: compiled,
		env:         run.Env,
		spec:        e,
		kind:        kindsOf(e)[0],
		ids:         newIDFinder(run.Stage.Application, run.Env.Application.Record, run.Env.Secrets),
		progress:    p,
		checked:     compiled.check.OutputFields(),
		source:      g.Effect.Source,
		group:       h.Name(g.Name),
		client:      h.Name(cmp.Or(run.Stage.Name, "the application")),
		seen:        map[string]bool{},
		states:      map[string]state{},
		keys:        affixesOf("key", run.Env.Application.Record),
	}
}

// follow takes the next effect of a stream.
func (e *entry) follow(effect Effect) {
	e.record(effect)
	e.noteProgress(1)
}

func (e *entry) noteProgress(effects int64) {
	e.env.Processed.Add(effects)
	e.progress.effects.Add(effects)
	e.progress.last.Store(new(time.Now()))
}

func (e *entry) noteEffectOf(input uint64) {
	e.had.Add(input)
	e.progress.processed.Add(input)
}

// fail ends the run. Only the entry's first error is told.
func (e *entry) fail(err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failLocked(err)
}

func (e *entry) failLocked(err error) {
	if e.failed == nil {
		e.failed = fmt.Errorf("read the effects in %s: %w", e.source, err)
		e.env.Fail(e.failed)
	}
}

func (e *entry) record(effect Effect) {
	o := decode(effect)
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.checkColumns(o); err != nil {
		e.failLocked(err)
		return
	}
	if e.spec.State != "" {
		e.recordState(o)
		return
	}
	id, err := e.findID(o)
	repeats := false
	if err == nil {
		repeats, err = e.repeats(o)
	}
	switch {
	case err != nil:
		e.showUnreadable(o, 0, err)
	case repeats:
		e.env.History.Record(history.Event{Type: history.Deduplicated, Group: e.group, ID: id})
	default:
		event := e.event(history.Process, o, id)
		event.Client = e.client
		e.env.History.Record(event)
		e.compare(o, id)
	}
}

// checkColumns refuses a check that names a column which the query does not give. It would compare nil.
func (e *entry) checkColumns(o output) error {
	row, isRow := o.scope.Output.(map[string]any)
	for i := 0; isRow && e.kind.columns && i < len(e.checked); i++ {
		if _, given := row[e.checked[i]]; !given {
			return fmt.Errorf("check names the column %s, and the query gives %s",
				e.checked[i], strings.Join(slices.Sorted(maps.Keys(row)), ", "))
		}
	}
	return nil
}

func (e *entry) event(t history.Type, o output, id uint64) history.Event {
	event := history.Event{Type: t, Group: e.group, ID: id, Partition: history.NoPartition, Offset: history.NoOffset}
	if at := o.Position; at != nil {
		event.Topic = e.env.History.Name(at.Topic)
		event.Partition = at.Partition
		event.Offset = at.Offset
	}
	return event
}

func (e *entry) findID(o output) (uint64, error) {
	if e.id == nil {
		id, err := e.ids.find(o.Effect)
		return id, cmp.Or(o.Unreadable, err)
	}
	value, err := o.evaluate("id", e.id)
	if err != nil {
		return 0, err
	}
	return e.ids.parse(expression.Text(value))
}

// repeats says whether an effect has the idempotency key of an earlier one. A call's is by default in the usual header.
func (e *entry) repeats(o output) (bool, error) {
	var key any
	if e.idempotencyKey != nil {
		var err error
		if key, err = e.idempotencyKey.Value(o.scope); err != nil {
			return false, o.explain("idempotency-key", err)
		}
	} else if e.kind.calls {
		key = o.scope.Headers["idempotency-key"]
	}
	text := expression.Text(key)
	if key == nil || key == false || text == "" {
		return false, nil
	}
	repeats := e.seen[text]
	e.seen[text] = true
	return repeats, nil
}

// compare shows an effect if its input was never sent, is owed none, or is owed another.
func (e *entry) compare(o output, id uint64) {
	input, sent := e.input(id)
	if sent {
		e.noteEffectOf(id)
	}
	if !sent || !e.owes(input) {
		e.show(o, id, history.OK)
		return
	}
	holds, err := e.check.Holds(expression.OfBoth{OfInput: input, OfOutput: o.scope})
	switch {
	case err != nil:
		e.showUnreadable(o, id, o.explain("check", err))
	case holds:
		e.noteReadable()
	default:
		e.show(o, id, history.Fail)
	}
}

func (e *entry) input(id uint64) (expression.OfInput, bool) {
	in, sent := e.env.Inputs.Get(id)
	if !sent {
		return expression.OfInput{}, false
	}
	key := string(e.env.Entity(in.Entity).Key)
	input := expression.Input{ID: int(id), Key: key, Seq: int(in.Seq), Amount: int(in.Amount)}
	return expression.OfInput{Input: input}, true
}

// owes evaluates `when`. That sees nothing of the service's, so its failure is the scenario's mistake.
func (e *entry) owes(input expression.OfInput) bool {
	holds, err := e.when.Holds(input)
	if err != nil {
		e.failLocked(fmt.Errorf("when fails for the input %s: %w", e.renderInput(uint64(input.Input.ID)), err))
		return true
	}
	return holds
}

// finish follows the last effect and the last send.
func (e *entry) finish() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for id := uint64(1); e.when != nil && id <= e.env.IDs.Load(); id++ {
		if input, sent := e.input(id); sent && !e.owes(input) {
			e.env.History.Record(history.Event{Type: history.Exempt, Group: e.group, ID: id})
		}
	}
	e.recordStates()
	if len(e.held) > 0 {
		e.failLocked(errors.New(e.firstUnreadable))
	}
	return e.failed
}
