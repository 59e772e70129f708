package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// frontier holds the newest of a set of records, for each key. It answers whether a record precedes
// any of them: because one producer numbered it first, or because a broker acknowledged it before
// the other was sent.
type frontier struct {
	*analysis
	// byKey says whether keys are told apart.
	byKey bool
	keys  []keyMarks
	// overflow holds the marks that found no room in keys, by key and producer.
	overflow map[uint64]*mark
	// paired says that it has met two records of which one precedes the other, so that add could have objected.
	paired bool
}

// keyMarks holds a key's last sent record, and the last numbered one of each of its first producers.
type keyMarks struct {
	newest  mark
	highest [4]mark
}

// mark is a record plus one, and what its caller knows it by. The zero mark is none.
type mark struct {
	record, tag int32
	client      int32
	seq         int64
}

func (a *analysis) newFrontier(byKey bool) *frontier {
	keys := 1
	if byKey {
		keys = a.Names
	}
	return &frontier{analysis: a, byKey: byKey, keys: make([]keyMarks, keys), overflow: map[uint64]*mark{}}
}

func (f *frontier) marks(record int) (newest, highest *mark) {
	key := int64(0)
	client := int32(f.Sends.Client.At(record))
	if f.byKey {
		key = f.Sends.Key.At(record)
	}
	k := &f.keys[key]
	for i := range k.highest {
		if m := &k.highest[i]; m.record == 0 || m.client == client {
			m.client = client
			return &k.newest, m
		}
	}
	id := uint64(key)<<32 | uint64(client)
	highest = f.overflow[id]
	if highest == nil {
		highest = new(mark)
		f.overflow[id] = highest
	}
	return &k.newest, highest
}

// add puts a record in the set, where it may be already. It returns the tag of one there that must
// follow it, or -1. A send that got no answer may arrive at any time, so it precedes nothing.
func (f *frontier) add(record, tag int) (successor int) {
	newest, highest := f.marks(record)
	seq := f.Sends.Seq.At(record)
	f.paired = f.paired || f.ordered(record, int(newest.record)-1) || f.ordered(record, int(highest.record)-1)
	successor = -1
	switch {
	case f.Outcome(record) != history.OK:
	case highest.record > 0 && highest.seq > seq:
		successor = int(highest.tag)
	case int(newest.record)-1 > record && f.HasOffset(record) && f.Acked(record) < f.Sends.Position.At(int(newest.record)-1):
		successor = int(newest.tag)
	}
	if int32(record) >= newest.record { // records are numbered in the order of their sends
		newest.record = int32(record + 1)
		newest.tag = int32(tag)
	}
	if highest.record == 0 || seq > highest.seq {
		highest.record = int32(record + 1)
		highest.tag = int32(tag)
		highest.seq = seq
	}
	return successor
}

// ordered says whether one of two records precedes the other. b may be -1, for none.
func (a *analysis) ordered(x, y int) bool {
	precedes := func(x, y int) bool {
		return a.Outcome(x) == history.OK && a.Sends.Client.At(x) == a.Sends.Client.At(y) && a.Sends.Seq.At(x) < a.Sends.Seq.At(y) ||
			a.HasOffset(x) && a.Acked(x) < a.Sends.Position.At(y)
	}
	return y >= 0 && (precedes(x, y) || precedes(y, x))
}

// keyOrder: a group first processes a key's records in their order, whatever partitions, topics and
// consumers they cross.
//
// The evidence is a record that first took effect after one that it precedes. A replay is a
// redelivery, a gap is a loss, and concurrent records may come in either order. Effects that
// have no place in a log show no order, and are left out.
func (c *check) keyOrder() { c.processingOrder(anomaly.KeyReorder) }

// totalOrder is keyOrder with all records as one key.
func (c *check) totalOrder() { c.processingOrder(anomaly.TotalReorder) }

func (c *check) processingOrder(kind anomaly.Kind) {
	byKey := kind == anomaly.KeyReorder
	if c.withoutProcessing() {
		c.checkLogCanShowOrder(kind)
		return
	}
	paired := false
	for _, g := range c.Groups {
		if g.OutsideLog {
			c.leaveUnchecked(kind, "the effects of "+g.Name+" are in no log, so their order is not known")
		}
		done := c.newFrontier(byKey)
		for _, first := range g.Firsts {
			row := int(first)
			record := c.Root(c.Processes.Record(row))
			if !c.Workload(record) || byKey && c.Sends.Key.At(record) == 0 || g.OutsideLog && !c.Processes.InLog(row) {
				continue
			}
			c.examined++
			if ahead := done.add(record, row); ahead >= 0 {
				c.addAnomaly(kind, false, func() evidence { return c.reorderEvidence(row, ahead) })
			}
		}
		paired = paired || done.paired
	}
	switch {
	case paired:
	case c.examined == 0 && slices.ContainsFunc(c.Groups, func(g *facts.Group) bool { return g.OutsideLog }):
		c.notApplicable = "no effect has a place in a log"
		c.checkLogCanShowOrder(kind)
	default:
		c.markNoPairs(kind)
	}
}

// checkLogCanShowOrder says what keeps a history without processing from showing an order. There the
// log must stand in for it, which it can only for records of one partition.
func (c *check) checkLogCanShowOrder(kind anomaly.Kind) {
	if !c.policy.forbids(kind, false) {
		return
	}
	byKey := kind == anomaly.KeyReorder
	logged := c.newFrontier(byKey)
	used := 0
	for partition := range c.Partitions {
		holds := false
		c.firstCopies(partition, func(entry, record int) {
			if c.Workload(record) && (!byKey || c.Sends.Key.At(record) != 0) {
				holds = true
				if !logged.paired {
					logged.add(record, entry)
				}
			}
		})
		if holds {
			used++
		}
	}
	switch {
	case !byKey && (used > 1 || c.Imported()):
		c.vacuous = "total order is the order of processing, and " + c.notApplicable + "; claim partition order"
	case !logged.paired:
		c.markNoPairs(kind)
	}
}

func (c *check) markNoPairs(kind anomaly.Kind) {
	c.vacuous = "total order had no two records to compare; send more records"
	if kind == anomaly.KeyReorder {
		c.vacuous = "key order had no pair to compare: no key has two records of which one precedes the other; " +
			"use fewer keys, or send more records"
	}
}

// reorderEvidence tells of two rows of Processes, of which late should have come first.
func (a *analysis) reorderEvidence(late, early int) evidence {
	p := &a.Processes
	record := a.Root(p.Record(late))
	return evidence{
		summary: fmt.Sprintf("%s (%s) was sent before %s (%s), and processed %s after it",
			a.label(record), a.where(p, late), a.label(a.Root(p.Record(early))), a.where(p, early), span(p.Time.At(late)-p.Time.At(early))),
		time: p.Time.At(early), records: []recordRef{observedAt(p, late), observedAt(p, early)},
	}
}
