package topiccheck

import (
	"cmp"
	"math"
	"slices"
)

// ranked is a row, and its place in its entity's order.
type ranked struct {
	rank int64
	row  int
}

func byRank(a, b ranked) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.row, b.row)) }

func byRow(a, b ranked) int { return cmp.Compare(a.row, b.row) }

// skipped counts the ranks between a lower and a higher one, and stops at the largest count.
func skipped(low, high int64) int64 { return int64(min(uint64(high)-uint64(low)-1, math.MaxInt64)) }

// checkSequences finds the repeats, inversions and gaps in each entity's numbers.
func (c *check) checkSequences() {
	var steps int64
	for _, e := range c.entities[none+1:] {
		if !e.irregular && e.numbered > 1 {
			steps += int64(e.numbered) - 1
		}
	}
	c.examined[SequenceGap] = steps
	c.examined[WriteReorder] = steps
	irregular := c.entitiesWhere(func(e *entity) bool { return e.irregular && e.numbered > 1 })
	if len(irregular) == 0 {
		return
	}
	order := orderCheck{findings: &c.findings, kind: WriteReorder, log: c.log, show: c.log.show, displaced: c.displaced}
	gaps := newGapCheck(c)
	for _, number := range irregular {
		distinct, placed := c.firstCopies(c.rowsOf().Of(number), order)
		gaps.collect(number, distinct)
		order.check(placed)
	}
	gaps.judge()
}

// firstCopies reports an entity's repeated numbers. It returns the first row of each number in the order of the
// numbers, and then in the order of the log. The latter lacks a number that is in two partitions, since nothing says
// which copy came first.
func (c *check) firstCopies(rows []int32, order orderCheck) (distinct, placed []ranked) {
	l := c.log
	all := make([]ranked, 0, len(rows))
	for _, row := range rows {
		if l.hasSeq(int(row)) {
			all = append(all, ranked{l.seq.At(int(row)), int(row)})
		}
	}
	slices.SortFunc(all, byRank)
	for len(all) > 0 {
		first := all[0]
		copies := 1
		for copies < len(all) && all[copies].rank == first.rank {
			copies++
		}
		for _, again := range all[1:copies] {
			isNewID := l.id.At(again.row) != none && l.id.At(first.row) != none && !c.repeated.Has(again.row)
			if isNewID && copies < len(all) && all[copies].row < again.row &&
				l.partitionOf(all[copies].row) == l.partitionOf(again.row) {
				order.reportPair(again, all[copies], doubtNewID)
			}
			c.reportRepeat(again.row, first.row)
		}
		distinct = append(distinct, first)
		if copies == 1 || l.partitionOf(first.row) == l.partitionOf(all[copies-1].row) {
			placed = append(placed, first)
		}
		all = all[copies:]
	}
	slices.SortFunc(placed, byRow)
	return distinct, placed
}
