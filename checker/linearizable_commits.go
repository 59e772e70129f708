package checker

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/internal/linear"
	"github.com/ordeal-harness/ordeal/history"
)

// register is one group's committed offset in one partition.
type register struct {
	partition int
	group     history.Name
	// writes are in the order of their calls.
	writes []*linear.Op
	reads  []*facts.Event
}

func (c *check) searchCommits() {
	registers := map[int64]*register{}
	open := map[uint64]*linear.Op{}
	windows := 0
	of := func(e *facts.Event) *register {
		id := int64(e.Group)<<32 | int64(c.PartitionOf(e))
		if registers[id] == nil {
			registers[id] = &register{partition: c.PartitionOf(e), group: e.Group}
		}
		return registers[id]
	}
	for i := range c.Others {
		e := &c.Others[i]
		switch {
		case e.Type == history.Commit:
			open[e.Op] = &linear.Op{Call: e.Time.Microseconds(), Return: facts.Never, Value: e.Offset, Offset: e.Offset}
			of(e).writes = append(of(e).writes, open[e.Op])
		case e.Type == history.Committed && open[e.Op] != nil:
			switch e.Outcome {
			case history.OK:
				open[e.Op].Return = e.Time.Microseconds()
			case history.Fail:
				open[e.Op].Return = -1 // it ended before all, so it is in no window
			}
			delete(open, e.Op)
		case e.Type == history.GroupOffset:
			of(e).reads = append(of(e).reads, e)
			if len(of(e).reads)%windowReads == 1 {
				windows++
			}
			c.of++
		}
	}
	take := c.sample(windows)
	for _, id := range slices.Sorted(maps.Keys(registers)) {
		r := registers[id]
		for reads := range slices.Chunk(r.reads, windowReads) {
			if take() {
				what := fmt.Sprintf("committed offsets of %s in %s", c.Text(r.group), c.place(r.partition))
				c.searchReads(r.window(reads, c.End+1), reads, len(reads), what)
			}
		}
	}
}

// window holds some reads and every write that they could have seen: all that were called before
// the last read returned, less those that a later write had certainly replaced before the first.
func (r *register) window(reads []*facts.Event, end int64) linear.Window {
	w := linear.Window{Register: true}
	first := facts.Never
	last := int64(0)
	replaced := int64(0)
	for _, e := range reads {
		op := readOp(e, e.Offset)
		w.Ops = append(w.Ops, op)
		first = min(first, op.Call)
		last = max(last, op.Return)
	}
	for _, write := range r.writes {
		if write.Return >= 0 && write.Return < first {
			replaced = write.Call
		}
	}
	for _, write := range r.writes {
		// An unknown write that no read saw may as well never have happened.
		seen := func(e *facts.Event) bool { return e.Offset == write.Value }
		matters := write.Return != facts.Never || slices.ContainsFunc(reads, seen)
		if write.Call <= last && write.Return >= replaced && matters {
			op := *write
			op.Return = min(op.Return, end)
			w.Ops = append(w.Ops, op)
		}
	}
	return w
}
