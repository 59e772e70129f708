package checker

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// singleCopy: one send is written once.
//
// The evidence is one record at two offsets of the log. A record that is polled twice at one
// offset is a replay, and one that was cut from the log and written again is there only once.
func (c *check) singleCopy() {
	c.examined = int64(c.Entries.Len())
	if !c.Log.Repeated {
		return
	}
	doubled := column.NewBits(c.Records())
	for partition := range c.Partitions {
		excused := c.policy.Delivery == history.ExactlyOnce && c.deduplicated(partition)
		for _, row := range c.Log.Of(partition) {
			entry := int(row)
			record := c.Entries.Record(entry)
			first := c.Log.First(record)
			same := first == entry ||
				c.Entries.Offset.At(first) == c.Entries.Offset.At(entry) && c.Entries.Partition.Int(first) == partition
			if same || record >= c.Sent || !doubled.Add(record) {
				continue
			}
			c.addAnomaly(anomaly.DuplicateWrite, excused, func() evidence {
				return evidence{
					summary: fmt.Sprintf("%s stands at %s and again at %s, %s", c.label(record),
						c.where(&c.Entries, first), c.where(&c.Entries, entry), c.overtaken(first, entry)),
					time:    c.Sends.Time.At(record),
					records: []recordRef{observedAt(&c.Entries, first), observedAt(&c.Entries, entry)},
				}
			})
		}
	}
}

// deduplicated says whether a partition has readers, and each drops the ids that it has seen.
func (a *analysis) deduplicated(partition int) (all bool) {
	for _, g := range a.Groups {
		if g.HasInput(partition) {
			all = g.Deduplicates
			if !all {
				break
			}
		}
	}
	return all
}

// overtaken says whether a copy comes after newer records of its key. A sink that keeps the last
// value would then go back in time.
func (a *analysis) overtaken(first, again int) string {
	record := a.Entries.Record(first)
	partition := a.Entries.Partition.Int(again)
	for _, row := range a.Log.Of(partition)[:a.Search(partition, a.Entries.Offset.At(again))] {
		other := a.Entries.Record(int(row))
		if other > record && other < a.Sent && a.Sends.Key.At(other) == a.Sends.Key.At(record) {
			return "after newer records of its key"
		}
	}
	return "before any newer record of its key"
}
