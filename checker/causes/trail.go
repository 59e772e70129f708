package causes

import (
	"cmp"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// StepKind says what a Step is.
type StepKind string

// The kinds of step. They are part of result.json.
const (
	// StepInput is a record's place in the stage's input. Its time is when the record was known to be there.
	StepInput StepKind = "input"
	// StepEffect is an effect. With a Process its time is when that process sent it, and otherwise when Ordeal saw it.
	StepEffect StepKind = "effect"
	// StepFound is an effect that is in no log. It may be much older than its time.
	StepFound StepKind = "found"
	// StepCommit is a commit of the input's partition, at the time at which it was sent.
	StepCommit StepKind = "commit"
	// StepFailedSend is a Produce request that is not known to have been written, and was not sent again.
	StepFailedSend StepKind = "failed-send"
	// StepCrash, StepTerminate and StepEvicted end a process's part in the group.
	StepCrash     StepKind = "crash"
	StepTerminate StepKind = "terminate"
	StepEvicted   StepKind = "evicted"
)

// Step is one moment of a record's way through a stage of the user's service.
type Step struct {
	// Time is in seconds from the start of the history.
	Time    float64  `json:"time"`
	Kind    StepKind `json:"kind"`
	Record  uint64   `json:"record,omitempty"`
	Process string   `json:"process,omitempty"`
	// Effect is the source in which an effect shows.
	Effect string `json:"effect,omitempty"`
	// At is where an input or an effect stands in a topic, or the offset that a commit gives.
	At *Place `json:"at,omitempty"`
	// Call numbers an effect that is a call, from 1.
	Call int64 `json:"call,omitempty"`
	// Outcome is "failed" or "unknown" for a request that did not succeed, and Error is the broker's.
	Outcome string `json:"outcome,omitempty"`
	Error   string `json:"error,omitempty"`
	// Transactional marks a commit that holds only if its transaction does.
	Transactional bool `json:"transactional,omitempty"`
}

// Place is an offset of a partition.
type Place struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    int64  `json:"offset"`
}

func (p position) export() *Place { return &Place{p.topic, p.partition, p.offset} }

// Trail follows an example's records through its stage, in the order of time: where each stood in the input, its
// effects in all of the stage's sources, the commits up to the one that passed it, and the processes that ended
// meanwhile. It is nil unless the example is about an effect of the service.
func (w *Wire) Trail(e Example) (steps []Step) {
	s := w.stage(e.Group)
	if s == nil {
		return nil
	}
	for _, record := range w.recordsOf(e) {
		steps = slices.Concat(steps, s.inputSteps(record), s.effectSteps(record), s.commitSteps(record))
	}
	if len(steps) == 0 {
		return nil
	}
	byTime := func(a, b Step) int { return cmp.Compare(a.Time, b.Time) }
	from, to := slices.MinFunc(steps, byTime).Time, slices.MaxFunc(steps, byTime).Time
	for _, event := range s.steps {
		if step, ends := s.endStep(event); ends && s.members[event.Client] && from <= step.Time && step.Time <= to {
			steps = append(steps, step)
		}
	}
	// The effects that one request carried have one time.
	slices.SortStableFunc(steps, func(a, b Step) int {
		return cmp.Or(byTime(a, b), cmp.Compare(cmp.Or(a.At, &Place{}).Offset, cmp.Or(b.At, &Place{}).Offset))
	})
	return slices.CompactFunc(steps, sameStep)
}

func sameStep(a, b Step) bool {
	if a.At != nil && b.At != nil && *a.At == *b.At {
		a.At = b.At
	}
	return a == b
}

func (s *stage) inputSteps(record int) (steps []Step) {
	for _, table := range []*facts.Observations{&s.Entries, &s.Processes} {
		for row := range table.RowsOf([]int64{int64(record)}) {
			if !table.InLog(row) || s.positionOf(table, row).topic != s.effect.Input {
				continue
			}
			at := s.positionOf(table, row)
			if slices.ContainsFunc(steps, func(step Step) bool { return *step.At == *at.export() }) {
				continue
			}
			known := duration(table.Time.At(row))
			if answered, ok := s.answeredAt(record); ok && table == &s.Entries {
				known = answered
			}
			if send := s.carrier(at); send != nil {
				known = min(known, send.Time)
			}
			steps = append(steps, Step{Time: known.Seconds(), Kind: StepInput, Record: s.ID(record), At: at.export()})
		}
	}
	return steps
}

func (s *stage) effectSteps(record int) (steps []Step) {
	for _, g := range s.Groups {
		if g.Effect == nil || g.Effect.Stage != s.effect.Stage {
			continue
		}
		for _, first := range slices.Concat(g.Firsts, g.Repeats) {
			if row := int(first); s.Processes.Record(row) == record {
				steps = append(steps, s.effectStep(*g.Effect, row))
			}
		}
	}
	return steps
}

func (s *stage) effectStep(effect history.Effect, row int) Step {
	p := &s.Processes
	step := Step{Time: duration(p.Time.At(row)).Seconds(), Kind: StepEffect, Record: s.ID(p.Record(row))}
	step.Effect = effect.Source
	switch {
	case !p.InLog(row):
		step.Kind = StepFound
	case effect.Calls:
		step.Call = p.Offset.At(row) + 1
	default:
		at := s.positionOf(p, row)
		step.At = at.export()
		if send := s.carrier(at); send != nil {
			step.Time = send.Began.Seconds()
			step.Process = s.Text(send.Client)
		}
	}
	return step
}

// commitSteps returns the commits that passed a record, up to the first that was accepted. If the record had no effect,
// it adds what became of that commit's process.
func (s *stage) commitSteps(record int) (steps []Step) {
	const mostRefused = 3
	for _, at := range s.copies[record] {
		refused := 0
		for _, e := range s.offsets[at.partition] {
			if e.Offset <= at.offset || e.Outcome != history.OK && refused == mostRefused {
				continue
			}
			step := s.requestStep(StepCommit, e, e.Began)
			step.At = position{at.place, e.Offset}.export()
			step.Transactional = e.Value == 1
			steps = append(steps, step)
			if e.Outcome == history.OK {
				break
			}
			refused++
		}
		if commit := s.cover(at, history.OK, history.Unknown); commit != nil && len(s.effects[record]) == 0 {
			steps = append(steps, s.stepsOfALoss(record, at, commit)...)
		}
	}
	return steps
}

func (s *stage) stepsOfALoss(record int, at position, commit *facts.Event) (steps []Step) {
	if failed := s.givenUp(s.sendsBefore(commit, record, at)); failed != nil {
		steps = append(steps, s.requestStep(StepFailedSend, failed, failed.Time))
	}
	if p := s.processes[commit.Client]; s.endsInGap(at, commit.Client) {
		step, _ := s.endStep(cmp.Or(p.terminated, p.crashed))
		steps = append(steps, step)
	}
	return steps
}

func (s *stage) requestStep(kind StepKind, e *facts.Event, at time.Duration) Step {
	outcome := map[history.Outcome]string{history.Fail: "failed", history.Unknown: "unknown"}[e.Outcome]
	return Step{Time: at.Seconds(), Kind: kind, Process: s.Text(e.Client), Outcome: outcome, Error: s.Text(e.Text)}
}

func (s *stage) endStep(e *facts.Event) (step Step, ends bool) {
	step = Step{Time: e.Time.Seconds(), Process: s.Text(e.Client)}
	switch {
	case e.Type == history.Crash:
		step.Kind = StepCrash
	case e.Type == history.Terminate:
		step.Kind = StepTerminate
	case s.Text(e.Key) == history.MemberEvicted:
		step.Kind = StepEvicted
	}
	return step, step.Kind != ""
}
