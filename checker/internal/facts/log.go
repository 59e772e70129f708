package facts

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Log is what the partitions hold: what the final read returned or, in a partition that had none,
// what successful polls returned. An imported history adds the offsets that sends were given.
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
	// first holds each record's first copy as a row of Entries, plus one.
	first []int32
	held  column.Bits
	// complete holds, for each topic that was read to its end, the position of its first end offset.
	complete map[history.Name]int64
}

// First returns the entry that is a record's first copy, or -1.
func (l *Log) First(record int) int { return int(l.first[record]) - 1 }

// Holds says whether a record was read in the log.
func (l *Log) Holds(record int) bool { return l.held.Has(record) }

// Complete says whether the final read reached the end of every partition of a topic.
func (l *Log) Complete(topic history.Name) bool {
	_, complete := l.complete[topic]
	return complete
}

// Absent says whether the final read proves that the log lacked a record at a position. It proves
// nothing about what happened after its end offsets were taken.
func (f *Facts) Absent(record int, position int64) bool {
	if f.Log.Holds(record) {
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
	r.enterUnread()
	log.Groups = column.GroupBy(entries.Len(), len(r.Partitions), entries.Partition.Int)
	order := func(a, b int32) int {
		if by := cmp.Compare(entries.Offset.At(int(a)), entries.Offset.At(int(b))); by != 0 {
			return by
		}
		return cmp.Compare(a, b)
	}
	clear(log.first)
	for partition := range r.Partitions {
		rows := log.Of(partition)
		for i, last := 0, int64(-1); i < len(rows); i++ {
			offset := entries.Offset.At(int(rows[i]))
			if offset < last {
				slices.SortFunc(rows, order)
				break
			}
			last = offset
		}
		for _, row := range rows {
			record := entries.Record(int(row))
			if log.first[record] == 0 {
				log.first[record] = row + 1
			}
			if int(row) < log.Read {
				log.held.Add(record)
				log.Seen.Add(record)
			}
		}
	}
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

// enterUnread adds the entries of partitions that had no final read, each once.
func (r *reader) enterUnread() {
	log := &r.Log
	entries := &r.Entries
	type copyOf struct {
		record, partition int
		offset            int64
	}
	unread := slices.ContainsFunc(r.Partitions, func(p Partition) bool { return !p.Final })
	var offsets []int64 // of each record's first entry, whose partition plus one is kept in first for now
	if unread {
		offsets = make([]int64, r.Records())
	}
	further := map[copyOf]bool{}
	log.OfPolls = unread && entries.Len() == 0
	enter := func(c copyOf, from *Stamps, row int) {
		first := int(log.first[c.record]) - 1
		switch {
		case first == c.partition && offsets[c.record] == c.offset:
			return
		case c.offset < 0 || r.Partitions[c.partition].Final || further[c]:
			log.OfPolls = false
			return
		case first < 0:
			log.first[c.record] = int32(c.partition + 1)
			offsets[c.record] = c.offset
		default:
			further[c] = true
			log.OfPolls = false
		}
		entries.record.Add(c.record)
		entries.Partition.Add(c.partition)
		entries.Offset.Append(c.offset)
		entries.Position.Append(from.Position.At(row))
		entries.Time.Append(from.Time.At(row))
	}
	enterPoll := func(row int, into column.Bits) {
		record := r.Polls.Record(row)
		into.Add(record)
		if unread {
			enter(copyOf{record, r.Polls.Partition.Int(row), r.Polls.Offset.At(row)}, &r.Polls.Stamps, row)
		}
	}
	failed := r.failedPolls
	for row := range r.Polls.Len() {
		if len(failed) > 0 && int(failed[0]) == row {
			failed = failed[1:]
		} else {
			enterPoll(row, log.Seen)
		}
	}
	log.Read = entries.Len()
	for _, row := range r.failedPolls {
		enterPoll(int(row), log.SeenInFailedPoll)
	}
	for record := 0; unread && r.Imported() && record < r.Sent; record++ {
		if end := r.EndOf(record); r.HasOffset(record) {
			enter(copyOf{record, r.Ends.Partition.Int(end), r.Ends.Offset.At(end)}, &r.Ends.Stamps, end)
		}
	}
}

// Search returns the index, among a partition's entries, of the first at or above an offset.
func (f *Facts) Search(partition int, offset int64) int {
	at, _ := slices.BinarySearchFunc(f.Log.Of(partition), offset, func(row int32, offset int64) int {
		return cmp.Compare(f.Entries.Offset.At(int(row)), offset)
	})
	return at
}
