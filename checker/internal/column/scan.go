package column

import (
	"iter"
	"slices"
)

// Run is rows that follow each other and have one value. To is the row after its last.
type Run struct {
	From, To int
	Value    int64
}

// Runs yields the longest runs, in order. It passes over a block of one value in one step.
func (p *Packed) Runs() iter.Seq[Run] {
	return func(yield func(Run) bool) {
		for row := 0; row < p.rows; {
			run := Run{From: row, Value: p.At(row)}
			for row < p.rows && p.At(row) == run.Value {
				if index := row >> blockShift; index < len(p.blocks) && p.blocks[index].width == 0 {
					row |= blockRows - 1
				}
				row++
			}
			run.To = row
			if !yield(run) {
				return
			}
		}
	}
}

// RowsOf yields the rows that hold one of some values, which are sorted. It passes over a block whose
// range has none of them.
func (p *Packed) RowsOf(values []int64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; from < p.rows; from += blockRows {
			candidates := values
			if index := from >> blockShift; index < len(p.blocks) {
				candidates = p.blocks[index].within(values)
			}
			for row := from; len(candidates) > 0 && row < min(from+blockRows, p.rows); row++ {
				if _, found := slices.BinarySearch(candidates, p.At(row)); found && !yield(row) {
					return
				}
			}
		}
	}
}

// within returns those of some sorted values that the block may hold.
func (b *block) within(values []int64) []int64 {
	high := b.base + int64(b.mask)
	if high < b.base {
		return values
	}
	from, _ := slices.BinarySearch(values, b.base)
	to := from
	for to < len(values) && values[to] <= high {
		to++
	}
	return values[from:to]
}
