package checker

import (
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/causes"
	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/risk"
)

// removalLag is how much longer than twice its retention a record may live before retention counts as not running.
const removalLag = 5 * time.Second

// removal: a deleted key stays deleted.
//
// The evidence is a final read that has a value of a key, and not the tombstone that was the key's last record.
// A tombstone may go once its values have. A read that takes as long as delete.retention.ms can see a value just
// before it goes, and miss the tombstone, so it proves nothing.
func (c *check) removal() {
	c.requireRemoval()
	for partition, p := range c.Partitions {
		if p.Compacted && c.Log.Complete(p.Topic) {
			c.findReturnedKeys(partition)
		}
	}
	if c.examined == 0 {
		c.notApplicable = "no compacted log has a tombstone"
	}
}

func (c *check) findReturnedKeys(partition int) {
	entries := &c.Entries
	// deleted holds the entry of each key's last record while that is a removed tombstone, and otherwise -1.
	deleted := map[int64]int{}
	// passed holds when the final read was past each such tombstone.
	passed := map[int64]int64{}
	readAt := c.End
	for _, row := range slices.Backward(c.Log.Of(partition)) {
		entry := int(row)
		record := entries.Record(entry)
		key := c.Sends.Key.At(record)
		tombstone, seen := deleted[key]
		removed := c.Log.Removed(entry)
		if !removed {
			readAt = entries.Time.At(entry)
		}
		if c.Tombstone(record) {
			c.examined++
		}
		switch {
		case !seen && removed && c.Tombstone(record) && entries.Offset.At(entry) >= c.Partitions[partition].Start:
			deleted[key], passed[key] = entry, readAt
		case !seen, tombstone >= 0 && !removed:
			deleted[key] = -1
			if seen && !c.Tombstone(record) {
				c.returnedKey(entry, tombstone, passed[key]-entries.Time.At(entry))
			}
		}
	}
}

// returnedKey takes two entries, and how long the final read took from one to the other.
func (c *check) returnedKey(value, tombstone int, took int64) {
	kept := risk.TombstoneRetention(c.Header)
	if took >= kept.Microseconds()/2 {
		if len(c.reasons) == 0 {
			c.inconclusive("the final read has a deleted key, but took %s from its value to its tombstone, "+
				"which may have been cleaned meanwhile; raise delete.retention.ms", span(took))
		}
		return
	}
	c.addAnomaly(anomaly.DeletedKeyReturns, false, func() evidence {
		entries := &c.Entries
		record := entries.Record(tombstone)
		return evidence{
			summary: fmt.Sprintf("%s deleted its key at %s, and the final read has %s at %s instead",
				c.label(record), c.where(entries, tombstone), c.label(entries.Record(value)), c.where(entries, value)),
			time:    c.Sends.Time.At(record),
			records: []recordRef{observedAt(entries, value), observedAt(entries, tombstone)},
			cause:   c.missedByReplica(tombstone, kept),
		}
	})
}

// missedByReplica needs the partition's last leader to have been out of sync after the tombstone was sent.
func (a *analysis) missedByReplica(tombstone int, kept time.Duration) *causes.Cause {
	partition := a.Entries.Partition.Int(tombstone)
	leader, from, to := a.lastLeadersAbsence(partition, a.Sends.Time.At(a.Entries.Record(tombstone)))
	if to-from < kept.Microseconds() {
		return nil
	}
	return newCause(causes.TombstoneExpired, "Broker %d was out of sync for %s, and tombstones are kept for %s. "+
		"The other replicas cleaned this one away meanwhile, so broker %[1]d never got it, kept the value, "+
		"and then became the leader.", leader, span(to-from), kept)
}

// requireRemoval keeps a run from passing if what the topic is set to remove was never put to the test.
func (c *check) requireRemoval() {
	var presumed int64
	from, to := c.Log.RemovedEntries()
	for entry := from; entry < to; entry++ {
		if c.Log.Presumed(entry) && c.Log.Compactable(entry) == facts.Never {
			presumed++
		}
	}
	if presumed > 0 {
		c.leaveUnchecked(anomaly.LostWrite, fmt.Sprintf("%s had left the log before Ordeal read there, "+
			"so only a client says that the log ever had them", counted(presumed, "record")))
	}
	if 2*presumed > int64(c.Log.Read) && c.policy.forbids(anomaly.LostWrite, false) {
		c.inconclusive("most records had left the log before Ordeal read them, so a loss could not be seen; " +
			"raise the retention, or lower the rate")
	}
	expired, compacted := countRemoved(c.Facts)
	if len(c.Header.Compacted) > 0 && compacted == 0 {
		c.inconclusive("the cleaner never removed a record, so compaction was not tested; " +
			"use fewer keys, lower segment.ms, or run for longer")
	}
	retention, limited := risk.Retention(c.Header)
	outlived := c.Sent > 0 && (c.End-c.Sends.Time.At(0)-removalLag.Microseconds())/2 > retention.Microseconds()
	if limited && outlived && expired == 0 && !c.Imported() {
		c.inconclusive("no record was removed although the retention is %s, so retention was not tested; "+
			"lower segment.ms, or the brokers' log.retention.check.interval.ms", retention)
	}
}

// countRemoved counts the records whose every copy is gone: those that ended below their log's start, and those that
// the cleaner removed.
func countRemoved(f *facts.Facts) (expired, compacted int64) {
	from, to := f.Log.RemovedEntries()
	if from == to {
		return 0, 0
	}
	counted := column.NewBits(f.Records())
	for entry := range to {
		record := f.Entries.Record(entry)
		skip := entry < from || counted.Has(record) || f.Harness(record)
		counted.Add(record)
		switch {
		case skip:
		case f.Entries.Offset.At(entry) < f.Partitions[f.Entries.Partition.At(entry)].Start:
			expired++
		default:
			compacted++
		}
	}
	return expired, compacted
}

// mayBeGoneBy says whether Kafka may have removed an entry before a row of Polls.
func (a *analysis) mayBeGoneBy(entry, poll int) bool {
	if a.Log.Compactable(entry) < a.Polls.Position.At(poll) {
		return true
	}
	p := &a.Partitions[a.Entries.Partition.At(entry)]
	kept, gone := p.Removal(a.Entries.Offset.At(entry))
	return gone != facts.Never && kept < a.Polls.Time.At(poll)
}
