package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// singleCopy: one send is written once.
//
// The evidence is one record at two offsets of the log. A record that is polled twice at one
// offset is a replay, and one that was cut from the log and written again is there only once.
func (q *inquiry) singleCopy() {
	q.examined = int64(q.Entries.Len())
	doubled := column.NewBits(q.Records())
	for partition := range q.Partitions {
		excused := q.policy.Delivery == history.ExactlyOnce && q.deduplicated(partition)
		for _, row := range q.Log.Of(partition) {
			entry := int(row)
			record := q.Entries.Record(entry)
			first := q.Log.First(record)
			same := first == entry || q.Entries.Offset.At(first) == q.Entries.Offset.At(entry) && q.Entries.Partition.Int(first) == partition
			if same || record >= q.Sent || !doubled.Add(record) {
				continue
			}
			q.note(anomaly.DuplicateWrite, excused, func() clue {
				return clue{
					summary: fmt.Sprintf("%s stands at %s and again at %s, %s", q.label(record),
						q.where(&q.Entries, first), q.where(&q.Entries, entry), q.overtaken(first, entry)),
					time: q.Sends.Time.At(record), roles: []role{sighted(&q.Entries, first), sighted(&q.Entries, entry)},
				}
			})
		}
	}
}

// deduplicated says whether a partition has readers, and each drops the ids that it has seen.
func (t *trial) deduplicated(partition int) (all bool) {
	for _, g := range t.Groups {
		if slices.Contains(g.Owed, partition) {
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
func (t *trial) overtaken(first, again int) string {
	record := t.Entries.Record(first)
	partition := t.Entries.Partition.Int(again)
	for _, row := range t.Log.Of(partition)[:t.Search(partition, t.Entries.Offset.At(again))] {
		if other := t.Entries.Record(int(row)); other > record && other < t.Sent && t.Sends.Key.At(other) == t.Sends.Key.At(record) {
			return "after newer records of its key"
		}
	}
	return "before any newer record of its key"
}
