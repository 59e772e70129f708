package checker

import (
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/risk"
	"github.com/ordeal-harness/ordeal/history"
)

// leaderLag is how late a Leader event may be.
const leaderLag = 2 * time.Second

// acceptance: a record that a share group has accepted is not delivered to it again.
//
// The evidence is a broker that hands a record out on a request which began after an accept was confirmed. What a
// member had acquired before may reach it later, and an accept with no answer promises nothing. A deposed leader
// cannot know of an accept that its successor took.
func (c *check) acceptance() {
	c.unit = "accepted record"
	type groupEntry struct {
		group history.Name
		entry int
	}
	accepts := map[groupEntry]*facts.Event{}
	noted := map[groupEntry]bool{}
	shares := false
	for i := range c.Others {
		e := &c.Others[i]
		if e.Type == history.TopicRecreated || e.Type == history.OffsetDeleted {
			maps.DeleteFunc(accepts, func(_ groupEntry, accept *facts.Event) bool { return voids(e, accept) })
		}
		if e.Type != history.ShareAck && e.Type != history.ShareAcquire {
			continue
		}
		shares = true
		accepted := e.Type == history.ShareAck && e.Outcome == history.OK && c.Text(e.Key) == history.AckAccept
		for entry := range c.entriesOf(e) {
			id := groupEntry{e.Group, entry}
			switch accept := accepts[id]; {
			case accepted && accept == nil:
				accepts[id] = e
				c.examined++
			case e.Type == history.ShareAcquire && accept != nil && accept.Time <= e.Began && e.Began > 0 && !noted[id]:
				if accept.Op == e.Op || !c.wasDeposed(e) {
					noted[id] = true
					c.deliveredAgain(entry, accept, e)
				}
			}
		}
	}
	if !shares {
		c.notApplicable = "the history has no share group"
	}
}

// voids says whether a TopicRecreated or an OffsetDeleted does away with an accept.
func voids(deletion, accept *facts.Event) bool {
	return deletion.Topic == accept.Topic && (deletion.Type == history.TopicRecreated ||
		deletion.Group == accept.Group && deletion.Partition == accept.Partition)
}

func (c *check) deliveredAgain(entry int, accept, acquire *facts.Event) {
	// A claim that allows a lost write allows a lost accept, which is a write too.
	c.addAnomaly(anomaly.AcceptedRedelivery, !c.policy.forbids(anomaly.LostWrite, false), func() evidence {
		return evidence{
			summary: fmt.Sprintf("%s accepted %s at %s, and %s later it was delivered to %s", c.Text(accept.Client),
				c.label(c.Entries.Record(entry)), c.where(&c.Entries, entry),
				span((acquire.Time - accept.Time).Microseconds()), c.Text(acquire.Client)),
			time:    acquire.Time.Microseconds(),
			records: []recordRef{observedAt(&c.Entries, entry)},
			events:  []int64{accept.Position, acquire.Position},
		}
	})
}

// entriesOf yields those at the offsets of a ShareAcquire or a ShareAck.
func (a *analysis) entriesOf(e *facts.Event) iter.Seq[int] {
	return func(yield func(int) bool) {
		partition := a.PartitionOf(e)
		for _, entry := range a.Log.Of(partition)[a.Search(partition, e.Offset):] {
			if a.Entries.Offset.At(int(entry)) > e.Value || !yield(int(entry)) {
				return
			}
		}
	}
}

// wasDeposed says whether another broker led the partition than the one which gave an answer.
func (a *analysis) wasDeposed(answer *facts.Event) bool {
	deposed := false
	for i := range a.Others {
		e := &a.Others[i]
		switch {
		case e.Type != history.Leader || a.PartitionOf(e) != a.PartitionOf(answer):
		case e.Time <= answer.Time:
			deposed = uint64(e.Value) != answer.Op
		case e.Time <= answer.Time+leaderLag && uint64(e.Value) == answer.Op:
			return false
		}
	}
	return deposed
}

// whyArchived explains an entry that a share group is done with, and never processed.
func (a *analysis) whyArchived(g *facts.Group, entry int) *causes.Cause {
	partition, offset := a.Entries.Partition.Int(entry), a.Entries.Offset.At(entry)
	deliveries := int64(0)
	for i := range a.Others {
		e := &a.Others[i]
		if e.Type != history.ShareAck && e.Type != history.ShareAcquire ||
			a.Text(e.Group) != kafkaGroup(g) || a.PartitionOf(e) != partition || offset < e.Offset || offset > e.Value {
			continue
		}
		deliveries = max(deliveries, e.Seq)
		switch {
		case e.Outcome == history.Fail:
		case a.Text(e.Key) == history.AckReject:
			return newCause(causes.Rejected, "%s rejected the record, so the broker archived it unprocessed.",
				a.Text(e.Client))
		case a.Text(e.Key) == history.AckAccept:
			return newCause(causes.AcceptedUnprocessed, "%s accepted the record before it had been processed, "+
				"so the broker never delivered it again.", a.Text(e.Client))
		}
	}
	if limit := risk.DeliveryLimit(a.Header, g.Scope); deliveries >= int64(limit) {
		return newCause(causes.DeliveryLimit,
			"The record was delivered %d times, which is the group's delivery limit, "+
				"and never accepted, so the broker archived it unprocessed.", deliveries)
	}
	return nil
}
