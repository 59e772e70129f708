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
func (c *check) durability() {
	for record := range c.Sent {
		if c.WasAcked(record) {
			c.examined++
		}
	}
	for _, l := range c.losses() {
		record := int(l.record)
		kind := anomaly.Unseen
		detail := "nobody read it"
		if l.proven {
			kind = anomaly.LostWrite
			detail = "the final read does not have it"
		}
		if c.Log.SeenInFailedPoll.Has(record) && !l.proven {
			detail = "no successful poll returned it"
		} else if l.proven && c.Imported() {
			detail = "no successful poll returned it, although a consumer read past it"
		}
		c.addAnomaly(kind, false, func() evidence {
			if l.poll >= 0 {
				return evidence{
					summary: fmt.Sprintf("%s was polled at %s, and %s",
						c.label(record), c.where(&c.Polls, int(l.poll)), detail),
					time:    c.Polls.Time.At(int(l.poll)),
					records: []recordRef{observedAt(&c.Polls, int(l.poll))},
					cause:   c.lostWithTopic(record),
				}
			}
			end := c.EndOf(record)
			at := ""
			if c.HasOffset(record) {
				at = fmt.Sprintf(" at offset %d of %s", c.Ends.Offset.At(end), c.place(c.Ends.Partition.Int(end)))
			}
			return evidence{
				summary: fmt.Sprintf("%s was acknowledged%s, and %s", c.label(record), at, detail),
				time:    c.Ends.Time.At(end),
				records: []recordRef{recordOnly(record)},
				cause:   c.lostWithTopic(record),
			}
		})
	}
}

func (a *analysis) findLosses() (losses []loss) {
	highest := make([]int64, len(a.Partitions))
	// What one process's file lacks because it is cut off, another's may seem to have passed over.
	passable := a.Imported() && (!a.Truncated || a.Header.Origin != history.OriginVerifiable)
	for entry := 0; passable && entry < a.Log.Read; entry++ {
		partition := a.Entries.Partition.Int(entry)
		highest[partition] = max(highest[partition], a.Entries.Offset.At(entry))
	}
	for record := range a.Sent {
		if a.Log.Holds(record) {
			continue
		}
		acked := a.Acked(record)
		switch {
		case acked == facts.Never:
		case a.Absent(record, acked):
			losses = append(losses, loss{int32(record), -1, true})
		case !a.Log.Seen.Has(record):
			proven := passable && a.HasOffset(record) && a.passedOver(record, highest)
			losses = append(losses, loss{int32(record), -1, proven})
		}
	}
	if a.Imported() || a.Log.HoldsAllSeen() {
		return losses
	}
	counted := column.NewBits(a.Records())
	for row := range a.Polls.Len() {
		record := a.Polls.Record(row)
		if a.Log.Holds(record) || record >= a.Sent || a.Aborted(record) || a.WasAcked(record) {
			continue
		}
		txn := a.TxnOf(record)
		committed := txn == nil || txn.Reported == history.OK
		if committed && a.Absent(record, a.Polls.Position.At(row)) && counted.Add(record) {
			losses = append(losses, loss{int32(record), int32(row), true})
		}
	}
	return losses
}

// passedOver says whether a reader looked where an unread record was acknowledged. Jepsen's consumers
// start at the beginning, so there any higher offset shows it, unless a poll that failed took a
// consumer past the record, or the history is cut short of its last polls. Otherwise one consumer must
// have read right through the offset.
func (a *analysis) passedOver(record int, highest []int64) bool {
	end := a.EndOf(record)
	partition := a.Ends.Partition.Int(end)
	offset := a.Ends.Offset.At(end)
	if a.Header.Origin == history.OriginJepsen && !a.Truncated && !a.Log.SeenInFailedPoll.Has(record) {
		return offset < highest[partition]
	}
	return a.Partitions[partition].Passed(offset)
}

// findLossy marks the partitions whose conflicts, skips and rewinds the claim excuses: if it allows
// lost writes, those that lost some, and those of which the history cannot say.
func (a *analysis) findLossy() []bool {
	lossy := make([]bool, len(a.Partitions))
	if a.policy.forbids(anomaly.LostWrite, false) {
		return lossy
	}
	for _, l := range a.losses() {
		if l.poll >= 0 {
			lossy[a.Polls.Partition.Int(int(l.poll))] = true
		} else if partition := a.Ends.Partition.Int(a.EndOf(int(l.record))); l.proven && partition >= 0 {
			lossy[partition] = true
		}
	}
	for index, p := range a.Partitions {
		lossy[index] = lossy[index] || !a.Imported() && !a.Log.Complete(p.Topic)
	}
	return lossy
}
