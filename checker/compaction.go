package checker

import (
	"slices"
	"sync"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
)

// firstEffects returns, for each root, its row of Processes at which it first took effect in a group, plus one.
func (a *analysis) firstEffects(g *facts.Group) []int32 {
	rows := make([]int32, a.Records())
	for _, row := range g.Firsts {
		rows[a.Root(a.Processes.Record(int(row)))] = row + 1
	}
	return rows
}

// polledBy returns the records that a group's members have polled.
func (a *analysis) polledBy(g *facts.Group) column.Bits {
	polled := column.NewBits(a.Records())
	for row := range a.Polls.Len() {
		if a.GroupOfPoll(row) == g.Name {
			polled.Add(a.Polls.Record(row))
		}
	}
	return polled
}

// compactedFor returns the entries of a partition that a group does not owe, since it never polled them and the
// cleaner could remove them before it got there. It does owe a key's last tombstone if it has applied a value.
func (a *analysis) compactedFor(g *facts.Group, partition int) map[int]bool {
	if !a.Partitions[partition].Compacted {
		return nil
	}
	effects, polled := a.firstEffects(g), a.polledBy(g)
	excused := map[int]bool{}
	// last holds the entry of each key's last record, until the group is seen to have processed one of that key.
	last := map[int64]int{}
	passed := facts.Never
	for _, row := range slices.Backward(a.Log.Of(partition)) {
		entry := int(row)
		record := a.Entries.Record(entry)
		key := a.Sends.Key.At(record)
		if _, seen := last[key]; !seen {
			last[key] = entry
		}
		effect := effects[a.Root(record)]
		if effect == 0 {
			excused[entry] = !polled.Has(record) && a.Log.Compactable(entry) < passed
			continue
		}
		if a.Log.IsFirst(entry, record) {
			passed = min(passed, a.Processes.Position.At(int(effect)-1))
		}
		if final := last[key]; final >= 0 && !a.Tombstone(record) && a.Tombstone(a.Entries.Record(final)) {
			delete(excused, final)
		}
		last[key] = -1
	}
	return excused
}

// replayOfCompacted returns a test of two rows of Processes that are out of order. It says yes if the late record could
// be compacted when the other was processed, had not been polled by then, and the other's key is processed again
// afterwards. The group has then gone back in their partition, on a replica that has cleaned less.
func (a *analysis) replayOfCompacted(g *facts.Group) func(late, early int) bool {
	keyOf := func(row int) int64 { return a.Sends.Key.At(a.Processes.Record(row)) }
	lastRepeats := sync.OnceValue(func() map[int64]int {
		rows := map[int64]int{}
		for _, row := range g.Repeats {
			rows[keyOf(int(row))] = int(row)
		}
		return rows
	})
	firstPolls := sync.OnceValue(func() map[int]int64 {
		positions := map[int]int64{}
		for row := a.Polls.Len() - 1; row >= 0; row-- {
			if a.GroupOfPoll(row) == g.Name {
				positions[a.Polls.Record(row)] = a.Polls.Position.At(row)
			}
		}
		return positions
	})
	return func(late, early int) bool {
		if len(a.Header.Compacted) == 0 {
			return false
		}
		record, overtaken := a.Processes.Record(late), a.Processes.Position.At(early)
		entry := a.Log.First(record)
		if entry < 0 || a.Log.Compactable(entry) >= overtaken ||
			a.Processes.Partition.At(late) != a.Processes.Partition.At(early) {
			return false
		}
		polled, seen := firstPolls()[record]
		return (!seen || polled > overtaken) && lastRepeats()[keyOf(early)] > late
	}
}
