package causes

import (
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// recordingLag allows for a crash being recorded a little after it happened.
const recordingLag = 250 * time.Millisecond

// repeated explains an input that took effect twice.
func (s *stage) repeated(record int) *Cause {
	at, once := s.source(record)
	rows := s.effects[record]
	if !once || len(rows) < 2 || s.repeatsNearlyAll() {
		return nil
	}
	again := time.Duration(facts.Never)
	if s.Processes.InLog(rows[0]) && s.Processes.InLog(rows[1]) {
		again = duration(s.Processes.Time.At(rows[1]))
		if cause := s.retried(rows[0], rows[1]); cause != nil {
			return cause
		}
	}
	step := s.interruption(at, s.sentAt(record), again)
	if step == nil {
		return nil
	}
	return s.because(RepeatedBeforeCommit, step.Client, "%s after the effect of offset %d of partition %d and "+
		"before its commit, so the record was processed again, and the effect is not idempotent.",
		s.describeStep(step), at.offset, at.partition)
}

// repeatsNearlyAll is true of a service that repeats effects whatever happens to it.
func (s *stage) repeatsNearlyAll() bool {
	single := 0
	for _, rows := range s.effects {
		if len(rows) == 1 {
			single++
		}
	}
	return 4*single < len(s.effects)
}

// retried explains a second effect by a request that was made again because its answer did not come.
func (s *stage) retried(first, again int) *Cause {
	if !s.effect.Calls {
		return s.writtenTwice(s.positionOf(&s.Processes, first), s.positionOf(&s.Processes, again))
	}
	call := duration(s.Processes.Time.At(first))
	if !s.during(history.WithholdsAnswers, call, call) || s.interrupted(call, duration(s.Processes.Time.At(again))) {
		return nil
	}
	return &Cause{Code: CallRetried, Summary: "The receiver took a call and did not answer it in time; " +
		"the application called again, with nothing by which the receiver could know the call for a repeat."}
}

// interrupted says whether a member of the stage's group ended, or took part in a rebalance, in a span.
func (s *stage) interrupted(from, to time.Duration) bool {
	return slices.ContainsFunc(s.steps, func(e *facts.Event) bool {
		return s.members[e.Client] && from <= e.Time && e.Time <= to
	})
}

// interruption returns what took a record from its process between its sending and its commit, and before a time, or
// nil. Of several, it prefers one that befell the partition's known owner, and then the most drastic.
func (s *stage) interruption(at position, sent, before time.Duration) (found *facts.Event) {
	stored := s.cover(at, history.OK)
	if stored != nil {
		before = min(before, stored.Began)
	}
	best := 0
	for _, e := range s.steps {
		if !s.members[e.Client] || e.Time < sent || e.Time-recordingLag > before {
			continue
		}
		weight := s.weight(e)
		refused := slices.ContainsFunc(s.offsets[at.partition], func(c *facts.Event) bool {
			return c.Client == e.Client && c.Offset > at.offset && c.Outcome != history.OK && c.Began < before
		})
		owner, known := s.owner(at.partition, e.Time)
		keptIt := stored != nil && stored.Client == e.Client && s.Text(e.Key) != history.MemberEvicted
		switch {
		case weight == 0:
		case refused:
			weight += 20
		case keptIt:
			weight = 0
		case known && owner == e.Client:
			weight += 10
		case known || weight == 1:
			weight = 0
		}
		if weight > best {
			found = e
			best = weight
		}
	}
	return found
}

// weight says how surely a step ends a process's work on its records. It is zero for one that does not.
func (s *stage) weight(step *facts.Event) int {
	switch {
	case step.Type == history.Crash:
		return 4
	case step.Type == history.Terminate:
		return 3
	case s.Text(step.Key) == history.MemberEvicted:
		return 2
	case s.Text(step.Key) == history.MemberRebalancing:
		return 1
	}
	return 0
}

// describeStep completes "the process ...".
func (s *stage) describeStep(step *facts.Event) string {
	return [...]string{
		1: "lost the partition in a rebalance", 2: "was dropped from its group",
		3: "was stopped by SIGTERM", 4: "crashed",
	}[s.weight(step)]
}

// owner returns the process that last tried to commit a partition before a time. It is known to own it still unless a
// rebalance has ended since.
func (s *stage) owner(partition int32, at time.Duration) (process history.Name, known bool) {
	commits := between(s.offsets[partition], 0, at)
	if len(commits) == 0 {
		return 0, false
	}
	last := commits[len(commits)-1]
	return last.Client, !slices.ContainsFunc(s.steps, func(e *facts.Event) bool {
		return s.members[e.Client] && s.Text(e.Key) == history.MemberAssigned && last.Began < e.Time && e.Time < at
	})
}
