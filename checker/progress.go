package checker

import (
	"fmt"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	stallAfter = 60 * time.Second
	// longPause is the shortest stall that is an incident once it has cleared.
	longPause = 10 * time.Second
)

// worker is the producers together, or one group.
type worker struct {
	// idle says what it did not do, and waits what a record waited for.
	idle, waits string
	// steps yields the position and time of each piece of new work that it did.
	steps iter.Seq2[int64, int64]
	// wait returns the time and position from which a record waited for it, and the position until which.
	wait func(record int) (since, from, until int64)
	// settled counts the first records, none of which waits any longer.
	settled int
}

// progress: while the cluster works, pending work gets done.
//
// The evidence is a fresh client that could write and read, after a minute in which a record waited
// and the producers, or one group, did nothing new, and no fault was repaired. A repeat is nothing
// new. If that client could not, the cluster was down, and the clients under test are not to blame.
func (q *inquiry) progress() {
	q.examined = int64(q.Sent)
	if q.Imported() {
		q.examined = 0
		q.notApplicable = "this format has no probe that tells a stall from an outage"
		return
	}
	for _, probe := range q.Probes {
		if probe.Outcome != history.OK {
			q.doubt("a fresh client could not write and read: %s", q.Text(probe.Text))
		}
	}
	cleared := incident{Incident{Kind: "stall"}}
	blamed := map[int64]bool{}
	q.follow(q.producers(), &cleared, blamed)
	blockers := sync.OnceValue(q.findBlockers)
	for _, g := range q.Groups {
		if g.OutsideLog {
			q.leaveUnchecked(anomaly.Stall, "the effects of "+g.Name+" are in no log, so their times are not known")
			continue
		}
		q.follow(q.consumers(g, blockers), &cleared, blamed)
	}
	q.incidents = listIncidents(cleared)
}

// follow notes a worker's stalls. blamed holds the positions of the probes that have shown one.
func (q *inquiry) follow(w *worker, cleared *incident, blamed map[int64]bool) {
	probes := q.Probes
	last := int64(0)
	probeUntil := func(position int64) {
		for ; len(probes) > 0 && probes[0].Position < position; probes = probes[1:] {
			probe := probes[0]
			if probe.Outcome != history.OK || blamed[probe.Position] {
				continue
			}
			record, since := q.oldest(w, probe.Position)
			since = max(since, last, probe.Stepped)
			if quiet := probe.Began.Microseconds() - since; record >= 0 && quiet >= stallAfter.Microseconds() {
				blamed[probe.Position] = true
				q.note(anomaly.Stall, false, func() clue {
					return clue{
						summary: q.tellStall(w, record, quiet) + ", and a fresh client could write and read",
						time:    since, roles: []role{q.whole(record)}, events: []int64{probe.Position},
					}
				})
			}
		}
	}
	for position, now := range w.steps {
		probeUntil(position)
		if now-last >= longPause.Microseconds() {
			record, since := q.oldest(w, position-1)
			since = max(since, last)
			if record >= 0 && now-since >= longPause.Microseconds() {
				cleared.add(since, q.tellStall(w, record, now-since)+", and then work went on")
			}
		}
		last = now
	}
	probeUntil(facts.Never)
}

func (t *trial) tellStall(w *worker, record int, quiet int64) string {
	return fmt.Sprintf("%s for %s while %s waited %s", w.idle, span(quiet), t.label(record), w.waits)
}

// oldest returns the first record that waited for a worker after a position, and since when, or -1.
// The positions that it is asked about never go back.
func (t *trial) oldest(w *worker, position int64) (record int, since int64) {
	for record = w.settled; record < t.Sent && t.Sends.Position.At(record) <= position; record++ {
		since, from, until := w.wait(record)
		if from <= position && position < until {
			return record, since
		}
		if until <= position && record == w.settled {
			w.settled++
		}
	}
	return -1, 0
}

func (t *trial) producers() *worker {
	crashes := sync.OnceValue(func() map[int64]int64 { return firstCrashes(t.Facts) })
	return &worker{
		idle: "no send was acknowledged", waits: "for its answer",
		steps: func(yield func(int64, int64) bool) {
			for end := range t.Ends.Outcome.Len() {
				record := t.Ends.Record.Int(end)
				if t.Outcome(record) == history.OK && t.Workload(record) && !yield(t.Ends.Position.At(end), t.Ends.Time.At(end)) {
					return
				}
			}
		},
		wait: func(record int) (since, from, until int64) {
			if !t.Workload(record) {
				return 0, 0, 0
			}
			return t.Sends.Time.At(record), t.Sends.Position.At(record), answered(t.Facts, record, crashes())
		},
	}
}

// findBlockers returns, for each row of Ends, the last to end of the transactions that had written to
// its partition by then, or 0. A read_committed consumer rightly gets nothing from behind an open
// transaction. One that never ends is no excuse.
func (t *trial) findBlockers() []int32 {
	blockers := make([]int32, t.Ends.Outcome.Len())
	last := make([]int32, len(t.Partitions))
	for end := 0; len(t.Txns) > 1 && end < len(blockers); end++ {
		partition := t.Ends.Partition.Int(end)
		txn := t.Sends.Txn.Int(t.Ends.Record.Int(end))
		if partition < 0 {
			continue
		}
		if ends := t.Txns[txn].End; ends != facts.Never && ends > t.Txns[last[partition]].End {
			last[partition] = int32(txn)
		}
		blockers[end] = last[partition]
	}
	return blockers
}

func (t *trial) consumers(g *facts.Group, blockers func() []int32) *worker {
	p := &t.Processes
	done := sync.OnceValue(func() []int32 {
		positions := make([]int32, t.Records())
		for _, row := range g.Firsts {
			positions[t.Root(p.Record(int(row)))] = int32(p.Position.At(int(row)))
		}
		return positions
	})
	return &worker{
		idle: g.Name + " processed nothing new", waits: "for it",
		steps: func(yield func(int64, int64) bool) {
			for _, row := range g.Firsts {
				if !yield(p.Position.At(int(row)), p.Time.At(int(row))) {
					return
				}
			}
		},
		wait: func(record int) (since, from, until int64) {
			root := t.Root(record)
			from = t.Acked(record)
			if from == facts.Never || !slices.Contains(g.Topics, t.text(t.Sends.Topic.At(record))) {
				return 0, 0, 0
			}
			end := t.EndOf(record)
			blocker := &t.Txns[blockers()[end]]
			since = max(t.Ends.Time.At(end), blocker.EndTime)
			from = max(from, blocker.End)
			entry := t.Log.First(record)
			switch {
			case g.Done.Has(root):
				return since, from, int64(done()[root])
			case t.Absent(record, from), entry >= 0 && t.Entries.Offset.At(entry) < g.Drained[t.Entries.Partition.Int(entry)]:
				return 0, 0, 0 // it was lost or passed over, which other checks find
			}
			return since, from, facts.Never
		},
	}
}
