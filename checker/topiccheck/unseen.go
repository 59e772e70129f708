package topiccheck

import (
	"math"
	"sort"
)

// blindSpot is offsets that were not read, and the ranks of an entity that they may hold. A record with such a rank
// that stands after them may be a repeat, and so proves nothing of its original.
type blindSpot struct {
	// row is the entity's first after the offsets, and room counts them.
	row  int
	room int64
	// The ranks are between above and below.
	above, below int64
}

// blindSpots are in the order of the log.
type blindSpots []blindSpot

// hiddenBetween counts the offsets between two rows of one partition that may hold a record which was not read: those
// between two dumps, and those of damaged lines.
func (l *Log) hiddenBetween(a, b int) int64 {
	return min(l.freeBetween(a, b), l.unreadBetween(a, b)+l.damagedLines())
}

// hiddenBefore is hiddenBetween for all that came before the first row of an entity in a partition.
func (l *Log) hiddenBefore(row int) int64 {
	p := l.partitionOf(row)
	if l.maySurviveCompaction(row) {
		return l.offset.At(p.from) + l.freeBetween(p.from, row)
	}
	return l.offset.At(p.from) + l.hiddenBetween(p.from, row)
}

// hasHoles says whether hiddenBetween is more than zero anywhere in a partition.
func (l *Log) hasHoles(p *partition) bool { return l.hiddenBetween(p.from, p.to-1) > 0 }

// blindSpotsOf takes the first copies of an entity in one partition, in the order of the log.
//
// If the ranks count up by one, the first record after a spot is seen to be a possible retry when the next one leaps:
// 2 5 is what is left of 1 2 3 4 2 5. That is not assumed where the leap has free offsets of its own, since those are
// the mark of transactions, whose producers write no retry twice.
func (l *Log) blindSpotsOf(records []ranked, countsUp bool) (spots blindSpots) {
	if !l.hasHoles(l.partitionOf(records[0].row)) {
		records = records[:min(2, len(records))]
	}
	highest := int64(math.MinInt64)
	for i, r := range records {
		spot := blindSpot{row: r.row, above: highest, below: r.rank}
		if i == 0 {
			spot.room = l.hiddenBefore(r.row)
		} else {
			spot.room = l.hiddenBetween(records[i-1].row, r.row)
		}
		if countsUp && i+1 < len(records) && records[i+1].rank > r.rank {
			next := records[i+1]
			if leap := skipped(r.rank, next.rank); leap < spot.room && leap > l.freeBetween(r.row, next.row) {
				spot.below = next.rank
			}
		}
		if spot.room > 0 && spot.below > spot.above+1 {
			spots = append(spots, spot)
		}
		highest = max(highest, r.rank)
	}
	return spots
}

// holding returns the spot before a row that may hold a rank, or nil.
func (s blindSpots) holding(rank int64, row int) *blindSpot {
	i := sort.Search(len(s), func(i int) bool { return s[i].above >= rank || s[i].row > row })
	for j := i - 1; j >= max(0, i-2); j-- { // a spot that ends in a leap overlaps the next
		if rank < s[j].below {
			return &s[j]
		}
	}
	return nil
}
