package topiccheck

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
)

// Window bounds a log as Kafka's search by timestamp does. In each partition it begins at the first record from Since,
// and ends before the first from Until. To test every record's own time would tear holes where clocks differ. A zero
// time sets no bound.
type Window struct{ Since, Until time.Time }

// Seal sorts the records, and drops those outside the window and those that were read twice. It fails if two different
// records have one offset.
func (l *Log) Seal(w Window) error {
	groups := column.GroupBy(&l.part, len(l.parts))
	kept := map[*partition][]int32{}
	for index, p := range l.parts {
		rows, err := l.inOffsetOrder(p, groups.Of(index))
		if err == nil {
			kept[p], err = l.within(w, rows)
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

func (l *Log) within(w Window, rows []int32) ([]int32, error) {
	if w == (Window{}) {
		return rows, nil
	}
	if !slices.ContainsFunc(rows, func(row int32) bool { return l.time.At(int(row)) != NoTime }) {
		return nil, errors.New("--since and --until need timestamps, and the records have none")
	}
	firstFrom := func(t time.Time) int {
		i := slices.IndexFunc(rows, func(row int32) bool { return l.time.At(int(row)) >= t.UnixMilli() })
		if i < 0 {
			return len(rows)
		}
		return i
	}
	if !w.Until.IsZero() {
		rows = rows[:firstFrom(w.Until)]
	}
	if !w.Since.IsZero() {
		rows = rows[firstFrom(w.Since):]
	}
	return rows, nil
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
