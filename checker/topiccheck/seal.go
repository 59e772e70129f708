package topiccheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

// Window bounds a log. In each partition it runs from the first record that is stamped inside it to the last, with all
// between them: to test every record's own time would tear holes where clocks differ. A zero time sets no bound.
type Window struct{ Since, Until time.Time }

// Has says whether a timestamp, in milliseconds since the epoch, is from Since and before Until.
func (w Window) Has(stamp int64) bool {
	return (w.Since.IsZero() || stamp >= w.Since.UnixMilli()) && (w.Until.IsZero() || stamp < w.Until.UnixMilli())
}

// Seal sorts the records, and drops those outside the window and those that were read twice. It fails if two different
// records have one offset.
func (l *Log) Seal(w Window) error {
	groups := column.GroupBy(&l.part, len(l.parts))
	kept := map[*partition][]int32{}
	for index, p := range l.parts {
		rows, err := l.inOffsetOrder(p, groups.Of(index))
		if err == nil {
			kept[p], err = l.within(w, p, rows)
		}
		if err != nil {
			return err
		}
	}
	l.parts = slices.DeleteFunc(l.parts, func(p *partition) bool { return len(kept[p]) == 0 })
	slices.SortFunc(l.parts, func(a, b *partition) int { return cmp.Compare(a.number, b.number) })
	l.part = column.Packed{}
	l.reorder(kept)
	row := 0
	lastIn := make([]int32, l.keys.count())
	for _, p := range l.parts {
		p.from = row
		row += len(kept[p])
		p.to = row
		p.survey(l, lastIn)
	}
	return nil
}

func (l *Log) inOffsetOrder(p *partition, rows []int32) ([]int32, error) {
	if !p.unsorted {
		return rows, nil
	}
	slices.SortFunc(rows, func(a, b int32) int {
		return cmp.Or(cmp.Compare(l.offset.At(int(a)), l.offset.At(int(b))), cmp.Compare(a, b))
	})
	distinct := rows[:1]
	for _, row := range rows[1:] {
		last := &distinct[len(distinct)-1]
		a, b := int(*last), int(row)
		switch {
		case l.offset.At(a) != l.offset.At(b):
			distinct = append(distinct, row)
			continue
		case l.flaw(a) != NoFlaw: // one dump may have a record whole that another has cut
			*last = row
		case l.flaw(b) == NoFlaw && !l.sameRecord(a, b):
			return nil, fmt.Errorf("partition %d has two different records at offset %d: the dumps are of different "+
				"topics, or the log was truncated between them; scan each by itself", p.number, l.offset.At(a))
		}
		l.overlap++
	}
	return distinct, nil
}

func (l *Log) sameRecord(a, b int) bool {
	return l.key.At(a) == l.key.At(b) && l.id.At(a) == l.id.At(b) && l.seq.At(a) == l.seq.At(b)
}

func (l *Log) within(w Window, p *partition, rows []int32) ([]int32, error) {
	if w == (Window{}) {
		return rows, nil
	}
	if !slices.ContainsFunc(rows, func(row int32) bool { return l.time.At(int(row)) != NoTime }) {
		return nil, errors.New("--since and --until need timestamps, and the records have none")
	}
	for len(rows) > 0 && !w.Has(l.time.At(int(rows[0]))) {
		rows = rows[1:]
	}
	for len(rows) > 0 && !w.Has(l.time.At(int(rows[len(rows)-1]))) {
		rows = rows[:len(rows)-1]
		p.endsEarly = true
	}
	return rows, nil
}

// EndsEarly notes that a partition has records after those that were added. Call it before Seal.
func (l *Log) EndsEarly(partition int32) {
	if index, known := l.byNumber[partition]; known {
		l.parts[index].endsEarly = true
	}
}

// reorder rewrites one column at a time, so that the log is never in memory twice.
func (l *Log) reorder(kept map[*partition][]int32) {
	columns := []*column.Packed{&l.offset, &l.time, &l.key, &l.id, &l.seq, &l.size, &l.state}
	if l.entity != &l.key {
		columns = append(columns, l.entity)
	}
	for _, old := range columns {
		var sorted column.Packed
		for _, p := range l.parts {
			for _, row := range kept[p] {
				sorted.Append(old.At(int(row)))
			}
		}
		*old = sorted
	}
}
