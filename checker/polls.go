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
// comes later in the same poll was not passed over: that is a step back. Nor was one that Kafka may have removed.
func (c *check) pollOrder() {
	polls := &c.Polls
	c.examined = int64(polls.Len() - c.SharedPolls)
	c.unit = "poll"
	recordsPolls := func(g *facts.Group) bool { return g.Effect == nil && g.Output == "" && !g.OutsideLog }
	switch {
	case c.examined > 0:
	case c.SharedPolls > 0:
		c.notApplicable = "a share group's members have no position"
	case len(c.Groups) == 0 && !c.Imported():
		c.notApplicable = "the workload has no consumer"
	case len(c.Groups) > 0 && !slices.ContainsFunc(c.Groups, recordsPolls):
		c.notApplicable = "an application's polls are not seen"
	}
	var rest restOfPoll
	adjacent := c.adjacency()
	for i := range c.Jumps.Len() {
		jump := c.Jumps.At(i)
		from := int(jump.From)
		to := int(jump.To)
		if adjacent(from, to) {
			continue
		}
		partition := polls.Partition.Int(to)
		low := polls.Offset.At(from)
		high := polls.Offset.At(to)
		withSummary := func(what string, more ...recordRef) func() evidence {
			return func() evidence {
				return evidence{
					summary: fmt.Sprintf("%s went from offset %d to %d of %s%s",
						c.text(polls.Client.At(to)), low, high, c.place(partition), what),
					time:    polls.Time.At(to),
					records: append([]recordRef{observedAt(polls, from), observedAt(polls, to)}, more...),
				}
			}
		}
		if high <= low {
			c.addAnomaly(anomaly.PollRewind, c.lossy()[partition], withSummary(""))
			continue
		}
		for _, row := range c.Log.Of(partition)[c.Search(partition, low+1):] {
			entry := int(row)
			offset := c.Entries.Offset.At(entry)
			record := c.Entries.Record(entry)
			if offset >= high {
				break
			}
			kept := entry < c.Log.Read && !c.mayBeGoneBy(entry, to)
			if kept && c.readable(record, partition) && !rest.has(c.analysis, to, offset) {
				past := fmt.Sprintf(", past %s at %d", c.label(record), offset)
				c.addAnomaly(anomaly.PollSkip, c.lossy()[partition], withSummary(past, observedAt(&c.Entries, entry)))
				break
			}
		}
	}
}

// adjacency returns a quick test that two polls are neighbours in the log, going forwards, as most
// that jump over a gap are. It may say no where they are.
func (a *analysis) adjacency() func(from, to int) bool {
	if !a.Log.OfPolls {
		return func(int, int) bool { return false }
	}
	follower := make([]int32, a.Records())
	rows := a.Log.Rows // the next entry's record, plus one
	for i := 1; i < len(rows); i++ {
		x := int(rows[i-1])
		y := int(rows[i])
		if a.Entries.Offset.At(x) < a.Entries.Offset.At(y) {
			follower[a.Entries.Record(x)] = int32(a.Entries.Record(y) + 1)
		}
	}
	return func(from, to int) bool { return int(follower[a.Polls.Record(from)]) == a.Polls.Record(to)+1 }
}

// readable says whether every consumer must get a record of the log. Where the log is made of
// polls, one of those may have shown a transaction that never committed.
func (a *analysis) readable(record, partition int) bool {
	txn := a.TxnOf(record)
	return record < a.Sent && !a.Aborted(record) &&
		(txn == nil || txn.Reported == history.OK || a.Partitions[partition].Final ||
			a.Imported() && txn.Actual == history.OK)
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
func (r *restOfPoll) has(a *analysis, row int, offset int64) bool {
	polls := &a.Polls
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
