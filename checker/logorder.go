package checker

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/history"
)

// writeOrder: a partition holds each producer's records in the order in which it numbered them.
//
// The evidence is an acknowledged record whose first copy stands after that of a later one. The
// log is judged and not the acknowledgements, which can look ordered when it is not. A later copy
// is a duplicate, and a send that got no answer may arrive at any time.
func (q *inquiry) writeOrder() {
	type leader struct {
		partition, entry int
		seq              int64
	}
	// Each client's highest record so far. partition is counted from 1, so the zero value is none.
	ahead := make([]leader, q.Names)
	paired := false
	for partition := range q.Partitions {
		records := 0
		q.firstCopies(partition, func(entry, record int) {
			q.examined++
			if !paired && !q.Harness(record) {
				records++
				paired = records > 1
			}
			l := &ahead[q.Sends.Client.At(record)]
			seq := q.Sends.Seq.At(record)
			switch {
			case l.partition != partition+1 || seq > l.seq:
				*l = leader{partition + 1, entry, seq}
			case seq < l.seq && q.Outcome(record) == history.OK && q.Entries.Offset.At(l.entry) < q.Entries.Offset.At(entry):
				q.note(anomaly.WriteReorder, false, func() clue {
					return clue{
						summary: fmt.Sprintf("%s sent %s before %s, and %s holds them at offsets %d and %d",
							q.text(q.Sends.Client.At(record)), q.label(record), q.label(q.Entries.Record(l.entry)),
							q.place(partition), q.Entries.Offset.At(entry), q.Entries.Offset.At(l.entry)),
						time: q.Sends.Time.At(record), roles: []role{sighted(&q.Entries, entry), sighted(&q.Entries, l.entry)},
					}
				})
			}
		})
	}
	if !paired {
		q.blind = "order had no pair to compare: no partition has two records; use fewer partitions, or send more records"
	}
}

// appendOrder: a write that was acknowledged before another was invoked has the lower offset.
//
// This is linearizability of appends, checked directly for every one. Writes that overlap in time
// may stand in either order.
func (q *inquiry) appendOrder() {
	found := 0
	for partition := range q.Partitions {
		q.lateAppends(partition, func(late, early int) {
			found++
			q.note(anomaly.NotLinearizable, false, func() clue {
				record := q.Entries.Record(late)
				return clue{
					summary: fmt.Sprintf("%s was acknowledged before %s was sent, and %s holds them at offsets %d and %d",
						q.label(record), q.label(q.Entries.Record(early)), q.place(partition), q.Entries.Offset.At(late), q.Entries.Offset.At(early)),
					time: q.Sends.Time.At(record), roles: []role{sighted(&q.Entries, late), sighted(&q.Entries, early)}, page: appendPage(found),
				}
			})
		})
		q.firstCopies(partition, func(int, int) { q.examined++ })
	}
}

// lateAppends calls visit with each entry that stands after one which was sent after its acknowledgement.
func (t *trial) lateAppends(partition int, visit func(late, early int)) {
	newest, newestEntry := -1, -1 // records are numbered in the order of their sends
	t.firstCopies(partition, func(entry, record int) {
		if record > newest {
			newest = record
			newestEntry = entry
		} else if t.Placed(record) && t.Ends.Position.At(t.EndOf(record)) < t.Sends.Position.At(newest) &&
			t.Entries.Offset.At(newestEntry) < t.Entries.Offset.At(entry) {
			visit(entry, newestEntry)
		}
	})
}
