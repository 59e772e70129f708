package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// delivery: a group processes every record in its topics' logs, wherever it chose to start.
//
// The evidence is a record of the final read that never took effect, below an offset at which the
// group said that it would do no more. Above that it is a backlog, and so is one whose retry is.
func (q *inquiry) delivery() {
	if q.withoutProcessing() {
		return
	}
	for _, g := range q.Groups {
		var skipped []int
		settled := column.NewBits(q.Records())
		backlog := 0
		for _, partition := range g.Owed {
			drained := g.Drained[partition]
			q.firstCopies(partition, func(entry, record int) {
				q.examined++
				root := q.Root(record)
				switch {
				case g.Done.Has(root):
				case q.Partitions[partition].Final && q.Entries.Offset.At(entry) < drained && !g.Maybe.Has(root):
					skipped = append(skipped, entry)
				case settled.Add(root):
					backlog++
				}
			})
		}
		for _, entry := range skipped {
			if record := q.Entries.Record(entry); settled.Add(q.Root(record)) {
				q.note(anomaly.LostDelivery, false, func() clue {
					return clue{
						summary: fmt.Sprintf("%s is at %s, and %s never processed it", q.label(record), q.where(&q.Entries, entry), g.Name),
						time:    q.Sends.Time.At(record), roles: []role{sighted(&q.Entries, entry)}, group: g.Name,
					}
				})
			}
		}
		if backlog > 0 && q.policy.forbids(anomaly.LostDelivery, false) {
			q.doubt("the group %s had not reached %s when the history ended", g.Name, counted(int64(backlog), "record"))
		}
	}
}

// singleEffect: a record takes effect once in each group.
//
// The evidence is a second processing that took hold, or two outputs of one source in a log. An
// attempt that was rolled back, fenced or dropped as a duplicate is no effect, and neither is a
// record that was put on a retry topic twice.
func (q *inquiry) singleEffect() {
	if q.withoutProcessing() {
		if q.Imported() || q.Polls.Len() > 0 {
			q.blind = fmt.Sprintf("%s forbids redelivery, and the history has polls but no processing, so it cannot show one; "+
				"claim %s, or allow redelivery", q.policy.Delivery, history.AtLeastOnce)
		}
		return
	}
	p := &q.Processes
	for _, g := range q.Groups {
		q.examined += int64(len(g.Firsts) + len(g.Repeats))
		for _, repeat := range g.Repeats {
			q.note(anomaly.Redelivery, false, func() clue {
				again := int(repeat)
				root := q.Root(p.Record(again))
				first := int(g.Firsts[slices.IndexFunc(g.Firsts, func(row int32) bool { return q.Root(p.Record(int(row))) == root })])
				return clue{
					summary: fmt.Sprintf("%s was processed by %s, and %s later again by %s", q.label(root),
						q.text(p.Client.At(first)), span(p.Time.At(again)-p.Time.At(first)), q.text(p.Client.At(again))),
					time: p.Time.At(first), roles: []role{sighted(p, first), sighted(p, again)},
				}
			})
		}
	}
	q.singleOutput()
}

func (q *inquiry) singleOutput() {
	written := map[int64]column.Bits{} // the roots that have an output, by topic
	retries := map[[2]int64]bool{}
	for record := range q.Sent {
		root := q.Root(record)
		if root == record || !q.committedOutput(record) {
			continue
		}
		topic := q.Sends.Topic.At(record)
		route := [2]int64{q.Sends.Topic.At(q.Source(record)), topic}
		retry, known := retries[route]
		if !known {
			retry = slices.ContainsFunc(q.Groups, func(g *facts.Group) bool {
				return slices.Contains(g.Topics, q.text(route[0])) && slices.Contains(g.Topics, q.text(route[1]))
			})
			retries[route] = retry
		}
		if written[topic] == nil {
			written[topic] = column.NewBits(q.Records())
		}
		if retry || written[topic].Add(root) {
			continue
		}
		q.note(anomaly.Redelivery, false, func() clue {
			first := root + 1
			for q.Root(first) != root || q.Sends.Topic.At(first) != topic || !q.committedOutput(first) {
				first++
			}
			a := q.Log.First(first)
			b := q.Log.First(record)
			return clue{
				summary: fmt.Sprintf("%s has two outputs, at %s and at %s", q.label(root), q.where(&q.Entries, a), q.where(&q.Entries, b)),
				time:    q.Sends.Time.At(first), roles: []role{sighted(&q.Entries, a), sighted(&q.Entries, b)},
			}
		})
	}
}

func (t *trial) committedOutput(record int) bool {
	return t.Log.Holds(record) && t.readable(record, t.Entries.Partition.Int(t.Log.First(record)))
}
