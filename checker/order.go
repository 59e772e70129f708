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
	*trial
	// byKey says whether keys are told apart.
	byKey bool
	keys  []keyMarks
	// crowd holds the marks that found no room in keys, by key and producer.
	crowd map[uint64]*mark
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

func (t *trial) newFrontier(byKey bool) *frontier {
	keys := 1
	if byKey {
		keys = t.Names
	}
	return &frontier{trial: t, byKey: byKey, keys: make([]keyMarks, keys), crowd: map[uint64]*mark{}}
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
	highest = f.crowd[id]
	if highest == nil {
		highest = new(mark)
		f.crowd[id] = highest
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
	case int(newest.record)-1 > record && f.Placed(record) && f.Acked(record) < f.Sends.Position.At(int(newest.record)-1):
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
func (t *trial) ordered(a, b int) bool {
	precedes := func(a, b int) bool {
		return t.Outcome(a) == history.OK && t.Sends.Client.At(a) == t.Sends.Client.At(b) && t.Sends.Seq.At(a) < t.Sends.Seq.At(b) ||
			t.Placed(a) && t.Acked(a) < t.Sends.Position.At(b)
	}
	return b >= 0 && (precedes(a, b) || precedes(b, a))
}

// keyOrder: a group first processes a key's records in their order, whatever partitions, topics and
// consumers they cross.
//
// The evidence is a record that first took effect after one that it precedes. A replay is a
// redelivery, a gap is a loss, and concurrent records may come in either order. Effects that
// have no place in a log show no order, and are left out.
func (q *inquiry) keyOrder() { q.processingOrder(anomaly.KeyReorder) }

// totalOrder is keyOrder with all records as one key.
func (q *inquiry) totalOrder() { q.processingOrder(anomaly.TotalReorder) }

func (q *inquiry) processingOrder(kind anomaly.Kind) {
	byKey := kind == anomaly.KeyReorder
	if q.withoutProcessing() {
		q.orderOfTheLog(kind)
		return
	}
	paired := false
	for _, g := range q.Groups {
		if g.OutsideLog {
			q.leaveUnchecked(kind, "the effects of "+g.Name+" are in no log, so their order is not known")
		}
		done := q.newFrontier(byKey)
		for _, first := range g.Firsts {
			row := int(first)
			record := q.Root(q.Processes.Record(row))
			if !q.Workload(record) || byKey && q.Sends.Key.At(record) == 0 || g.OutsideLog && !q.Processes.InLog(row) {
				continue
			}
			q.examined++
			if ahead := done.add(record, row); ahead >= 0 {
				q.note(kind, false, func() clue { return q.crossing(row, ahead) })
			}
		}
		paired = paired || done.paired
	}
	switch {
	case paired:
	case q.examined == 0 && slices.ContainsFunc(q.Groups, func(g *facts.Group) bool { return g.OutsideLog }):
		q.notApplicable = "no effect has a place in a log"
		q.orderOfTheLog(kind)
	default:
		q.unpaired(kind)
	}
}

// orderOfTheLog says what keeps a history without processing from showing an order. There the
// log must stand in for it, which it can only for records of one partition.
func (q *inquiry) orderOfTheLog(kind anomaly.Kind) {
	if !q.policy.forbids(kind, false) {
		return
	}
	byKey := kind == anomaly.KeyReorder
	logged := q.newFrontier(byKey)
	used := 0
	for partition := range q.Partitions {
		holds := false
		q.firstCopies(partition, func(entry, record int) {
			if q.Workload(record) && (!byKey || q.Sends.Key.At(record) != 0) {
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
	case !byKey && (used > 1 || q.Imported()):
		q.blind = "total order is the order of processing, and " + q.notApplicable + "; claim partition order"
	case !logged.paired:
		q.unpaired(kind)
	}
}

func (q *inquiry) unpaired(kind anomaly.Kind) {
	q.blind = "total order had no two records to compare; send more records"
	if kind == anomaly.KeyReorder {
		q.blind = "key order had no pair to compare: no key has two records of which one precedes the other; " +
			"use fewer keys, or send more records"
	}
}

// crossing tells of two rows of Processes, of which late should have come first.
func (t *trial) crossing(late, early int) clue {
	p := &t.Processes
	record := t.Root(p.Record(late))
	return clue{
		summary: fmt.Sprintf("%s (%s) was sent before %s (%s), and processed %s after it",
			t.label(record), t.where(p, late), t.label(t.Root(p.Record(early))), t.where(p, early), span(p.Time.At(late)-p.Time.At(early))),
		time: p.Time.At(early), roles: []role{sighted(p, late), sighted(p, early)},
	}
}
