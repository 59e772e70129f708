package checker

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// loss is an acknowledged record that is provably gone, or that was never read.
type loss struct {
	record int32
	// poll is the row of Polls that stands in for a missing acknowledgement, or -1.
	poll   int32
	proven bool
}

// durability: an acknowledged write stays in the log.
//
// The evidence is its absence from a final read that reached the end. A format without end offsets
// has only this: nobody read it, although somebody read past it. A record that is missing from a
// read which stopped short is a backlog, and one with an unknown outcome was never promised, unless
// a consumer got it: brokers hand out only what they have committed.
func (q *inquiry) durability() {
	for record := range q.Sent {
		if q.Acked(record) != facts.Never {
			q.examined++
		}
	}
	for _, l := range q.losses() {
		record := int(l.record)
		kind := anomaly.Unseen
		fate := "nobody read it"
		if l.proven {
			kind = anomaly.LostWrite
			fate = "the final read does not have it"
		}
		if q.Log.Glimpsed.Has(record) && !l.proven {
			fate = "no successful poll returned it"
		} else if l.proven && q.Imported() {
			fate = "no successful poll returned it, although a consumer read past it"
		}
		q.note(kind, false, func() clue {
			if l.poll >= 0 {
				return clue{
					summary: fmt.Sprintf("%s was polled at %s, and %s", q.label(record), q.where(&q.Polls, int(l.poll)), fate),
					time:    q.Polls.Time.At(int(l.poll)), roles: []role{sighted(&q.Polls, int(l.poll))},
				}
			}
			end := q.EndOf(record)
			at := ""
			if q.Placed(record) {
				at = fmt.Sprintf(" at offset %d of %s", q.Ends.Offset.At(end), q.place(q.Ends.Partition.Int(end)))
			}
			return clue{
				summary: fmt.Sprintf("%s was acknowledged%s, and %s", q.label(record), at, fate),
				time:    q.Ends.Time.At(end), roles: []role{q.whole(record)},
			}
		})
	}
}

func (t *trial) findLosses() (losses []loss) {
	highest := make([]int64, len(t.Partitions))
	// What one process's file lacks because it is cut off, another's may seem to have passed over.
	passable := t.Imported() && (!t.Truncated || t.Header.Origin != history.OriginVerifiable)
	for entry := 0; passable && entry < t.Log.Read; entry++ {
		partition := t.Entries.Partition.Int(entry)
		highest[partition] = max(highest[partition], t.Entries.Offset.At(entry))
	}
	for record := range t.Sent {
		if t.Log.Holds(record) {
			continue
		}
		acked := t.Acked(record)
		switch {
		case acked == facts.Never:
		case t.Absent(record, acked):
			losses = append(losses, loss{int32(record), -1, true})
		case !t.Log.Seen.Has(record):
			losses = append(losses, loss{int32(record), -1, passable && t.Placed(record) && t.passedOver(record, highest)})
		}
	}
	counted := column.NewBits(t.Records())
	for row := 0; row < t.Polls.Len() && !t.Imported(); row++ {
		record := t.Polls.Record(row)
		if t.Log.Holds(record) || record >= t.Sent || t.Aborted(record) || t.Acked(record) != facts.Never {
			continue
		}
		if txn := t.TxnOf(record); (txn == nil || txn.Told == history.OK) && t.Absent(record, t.Polls.Position.At(row)) && counted.Add(record) {
			losses = append(losses, loss{int32(record), int32(row), true})
		}
	}
	return losses
}

// passedOver says whether a reader looked where an unread record was acknowledged. Jepsen's consumers
// start at the beginning, so there any higher offset shows it, unless a poll that failed took a
// consumer past the record. Otherwise one consumer must have read right through the offset.
func (t *trial) passedOver(record int, highest []int64) bool {
	end := t.EndOf(record)
	partition := t.Ends.Partition.Int(end)
	offset := t.Ends.Offset.At(end)
	if t.Header.Origin == history.OriginJepsen && !t.Log.Glimpsed.Has(record) {
		return offset < highest[partition]
	}
	return t.Partitions[partition].Passed(offset)
}

// findLossy marks the partitions whose conflicts, skips and rewinds the claim excuses: if it allows
// lost writes, those that lost some, and those of which the history cannot say.
func (t *trial) findLossy() []bool {
	lossy := make([]bool, len(t.Partitions))
	if t.policy.forbids(anomaly.LostWrite, false) {
		return lossy
	}
	for _, l := range t.losses() {
		if l.poll >= 0 {
			lossy[t.Polls.Partition.Int(int(l.poll))] = true
		} else if partition := t.Ends.Partition.Int(t.EndOf(int(l.record))); l.proven && partition >= 0 {
			lossy[partition] = true
		}
	}
	for index, p := range t.Partitions {
		lossy[index] = lossy[index] || !t.Imported() && !t.Log.Complete(p.Topic)
	}
	return lossy
}
