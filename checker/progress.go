package checker

import (
	"fmt"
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
	// stretchSteps are passed over together where they can be.
	stretchSteps = 32
)

// worker is the producers together, or one group.
type worker struct {
	// idle says what it did not do, and waits what a record waited for.
	idle, waits string
	// step returns the position and time of each of its steps, in order, and whether that was new work.
	steps int
	step  func(index int) (position, time int64, isNew bool)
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
func (c *check) progress() {
	c.examined = int64(c.Sent)
	if c.Imported() {
		c.examined = 0
		c.notApplicable = "this format has no probe that tells a stall from an outage"
		return
	}
	for _, probe := range c.Probes {
		if probe.Outcome != history.OK {
			c.inconclusive("a fresh client could not write and read: %s", c.Text(probe.Text))
		}
	}
	cleared := incident{Incident{Kind: "stall"}}
	stalled := map[int64]bool{}
	c.follow(c.producers(), &cleared, stalled)
	blockers := sync.OnceValue(c.findBlockers)
	for _, g := range c.Groups {
		if diverts(g) {
			continue
		}
		if keepsState(g) {
			c.leaveUnchecked(anomaly.Stall, "the state of "+g.Name+" names no input, so no input's delay is known")
			continue
		}
		if g.OutsideLog {
			c.leaveUnchecked(anomaly.Stall, "the effects of "+g.Name+" are in no log, so their times are not known")
			continue
		}
		c.follow(c.consumers(g, blockers), &cleared, stalled)
	}
	c.incidents = listIncidents(cleared)
}

// follow notes a worker's stalls. stalled holds the positions of the probes that have shown one.
func (c *check) follow(w *worker, cleared *incident, stalled map[int64]bool) {
	probes := c.Probes
	last := int64(0)
	probeUntil := func(position int64) {
		for ; len(probes) > 0 && probes[0].Position < position; probes = probes[1:] {
			probe := probes[0]
			if probe.Outcome != history.OK || stalled[probe.Position] {
				continue
			}
			record, since := c.oldest(w, probe.Position)
			since = max(since, last, probe.Stepped)
			if quiet := probe.Began.Microseconds() - since; record >= 0 && quiet >= stallAfter.Microseconds() {
				stalled[probe.Position] = true
				c.addAnomaly(anomaly.Stall, false, func() evidence {
					return evidence{
						summary: c.describeStall(w, record, quiet) + ", and a fresh client could write and read",
						time:    since,
						records: []recordRef{recordOnly(record)},
						events:  []int64{probe.Position},
					}
				})
			}
		}
	}
	for index := 0; index < w.steps; index++ {
		// A stretch of steps that takes less than a pause, and holds no probe, can show nothing.
		if far := index + stretchSteps - 1; index%stretchSteps == 0 && far < w.steps {
			position, now, isNew := w.step(far)
			if isNew && now-last < longPause.Microseconds() && (len(probes) == 0 || probes[0].Position >= position) {
				index = far
				last = now
				continue
			}
		}
		position, now, isNew := w.step(index)
		if !isNew {
			continue
		}
		probeUntil(position)
		if now-last >= longPause.Microseconds() {
			record, since := c.oldest(w, position-1)
			since = max(since, last)
			if record >= 0 && now-since >= longPause.Microseconds() {
				cleared.add(since, c.describeStall(w, record, now-since)+", and then work went on")
			}
		}
		last = now
	}
	probeUntil(facts.Never)
}

func (a *analysis) describeStall(w *worker, record int, quiet int64) string {
	return fmt.Sprintf("%s for %s while %s waited %s", w.idle, span(quiet), a.label(record), w.waits)
}

// oldest returns the first record that waited for a worker after a position, and since when, or -1.
// The positions that it is asked about never go back.
func (a *analysis) oldest(w *worker, position int64) (record int, since int64) {
	for record = w.settled; record < a.Sent && a.Sends.Position.At(record) <= position; record++ {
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

func (a *analysis) producers() *worker {
	crashes := sync.OnceValue(func() map[int64]int64 { return firstCrashes(a.Facts) })
	return &worker{
		idle: "no send was acknowledged", waits: "for its answer",
		steps: a.Ends.Outcome.Len(),
		step: func(end int) (position, time int64, isNew bool) {
			record := a.Ends.Record.Int(end)
			return a.Ends.Position.At(end), a.Ends.Time.At(end), a.Outcome(record) == history.OK && a.Workload(record)
		},
		wait: func(record int) (since, from, until int64) {
			if !a.Workload(record) {
				return 0, 0, 0
			}
			return a.Sends.Time.At(record), a.Sends.Position.At(record), answered(a.Facts, record, crashes())
		},
	}
}

// findBlockers returns, for each row of Ends, the last to end of the transactions that had written to
// its partition by then, or 0. A read_committed consumer rightly gets nothing from behind an open
// transaction. One that never ends is no excuse.
func (a *analysis) findBlockers() []int32 {
	blockers := make([]int32, a.Ends.Outcome.Len())
	last := make([]int32, len(a.Partitions))
	for end := 0; len(a.Txns) > 1 && end < len(blockers); end++ {
		partition := a.Ends.Partition.Int(end)
		txn := a.Sends.Txn.Int(a.Ends.Record.Int(end))
		if partition < 0 {
			continue
		}
		if ends := a.Txns[txn].End; ends != facts.Never && ends > a.Txns[last[partition]].End {
			last[partition] = int32(txn)
		}
		blockers[end] = last[partition]
	}
	return blockers
}

// startOf returns the time at which a group that starts late was due to start, and 0 for any other.
func (a *analysis) startOf(g *facts.Group) int64 {
	if g.StartAt == 0 {
		return 0
	}
	return a.phaseTime(history.PhaseLoad, 0) + micros(g.StartAt)
}

func (a *analysis) consumers(g *facts.Group, blockers func() []int32) *worker {
	p := &a.Processes
	effects := sync.OnceValue(func() []int32 { return a.firstEffects(g) })
	started := a.startOf(g)
	return &worker{
		idle: g.Name + " processed nothing new", waits: "for it",
		steps: len(g.Firsts),
		step: func(index int) (position, time int64, isNew bool) {
			row := int(g.Firsts[index])
			return p.Position.At(row), p.Time.At(row), true
		},
		wait: func(record int) (since, from, until int64) {
			root := a.Root(record)
			from = a.Acked(record)
			if from == facts.Never || !g.Reads(a.text(a.Sends.Topic.At(record))) {
				return 0, 0, 0
			}
			end := a.EndOf(record)
			blocker := &a.Txns[blockers()[end]]
			since = max(a.Ends.Time.At(end), blocker.EndTime, started)
			from = max(from, blocker.End)
			entry := a.Log.First(record)
			switch {
			case g.Done.Has(root):
				return since, from, p.Position.At(int(effects()[root]) - 1)
			case !a.duties[g].owes(root):
				return 0, 0, 0
			case a.Absent(record, from),
				entry >= 0 && a.Entries.Offset.At(entry) < g.Drained[a.Entries.Partition.Int(entry)]:
				return 0, 0, 0 // it was lost or passed over, which other checks find
			}
			return since, from, facts.Never
		},
	}
}
