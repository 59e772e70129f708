package facts

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// location is a place in a log. partition counts from 1, so that the zero location is none.
type location struct {
	offset    int64
	partition int
}

type copyOf struct {
	record int
	location
}

// unreadLog makes the entries of partitions that had no final read, each once.
type unreadLog struct {
	*Facts
	// first holds where each record's first entry is, and further the later ones.
	first   []location
	further map[copyOf]bool
}

// enterPolls notes which records were polled. Where there was no final read, it makes the log of them.
func (r *reader) enterPolls() {
	log := &r.Log
	var unread *unreadLog
	if slices.ContainsFunc(r.Partitions, func(p Partition) bool { return !p.Final }) {
		unread = &unreadLog{r.Facts, make([]location, r.Records()), map[copyOf]bool{}}
		log.OfPolls = r.Entries.Len() == 0
	}
	enter := func(from, to int, seen column.Bits) {
		for row := from; row < to; row++ {
			record := r.Polls.Record(row)
			seen.Add(record)
			if unread == nil {
				continue
			}
			if at := (location{r.Polls.Offset.At(row), r.Polls.Partition.Int(row) + 1}); at != unread.first[record] {
				unread.enter(copyOf{record, at}, &r.Polls.Stamps, row)
			}
		}
	}
	next := 0
	for _, failed := range r.failedPolls {
		enter(next, int(failed), log.Seen)
		next = int(failed) + 1
	}
	enter(next, r.Polls.Len(), log.Seen)
	log.Read = r.Entries.Len()
	for _, failed := range r.failedPolls {
		enter(int(failed), int(failed)+1, log.SeenInFailedPoll)
	}
	if unread != nil && r.Imported() {
		unread.enterAcknowledged()
	}
}

func (u *unreadLog) enterAcknowledged() {
	for record := range u.Sent {
		end := u.EndOf(record)
		if end < 0 || history.Outcome(u.Ends.Outcome.At(end)) != history.OK {
			continue
		}
		at := location{u.Ends.Offset.At(end), u.Ends.Partition.Int(end) + 1}
		if at.offset >= 0 && at != u.first[record] {
			u.enter(copyOf{record, at}, &u.Ends.Stamps, end)
		}
	}
}

// enter takes a copy that is not known as its record's first, and the row of its stamps.
func (u *unreadLog) enter(c copyOf, from *Stamps, row int) {
	switch {
	case c.offset < 0 || u.Partitions[c.partition-1].Final || u.further[c]:
		u.Log.OfPolls = false
		return
	case u.first[c.record] == location{}:
		u.first[c.record] = c.location
	default:
		u.further[c] = true
		u.Log.OfPolls = false
	}
	entries := &u.Entries
	entry := entries.Len()
	entries.record.Set(entry, int64(c.record))
	entries.Partition.Set(entry, int64(c.partition-1))
	entries.Offset.Set(entry, c.offset)
	entries.Position.Set(entry, from.Position.At(row))
	entries.Time.Set(entry, from.Time.At(row))
	entries.rows.EndRow()
}
