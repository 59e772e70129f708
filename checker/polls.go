package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// pollOrder: a consumer reads a partition forwards, and passes over nothing that it can read.
//
// The evidence is two polled records with no seek, assignment or crash between them. Offsets have
// gaps, for markers and aborted records, so a skip needs a readable record in the gap. One that
// comes later in the same poll was not passed over: that is a step back.
func (q *inquiry) pollOrder() {
	polls := &q.Polls
	q.examined = int64(polls.Len())
	q.unit = "poll"
	recordsPolls := func(g *facts.Group) bool { return g.Output == "" && !g.OutsideLog }
	switch {
	case q.examined > 0:
	case len(q.Groups) == 0 && !q.Imported():
		q.notApplicable = "the workload has no consumer"
	case len(q.Groups) > 0 && !slices.ContainsFunc(q.Groups, recordsPolls):
		q.notApplicable = "an application's polls are not seen"
	}
	var rest restOfPoll
	adjacent := q.adjacency()
	for i := range q.Jumps.Len() {
		jump := q.Jumps.At(i)
		from := int(jump.From)
		to := int(jump.To)
		if adjacent(from, to) {
			continue
		}
		partition := polls.Partition.Int(to)
		low := polls.Offset.At(from)
		high := polls.Offset.At(to)
		told := func(what string, more ...role) func() clue {
			return func() clue {
				return clue{
					summary: fmt.Sprintf("%s went from offset %d to %d of %s%s", q.text(polls.Client.At(to)), low, high, q.place(partition), what),
					time:    polls.Time.At(to), roles: append([]role{sighted(polls, from), sighted(polls, to)}, more...),
				}
			}
		}
		if high <= low {
			q.note(anomaly.PollRewind, q.lossy()[partition], told(""))
			continue
		}
		for _, row := range q.Log.Of(partition)[q.Search(partition, low+1):] {
			entry := int(row)
			offset := q.Entries.Offset.At(entry)
			record := q.Entries.Record(entry)
			if offset >= high {
				break
			}
			if entry < q.Log.Read && q.readable(record, partition) && !rest.has(q.trial, to, offset) {
				q.note(anomaly.PollSkip, q.lossy()[partition], told(fmt.Sprintf(", past %s at %d", q.label(record), offset), sighted(&q.Entries, entry)))
				break
			}
		}
	}
}

// adjacency returns a quick test that two polls are neighbours in the log, going forwards, as most
// that jump over a gap are. It may say no where they are.
func (t *trial) adjacency() func(from, to int) bool {
	if !t.Log.OfPolls {
		return func(int, int) bool { return false }
	}
	follower := make([]int32, t.Records())
	rows := t.Log.Rows // the next entry's record, plus one
	for i := 1; i < len(rows); i++ {
		a := int(rows[i-1])
		b := int(rows[i])
		if t.Entries.Offset.At(a) < t.Entries.Offset.At(b) {
			follower[t.Entries.Record(a)] = int32(t.Entries.Record(b) + 1)
		}
	}
	return func(from, to int) bool { return int(follower[t.Polls.Record(from)]) == t.Polls.Record(to)+1 }
}

// readable says whether every consumer must get a record of the log. Where the log is made of
// polls, one of those may have shown a transaction that never committed.
func (t *trial) readable(record, partition int) bool {
	txn := t.TxnOf(record)
	return record < t.Sent && !t.Aborted(record) &&
		(txn == nil || txn.Told == history.OK || t.Partitions[partition].Final || t.Imported() && txn.Fate == history.OK)
}

// restOfPoll holds what one poll returned from some row on.
type restOfPoll struct {
	client int64
	// end is the row after those that it covers. rows holds the last of each partition and offset.
	end  int
	rows map[[2]int64]int
}

// has says whether the poll that a row belongs to returned an offset of its partition later on.
// The rows that it is asked about never go back.
func (r *restOfPoll) has(t *trial, row int, offset int64) bool {
	polls := &t.Polls
	client := polls.Client.At(row)
	op := polls.Op.At(row)
	if row >= r.end || client != r.client {
		*r = restOfPoll{client, row, map[[2]int64]int{}}
		// Other consumers' polls may be recorded in between, but not without end.
		const maxBetween = 1 << 14
		for between := 0; r.end < polls.Len() && between < maxBetween; r.end++ {
			if polls.Client.At(r.end) != client {
				between++
			} else if polls.Op.At(r.end) != op {
				break
			} else {
				r.rows[[2]int64{polls.Partition.At(r.end), polls.Offset.At(r.end)}] = r.end
			}
		}
	}
	return r.rows[[2]int64{polls.Partition.At(row), offset}] > row
}
