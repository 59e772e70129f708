package checker

import (
	"slices"
	"sync"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// firstEffects returns, for each root, its row of Processes at which it first took effect in a group, plus one.
func (a *analysis) firstEffects(g *facts.Group) []int32 {
	rows := make([]int32, a.Records())
	for _, row := range g.Firsts {
		rows[a.Root(a.Processes.Record(int(row)))] = row + 1
	}
	return rows
}

// keptBy returns the records of a partition that a group's members polled, and did not give back. A member gives back
// what it has not committed when it crashes, loses the partition or seeks.
func (a *analysis) keptBy(g *facts.Group, partition int) column.Bits {
	kept := column.NewBits(a.Records())
	// bound holds, for each member, the offset from which its next interruption gives records back.
	bound := map[int64]int64{}
	committed := map[uint64]bool{}
	next := len(a.Others) - 1
	for row := a.Polls.Len() - 1; row >= 0; row-- {
		for ; next >= 0 && a.Others[next].Position > a.Polls.Position.At(row); next-- {
			e := &a.Others[next]
			client, p := int64(e.Client), &a.Partitions[partition]
			here := e.Topic == p.Topic && e.Partition == p.ID
			from, interrupted := bound[client]
			switch {
			case e.Type == history.Crash, here && (e.Type == history.Revoke || e.Type == history.Seek):
				bound[client] = 0
			case e.Type == history.Committed:
				committed[e.Op] = e.Outcome == history.OK
			case e.Type == history.Commit && here && interrupted && committed[e.Op]:
				bound[client] = max(from, e.Offset)
			}
		}
		if a.Polls.Partition.Int(row) == partition && a.GroupOfPoll(row) == g.Name {
			if from, interrupted := bound[a.Polls.Client.At(row)]; !interrupted || a.Polls.Offset.At(row) < from {
				kept.Add(a.Polls.Record(row))
			}
		}
	}
	return kept
}

// compactedFor returns the entries of a partition that a group does not owe, since it kept no poll of them and the
// cleaner could remove them before it got there. It does owe a key's last tombstone if it has applied a value.
func (a *analysis) compactedFor(g *facts.Group, partition int) map[int]bool {
	if !a.Partitions[partition].Compacted {
		return nil
	}
	effects, kept := a.firstEffects(g), a.keptBy(g, partition)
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
			excused[entry] = !kept.Has(record) && a.Log.Compactable(entry) < passed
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
