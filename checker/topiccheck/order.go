package topiccheck

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

const (
	doubtClocks   = "only timestamps order two partitions, and clocks differ"
	doubtReplay   = "it may repeat a record from before the first that was read"
	doubtOriginal = "it may repeat a record that was not read"
	doubtNewID    = "it repeats a number under a new id, so it is a retry or the numbers began again"
)

// orderCheck finds the records of an entity that stand out of their order, in the input or the output.
//
// Offsets prove an inversion within a partition. Repeats are legal, so only first copies count, and a record from
// before the first in sight may be a repeat: a window that opens within 1 2 3 2 shows 3 2.
type orderCheck struct {
	*findings
	kind string
	log  *Log
	show func(row int) Shown
	// displaced gains the rows that are out of order within their partition.
	displaced column.Bits
	// isUnranked, if set, says that a row's rank may be that of a repeat, and not of its original.
	isUnranked func(row int) bool
}

// check takes an entity's records in the order of the log. No two have the same rank.
func (o orderCheck) check(records []ranked) {
	var inOrder []ranked
	partitions := 0
	for len(records) > 0 {
		to := o.log.partitionOf(records[0].row).to
		end := sort.Search(len(records), func(i int) bool { return records[i].row >= to })
		inOrder = append(inOrder, o.withinPartition(records[:end])...)
		records = records[end:]
		partitions++
	}
	if partitions > 1 {
		o.acrossPartitions(inOrder)
	}
}

// withinPartition returns the records that are not displaced.
func (o orderCheck) withinPartition(records []ranked) []ranked {
	o.examined[o.kind] += int64(len(records) - 1)
	if slices.IsSortedFunc(records, byRank) {
		return records
	}
	records = o.withoutReplays(records)
	return keepOrdered(records, func(displaced, other ranked) {
		doubt := ""
		if o.isUnranked != nil && (o.isUnranked(displaced.row) || o.isUnranked(other.row)) {
			doubt = doubtOriginal
		}
		o.reportPair(displaced, other, doubt)
	})
}

// withoutReplays reports and removes the records that are late only if their originals are not in a blind spot.
func (o orderCheck) withoutReplays(records []ranked) []ranked {
	spots := o.log.blindSpotsOf(records, o.kind == WriteReorder)
	first, highest := records[0], records[0]
	opensLate := o.log.mayFollowUnseen(first.row)
	kept := records[:1]
	for _, r := range records[1:] {
		switch spot := spots.holding(r.rank, r.row); {
		case r.rank > highest.rank:
			highest = r
			kept = append(kept, r)
		case opensLate && r.rank < first.rank:
			o.reportPair(r, first, doubtReplay)
		case spot != nil && spot.room > 0:
			spot.room--
			o.reportPair(r, highest, doubtOriginal)
		default:
			kept = append(kept, r)
		}
	}
	return kept
}

func (o orderCheck) acrossPartitions(records []ranked) {
	l := o.log
	records = slices.DeleteFunc(records, func(r ranked) bool { return l.time.At(r.row) == NoTime })
	slices.SortFunc(records, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(l.time.At(a.row), l.time.At(b.row)), byRank(a, b))
	})
	// A record is late if another partition has a higher rank at an earlier time. rival is the highest so far that is
	// not in the partition of highest.
	var highest, rival *ranked
	for i := range records {
		r := &records[i]
		other := rival
		if highest != nil && l.partitionOf(highest.row) != l.partitionOf(r.row) {
			other = highest
		}
		if other != nil && other.rank > r.rank {
			o.reportPair(*r, *other, doubtClocks)
		}
		switch {
		case highest == nil || r.rank > highest.rank:
			highest, rival = r, other
		case other == highest && (rival == nil || r.rank > rival.rank):
			rival = r
		}
	}
}

func (o orderCheck) reportPair(displaced, other ranked, doubt string) {
	if doubt != doubtClocks {
		o.displaced.Add(displaced.row)
	}
	o.report(o.kind, 1, doubt, func() Example {
		d, neighbour := o.show(displaced.row), o.show(other.row)
		verb := "stands"
		if doubt == doubtClocks {
			verb = "is stamped"
		}
		side := "after"
		if displaced.rank > other.rank {
			side = "before"
		}
		return Example{Records: []Shown{d, neighbour}, Summary: fmt.Sprintf("%s at %s %s %s %s at %s.",
			d.subject(), d.place(), verb, side, neighbour.name(), neighbour.place())}
	})
}

func (s Shown) place() string {
	if s.Output {
		return fmt.Sprint("the output's ", s.Position)
	}
	return fmt.Sprint(s.Position)
}

// keepOrdered returns a longest subsequence of rising ranks, so that one record that moved counts once, however far it
// went. It gives each other record to displaced, with a kept one on the wrong side of it. Of 1 3 2, it displaces 2.
func keepOrdered(records []ranked, displaced func(record, other ranked)) (kept []ranked) {
	// heads[n] begins the subsequence of n+1 records that has the highest first rank.
	var heads []int
	next := make([]int, len(records))
	for i, r := range slices.Backward(records) {
		n := sort.Search(len(heads), func(n int) bool { return records[heads[n]].rank < r.rank })
		next[i] = -1
		if n > 0 {
			next[i] = heads[n-1]
		}
		if n == len(heads) {
			heads = append(heads, i)
		}
		heads[n] = i
	}
	upcoming := heads[len(heads)-1]
	for i, r := range records {
		switch {
		case i == upcoming:
			kept = append(kept, r)
			upcoming = next[i]
		case len(kept) > 0 && kept[len(kept)-1].rank > r.rank:
			displaced(r, kept[len(kept)-1])
		default:
			displaced(r, records[upcoming])
		}
	}
	return kept
}
