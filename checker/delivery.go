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
// group said that it would do no more. Above that it is a backlog, and so is one whose retry is. An effect
// of the user's service owes only some records: see duty. No group owes one that was compacted before it got there.
func (c *check) delivery() {
	if c.withoutProcessing() {
		return
	}
	c.markOnlyStates()
	for _, g := range c.Groups {
		c.leaveStateUnchecked(anomaly.LostDelivery, g)
		d := c.duties[g]
		if !hasEachRecord(g) || d != nil && d.silent {
			continue
		}
		var skipped []int
		settled := column.NewBits(c.Records())
		backlog := 0
		for _, partition := range g.Inputs {
			drained := g.Drained[partition]
			compacted := c.compactedFor(g, partition)
			c.firstCopies(partition, func(entry, record int) {
				c.examined++
				root := c.Root(record)
				switch {
				case g.Done.Has(root), !d.owes(root), compacted[entry]:
				case c.Partitions[partition].Final && c.Entries.Offset.At(entry) < drained && !g.Maybe.Has(root):
					skipped = append(skipped, entry)
				case settled.Add(root):
					backlog++
				}
			})
		}
		for _, entry := range skipped {
			if record := c.Entries.Record(entry); settled.Add(c.Root(record)) {
				c.addAnomaly(anomaly.LostDelivery, false, func() evidence {
					return evidence{
						summary: fmt.Sprintf("%s is at %s, and %s never processed it",
							c.label(record), c.where(&c.Entries, entry), g.Name),
						time:    c.Sends.Time.At(record),
						records: []recordRef{observedAt(&c.Entries, entry)},
						group:   g.Name,
						cause:   c.whyUndelivered(g, entry),
					}
				})
			}
		}
		if backlog > 0 && c.policy.forbids(anomaly.LostDelivery, false) {
			c.inconclusive("the group %s had not reached %s when the history ended",
				g.Name, counted(int64(backlog), "record"))
		}
	}
}

// singleEffect: a record takes effect once in each group.
//
// The evidence is a second processing that took hold, or two outputs of one source in a log. An
// attempt that was rolled back, fenced or dropped as a duplicate is no effect, and neither is a
// record that was put on a retry topic twice.
func (c *check) singleEffect() {
	if c.withoutProcessing() {
		if c.Imported() || c.Polls.Len() > 0 {
			c.vacuous = fmt.Sprintf("%s forbids redelivery, and the history has polls but no processing, "+
				"so it cannot show one; claim %s, or allow redelivery", c.policy.Delivery, history.AtLeastOnce)
		}
		return
	}
	c.markOnlyStates()
	p := &c.Processes
	for _, g := range c.Groups {
		c.leaveStateUnchecked(anomaly.Redelivery, g)
		c.examined += int64(len(g.Firsts) + len(g.Repeats))
		for _, repeat := range c.duties[g].ownRepeats(g) {
			c.addAnomaly(anomaly.Redelivery, false, func() evidence {
				again := int(repeat)
				root := c.Root(p.Record(again))
				sameRoot := func(row int32) bool { return c.Root(p.Record(int(row))) == root }
				first := int(g.Firsts[slices.IndexFunc(g.Firsts, sameRoot)])
				return evidence{
					summary: c.describeRepeat(g, first, again),
					time:    p.Time.At(first),
					records: []recordRef{observedAt(p, first), observedAt(p, again)},
					cause:   c.whyRepeated(g, first, again),
				}
			})
		}
	}
	c.singleOutput()
}

// describeRepeat takes two rows of Processes.
func (a *analysis) describeRepeat(g *facts.Group, first, again int) string {
	p := &a.Processes
	record := a.label(a.Root(p.Record(again)))
	by := a.text(p.Client.At(first))
	if g.Effect != nil && !p.InLog(again) {
		return fmt.Sprintf("%s was processed by %s more than once, as %s shows", record, by, g.Effect.Source)
	}
	summary := fmt.Sprintf("%s was processed by %s, and %s later again by %s",
		record, by, span(p.Time.At(again)-p.Time.At(first)), a.text(p.Client.At(again)))
	if g.Effect != nil {
		summary += ", in " + g.Effect.Source
	}
	return summary
}

// outputs holds the roots that have an output in each topic, as words of 64 bits.
type outputs struct{ words column.Map[uint64] }

// add reports whether the output is new.
func (o *outputs) add(topic int64, root int) bool {
	word, _ := o.words.Put(uint64(topic)<<32 | uint64(root/64))
	before := *word
	*word |= 1 << (root % 64)
	return *word != before
}

func (c *check) singleOutput() {
	var written outputs
	retries := map[[2]int64]bool{}
	for record := range c.Sent {
		root := c.Root(record)
		if root == record || !c.committedOutput(record) {
			continue
		}
		topic := c.Sends.Topic.At(record)
		route := [2]int64{c.Sends.Topic.At(c.Source(record)), topic}
		retry, known := retries[route]
		if !known {
			retry = slices.ContainsFunc(c.Groups, func(g *facts.Group) bool {
				return g.Reads(c.text(route[0])) && g.Reads(c.text(route[1]))
			})
			retries[route] = retry
		}
		if retry || written.add(topic, root) {
			continue
		}
		c.addAnomaly(anomaly.Redelivery, false, func() evidence {
			first := root + 1
			for c.Root(first) != root || c.Sends.Topic.At(first) != topic || !c.committedOutput(first) {
				first++
			}
			a := c.Log.First(first)
			b := c.Log.First(record)
			return evidence{
				summary: fmt.Sprintf("%s has two outputs, at %s and at %s",
					c.label(root), c.where(&c.Entries, a), c.where(&c.Entries, b)),
				time:    c.Sends.Time.At(first),
				records: []recordRef{observedAt(&c.Entries, a), observedAt(&c.Entries, b)},
			}
		})
	}
}

func (a *analysis) committedOutput(record int) bool {
	return a.Log.Holds(record) && a.readable(record, a.Entries.Partition.Int(a.Log.First(record)))
}
