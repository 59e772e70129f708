package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
)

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
		if c.SharedPolls > 0 {
			c.vacuous = "a share group keeps no order, so the log's order says nothing of what it processed"
		}
		return
	}
	paired := false
	// late holds the records that each group took out of order. A later stage is not to blame for those.
	late := map[*facts.Group]map[int]bool{}
	for _, g := range c.Groups {
		c.leaveStateUnchecked(kind, g)
		if !hasEachRecord(g) {
			continue
		}
		if g.OutsideLog {
			c.leaveUnchecked(kind, "the effects of "+g.Name+" are in no log, so their order is not known")
		}
		var inherited map[int]bool
		if d := c.duties[g]; d != nil {
			inherited = late[d.upstream]
			late[g] = map[int]bool{}
		}
		done := c.newFrontier(byKey)
		replayed := c.replayOfCompacted(g)
		for _, first := range g.Firsts {
			row := int(first)
			record := c.Root(c.Processes.Record(row))
			if !c.Workload(record) || byKey && c.Sends.Key.At(record) == 0 || g.OutsideLog && !c.Processes.InLog(row) {
				continue
			}
			c.examined++
			ahead := done.add(record, row)
			if ahead >= 0 && g.Effect != nil {
				late[g][record] = true
			}
			if ahead >= 0 && !inherited[record] && !replayed(row, ahead) {
				c.addAnomaly(kind, false, func() evidence { return c.reorderEvidence(row, ahead) })
			}
		}
		paired = paired || done.paired
	}
	showsNoOrder := func(g *facts.Group) bool { return g.OutsideLog || keepsState(g) }
	switch {
	case paired:
	case c.examined == 0 && slices.ContainsFunc(c.Groups, showsNoOrder):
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

// reorderEvidence describes two rows of Processes, of which late should have come first.
func (a *analysis) reorderEvidence(late, early int) evidence {
	p := &a.Processes
	record := a.Root(p.Record(late))
	return evidence{
		summary: fmt.Sprintf("%s (%s) was sent before %s (%s), and processed %s after it",
			a.label(record), a.where(p, late), a.label(a.Root(p.Record(early))), a.where(p, early),
			span(p.Time.At(late)-p.Time.At(early))),
		time:    p.Time.At(early),
		records: []recordRef{observedAt(p, late), observedAt(p, early)},
	}
}
