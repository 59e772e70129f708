package topiccheck

import (
	"cmp"
	"slices"
	"sort"
)

// partition is the rows of one partition, and what they say of the offsets that hold no row.
type partition struct {
	number int32
	// from and to are its first row, and the row after its last.
	from, to int
	// uncompacted is the first row whose key an earlier row has too, or else to. The cleaner leaves one record of each
	// key in all that it has cleaned, so it has removed nothing from there on.
	uncompacted int
	// read has the offsets that each source spans. After Seal, they are sorted and do not overlap.
	read     []span
	unsorted bool
	// endsEarly says that the window left out records after its last row.
	endsEarly bool
}

type span struct {
	source      int
	first, last int64
}

func (p *partition) noteRead(source int, offset int64) {
	if len(p.read) == 0 || p.read[len(p.read)-1].source != source {
		p.unsorted = p.unsorted || len(p.read) > 0 && offset <= p.read[len(p.read)-1].last
		p.read = append(p.read, span{source, offset, offset})
		return
	}
	s := &p.read[len(p.read)-1]
	p.unsorted = p.unsorted || offset <= s.last
	s.first = min(s.first, offset)
	s.last = max(s.last, offset)
}

// survey completes a partition whose rows are sorted. lastIn has the end of the last partition that had each key.
func (p *partition) survey(l *Log, lastIn []int32) {
	for p.uncompacted = p.from; p.uncompacted < p.to; p.uncompacted++ {
		key := l.key.At(p.uncompacted)
		if key == none || lastIn[key] == int32(p.to) { // a compacted topic takes no record without a key
			break
		}
		lastIn[key] = int32(p.to)
	}
	slices.SortFunc(p.read, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	merged := p.read[:1]
	for _, s := range p.read[1:] {
		if last := &merged[len(merged)-1]; s.first <= last.last {
			last.last = max(last.last, s.last)
		} else {
			merged = append(merged, s)
		}
	}
	p.read = merged
}

func (l *Log) partitionOf(row int) *partition {
	return l.parts[sort.Search(len(l.parts), func(i int) bool { return l.parts[i].to > row })]
}

// numbered returns nil for a partition of which the log has no record.
func (l *Log) numbered(number int32) *partition {
	i, found := slices.BinarySearchFunc(l.parts, number, func(p *partition, n int32) int {
		return cmp.Compare(p.number, n)
	})
	if !found {
		return nil
	}
	return l.parts[i]
}

// freeBetween counts the offsets that hold no row, between two rows of one partition. Transactions' markers, aborted
// records and compaction leave such offsets.
func (l *Log) freeBetween(a, b int) int64 {
	a, b = min(a, b), max(a, b)
	return l.offset.At(b) - l.offset.At(a) - int64(b-a)
}

// unreadBetween counts those of freeBetween that lie between two dumps.
func (l *Log) unreadBetween(a, b int) (count int64) {
	first, last := l.offset.At(min(a, b)), l.offset.At(max(a, b))
	read := l.partitionOf(a).read
	for i := 1; i < len(read); i++ {
		if first <= read[i-1].last && read[i].first <= last {
			count += read[i].first - read[i-1].last - 1
		}
	}
	return count
}

// startsLate says whether a partition had records before the first that was read.
func (l *Log) startsLate(p *partition) bool { return l.offset.At(p.from) > 0 }

// maySurviveCompaction says whether the cleaner may have removed earlier records with a row's key.
func (l *Log) maySurviveCompaction(row int) bool {
	p := l.partitionOf(row)
	return row < p.uncompacted && l.freeBetween(p.from, row) > 0
}

// mayFollowUnseen says whether a row that is the first of its entity in its partition may have had others before it.
func (l *Log) mayFollowUnseen(row int) bool {
	p := l.partitionOf(row)
	return l.startsLate(p) || l.maySurviveCompaction(row) || l.unreadBetween(p.from, row) > 0
}

// covers says whether the timestamps suggest that all was read which a partition got between two rows.
func (l *Log) covers(p *partition, a, b int) bool {
	if p == nil {
		return false
	}
	early, late := min(l.time.At(a), l.time.At(b)), max(l.time.At(a), l.time.At(b))
	fromStart := p == l.partitionOf(a) || !l.startsLate(p) || l.time.At(p.from) < early
	toEnd := p == l.partitionOf(b) || l.time.At(p.to-1) > late
	holdsBoth := p == l.partitionOf(a) && p == l.partitionOf(b)
	return holdsBoth || fromStart && toEnd && early != NoTime && l.unreadBetween(p.from, p.to-1) == 0
}

// runs cuts sorted rows into those of each partition.
func (l *Log) runs(rows []int32) (runs [][]int32) {
	for len(rows) > 0 {
		end, _ := slices.BinarySearch(rows, int32(l.partitionOf(int(rows[0])).to))
		runs = append(runs, rows[:end])
		rows = rows[end:]
	}
	return runs
}
