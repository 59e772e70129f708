package facts

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Log is what the partitions hold: what the final read returned or, in a partition that had none,
// what successful polls returned. An imported history adds the offsets that sends were given. Records that Kafka
// has removed on purpose still count as held: see removed.go.
type Log struct {
	// Groups holds the rows of Facts.Entries by partition, in the order of their offsets.
	column.Groups
	// Seen holds the records that a successful poll or the final read returned, and SeenInFailedPoll those
	// that a poll returned in an operation which failed or got no answer.
	Seen, SeenInFailedPoll column.Bits
	// Read is the number of entries that were read. Those after them were only acknowledged, or in a failed poll.
	Read int
	// OfPolls says that every poll is its record's only entry.
	OfPolls bool
	// Repeated says that some record has more than one entry.
	Repeated bool
	// Crowded lists the partitions that may have two entries at one offset.
	Crowded []int
	// first holds each record's first copy as a row of Entries, plus one.
	first []int32
	held  column.Bits
	// complete holds, for each topic that was read to its end, the position of its first end offset.
	complete map[history.Name]int64
	// The entries from removed up to presumed were read live, and those from there up to pastRemoved were not.
	removed, presumed, pastRemoved int
	// unwatched holds the records that may have been removed before the live read came to them. It may be nil.
	unwatched column.Bits
	// compactable holds, for each entry, the position from which the cleaner could remove it. It may be nil.
	compactable []int64
	// mayBeDeleted holds the entries that a tombstone which nobody saw may have removed.
	mayBeDeleted map[int]bool
}

// First returns the entry that is a record's first copy, or -1.
func (l *Log) First(record int) int { return int(l.first[record]) - 1 }

// IsFirst says whether an entry of a record is its first copy.
func (l *Log) IsFirst(entry, record int) bool { return !l.Repeated || l.First(record) == entry }

// Holds says whether a record was read in the log.
func (l *Log) Holds(record int) bool { return l.held.Has(record) }

// HoldsAllSeen says whether every record that a poll returned was read in the log.
func (l *Log) HoldsAllSeen() bool { return l.held.HasAll(l.Seen) && l.held.HasAll(l.SeenInFailedPoll) }

// Complete says whether the final read reached the end of every partition of a topic.
func (l *Log) Complete(topic history.Name) bool {
	_, complete := l.complete[topic]
	return complete
}

// Absent says whether the final read proves that the log lacked a record at a position. It proves
// nothing about what happened after its end offsets were taken.
func (f *Facts) Absent(record int, position int64) bool {
	if f.Log.Holds(record) || f.Log.unwatched != nil && f.Log.unwatched.Has(record) {
		return false
	}
	began, complete := f.Log.complete[history.Name(f.Sends.Topic.At(record))]
	return complete && position < began
}

func (r *reader) buildLog() {
	log := &r.Log
	entries := &r.Entries
	log.first = make([]int32, r.Records())
	log.held = column.NewBits(r.Records())
	log.Seen = column.NewBits(r.Records())
	log.SeenInFailedPoll = column.NewBits(r.Records())
	remover := r.enterRemoved()
	r.enterPolls()
	entries.rows.Close()
	log.Groups = column.GroupBy(&entries.Partition, len(r.Partitions))
	for partition := range r.Partitions {
		rows := log.Of(partition)
		if !rise(rows, &entries.Offset) {
			sortByOffset(rows, &entries.Offset)
			log.Crowded = append(log.Crowded, partition)
		}
		for _, row := range rows {
			record := entries.Record(int(row))
			if log.first[record] == 0 {
				log.first[record] = row + 1
			} else {
				log.Repeated = true
			}
			if int(row) < log.Read {
				log.held.Add(record)
			}
		}
	}
	log.Seen.AddAll(log.held)
	r.findUnwatched(remover)
	r.findCompactable(remover)
	log.complete = map[history.Name]int64{}
	for _, p := range r.Partitions {
		if began, known := log.complete[p.Topic]; !known || p.EndPosition < began {
			log.complete[p.Topic] = p.EndPosition
		}
	}
	for _, p := range r.Partitions {
		if p.End < 0 || p.Reached < p.End {
			delete(log.complete, p.Topic)
		}
	}
}

// rise says whether each row has a higher offset than the last.
func rise(rows []int32, offsets *column.Packed) bool {
	last := history.NoOffset
	for _, row := range rows {
		offset := offsets.At(int(row))
		if offset <= last {
			return false
		}
		last = offset
	}
	return true
}

// sortByOffset keeps the order of rows that have one offset.
func sortByOffset(rows []int32, offsets *column.Packed) {
	type entry struct {
		offset int64
		row    int32
	}
	entries := make([]entry, len(rows))
	for i, row := range rows {
		entries[i] = entry{offsets.At(int(row)), row}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.offset, b.offset) })
	for i, e := range entries {
		rows[i] = e.row
	}
}

// Search returns the index, among a partition's entries, of the first at or above an offset.
func (f *Facts) Search(partition int, offset int64) int {
	at, _ := slices.BinarySearchFunc(f.Log.Of(partition), offset, func(row int32, offset int64) int {
		return cmp.Compare(f.Entries.Offset.At(int(row)), offset)
	})
	return at
}
