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
	for partition := range q.Partitions {
		q.firstCopies(partition, func(entry, record int) {
			q.examined++
			l, seq := &ahead[q.Sends.Client.At(record)], q.Sends.Seq.At(record)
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
}

// keyPlacement: a key stays in one partition, which is all that Kafka orders.
//
// The evidence is first copies of one key in two partitions of a topic. It is a warning: after a
// drain the order still holds.
func (q *inquiry) keyPlacement() {
	type home struct {
		entry, partition int
		split            bool
		topic            history.Name // plus one
	}
	// A key's first topic has a place in homes, and any other in abroad.
	homes, abroad := make([]home, q.Names), map[[2]history.Name]*home{}
	for record := range q.Sent {
		entry, key := q.Log.First(record), q.Sends.Key.At(record)
		if entry < 0 || key == 0 {
			continue
		}
		q.examined++
		partition := q.Entries.Partition.Int(entry)
		h, topic := &homes[key], q.Partitions[partition].Topic+1
		if id := [2]history.Name{topic, history.Name(key)}; h.topic != 0 && h.topic != topic {
			if abroad[id] == nil {
				abroad[id] = new(home)
			}
			h = abroad[id]
		}
		switch {
		case h.topic == 0:
			*h = home{entry: entry, partition: partition, topic: topic}
		case h.partition == partition:
			h.entry = entry
		case !h.split:
			h.split = true
			q.note(anomaly.KeySplit, false, func() clue {
				return clue{
					summary: fmt.Sprintf("key %s is in %s and in %s", q.text(key), q.place(h.partition), q.place(partition)),
					time:    q.Sends.Time.At(record), roles: []role{sighted(&q.Entries, h.entry), sighted(&q.Entries, entry)},
				}
			})
		}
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
			newest, newestEntry = record, entry
		} else if t.Placed(record) && t.Ends.Position.At(t.EndOf(record)) < t.Sends.Position.At(newest) &&
			t.Entries.Offset.At(newestEntry) < t.Entries.Offset.At(entry) {
			visit(entry, newestEntry)
		}
	})
}
