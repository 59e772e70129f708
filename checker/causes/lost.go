package causes

import (
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// promptly is the time within which a service acts on what it has, if nothing holds it up.
const promptly = time.Second

// lost explains an input that had no effect, by the commit that passed over it.
func (s *stage) lost(record int) *Cause {
	at, once := s.source(record)
	commit := s.cover(at, history.OK, history.Unknown)
	if !once || commit == nil {
		return nil
	}
	sends := s.sendsBefore(commit, record, at)
	if cause := s.unconfirmed(sends); cause != nil {
		return cause
	}
	failed := s.givenUp(sends)
	switch {
	case failed != nil && failed.Time <= commit.Began:
		return s.committed(CommitAfterFailedSend, commit, "after a send of its output had %s, "+
			"and did not send that again.", s.failure(failed))
	case s.endsInGap(at, commit.Client):
		return s.lostAtTheEnd(commit)
	case failed != nil && failed.Outcome == history.Fail:
		return s.committedEarly(commit, "the send then "+s.failure(failed))
	case s.effect.Calls && s.lostOnlyWithRefusals(at.partition):
		return s.committed(CommitAfterFailedCall, commit, "although the receiver had been answering its calls with "+
			"an error, and did not make them again.")
	}
	return nil
}

// sendsBefore returns the Produce requests that may have carried a record's output, given the commit that passed it.
func (s *stage) sendsBefore(commit *facts.Event, record int, at position) []*facts.Event {
	from := s.sentAt(record)
	for _, e := range s.offsets[at.partition] {
		if e.Began < commit.Began && e.Offset <= at.offset {
			from = max(from, e.Began)
		}
	}
	return between(s.outputs(commit.Client), from, commit.Time+promptly)
}

func (s *stage) lostAtTheEnd(commit *facts.Event) *Cause {
	p := s.processes[commit.Client]
	switch {
	case p.terminated != nil && p.terminated.Time <= commit.Began:
		return s.committed(DroppedAtShutdown, commit, "during its shutdown, after SIGTERM, "+
			"and exited without the effects of the records that it had last polled.")
	case p.terminated != nil:
		return s.committedEarly(commit, "then SIGTERM stopped it")
	}
	return s.committedEarly(commit, "then it crashed")
}

// committedEarly explains a commit that came before its records' effects, which never followed.
func (s *stage) committedEarly(commit *facts.Event, then string) *Cause {
	switch {
	case len(s.produces[s.group.Output]) == 0:
		return s.committed(CommitBeforeEffect, commit, "before the records had their effect; %s, "+
			"and the next owner started after them.", then)
	case s.outrunsItsSends():
		return s.committed(SendNotAwaited, commit, "before its output was acknowledged: "+
			"it goes on polling and committing while its sends are unanswered; %s.", then)
	}
	return s.committed(CommitBeforeEffect, commit, "before its output was acknowledged; %s, "+
		"and the next owner started after those records.", then)
}

// endsInGap says whether a process was stopped or crashed with a gap from a position up to its last commit. A service
// that drops records all the time has as few effects elsewhere, and its end explains nothing.
func (s *stage) endsInGap(from position, name history.Name) bool {
	if p := s.processes[name]; p.terminated == nil && p.crashed == nil {
		return false
	}
	var end int64
	for _, e := range s.offsets[from.partition] {
		if e.Client == name && e.Outcome != history.Fail {
			end = e.Offset
		}
	}
	var inGap, doneInGap, rest, doneInRest int
	for partition, inputs := range s.inputs {
		for _, in := range inputs {
			done := min(len(s.effects[in.record]), 1)
			if partition == from.partition && from.offset <= in.offset && in.offset < end {
				inGap++
				doneInGap += done
			} else {
				rest++
				doneInRest += done
			}
		}
	}
	return doneInRest > 0 && 2*doneInGap*rest <= doneInRest*inGap
}

// outrunsItsSends says whether a process took new records and committed them while one of its sends was unanswered.
// One commit during a send shows only that: auto-commit makes it for a process that is waiting. A second, or one of
// a record that did not yet exist well after the send, shows that the process was not waiting.
func (s *stage) outrunsItsSends() bool {
	for _, send := range s.produces[s.group.Output] {
		for partition, commits := range s.offsets {
			offsets := map[int64]bool{}
			for _, e := range between(commits, send.Began, send.Time) {
				if e.Client != send.Client || !s.advances(e) {
					continue
				}
				offsets[e.Offset] = true
				if len(offsets) > 1 || s.newestBelow(partition, e.Offset) > send.Began+promptly {
					return true
				}
			}
		}
	}
	return false
}

// advances says whether a commit is the first of its offset, and not in a transaction, which waits for its sends.
func (s *stage) advances(commit *facts.Event) bool {
	last := position{place{partition: commit.Partition}, commit.Offset - 1}
	return commit.Value == 0 && s.cover(last, history.OK, history.Unknown) == commit
}

// newestBelow returns when the last record below an offset was sent.
func (s *stage) newestBelow(partition int32, offset int64) (sent time.Duration) {
	for _, in := range s.inputs[partition] {
		if in.offset < offset {
			sent = s.sentAt(in.record)
		}
	}
	return sent
}

// lostOnlyWithRefusals says whether a partition's first gap opened while the receiver refused calls, and closed again.
func (s *stage) lostOnlyWithRefusals(partition int32) bool {
	var lastCall time.Duration
	gap := false
	for _, in := range s.inputs[partition] {
		rows := s.effects[in.record]
		if len(rows) == 0 {
			gap = true
			continue
		}
		call := duration(s.Processes.Time.At(rows[0]))
		if gap {
			return s.during(history.RefusesCalls, lastCall, call)
		}
		lastCall = call
	}
	return false
}

// between returns those of some requests that were sent in a span. They are in the order in which they were sent.
func between(requests []*facts.Event, from, to time.Duration) []*facts.Event {
	search := func(at time.Duration) int {
		index, _ := slices.BinarySearchFunc(requests, at, func(e *facts.Event, at time.Duration) int {
			return int(min(max(e.Began-at, -1), 1))
		})
		return index
	}
	first := search(from)
	return requests[first:max(first, search(to+1))]
}
