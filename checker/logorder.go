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
func (c *check) writeOrder() {
	type leader struct {
		partition, entry int
		seq              int64
	}
	// Each client's highest record so far. partition is counted from 1, so the zero value is none.
	ahead := make([]leader, c.Names)
	paired := false
	for partition := range c.Partitions {
		records := 0
		c.firstCopies(partition, func(entry, record int) {
			c.examined++
			if !paired && !c.Harness(record) {
				records++
				paired = records > 1
			}
			l := &ahead[c.Sends.Client.At(record)]
			seq := c.Sends.Seq.At(record)
			switch {
			case l.partition != partition+1 || seq > l.seq:
				*l = leader{partition + 1, entry, seq}
			case seq < l.seq && c.Outcome(record) == history.OK &&
				c.Entries.Offset.At(l.entry) < c.Entries.Offset.At(entry):
				c.addAnomaly(anomaly.WriteReorder, false, func() evidence {
					return evidence{
						summary: fmt.Sprintf("%s sent %s before %s, and %s holds them at offsets %d and %d",
							c.text(c.Sends.Client.At(record)), c.label(record), c.label(c.Entries.Record(l.entry)),
							c.place(partition), c.Entries.Offset.At(entry), c.Entries.Offset.At(l.entry)),
						time:    c.Sends.Time.At(record),
						records: []recordRef{observedAt(&c.Entries, entry), observedAt(&c.Entries, l.entry)},
					}
				})
			}
		})
	}
	if !paired {
		c.vacuous = "order had no pair to compare: no partition has two records; " +
			"use fewer partitions, or send more records"
	}
}

// appendOrder: a write that was acknowledged before another was invoked has the lower offset.
//
// This is linearizability of appends, checked directly for every one. Writes that overlap in time
// may stand in either order.
func (c *check) appendOrder() {
	all := c.lateAppends()
	c.examined = all.examined
	for i, l := range all.found {
		c.addAnomaly(anomaly.NotLinearizable, false, func() evidence {
			late := int(l.late)
			early := int(l.early)
			record := c.Entries.Record(late)
			return evidence{
				summary: fmt.Sprintf("%s was acknowledged before %s was sent, and %s holds them at offsets %d and %d",
					c.label(record), c.label(c.Entries.Record(early)), c.place(c.Entries.Partition.Int(late)),
					c.Entries.Offset.At(late), c.Entries.Offset.At(early)),
				time:    c.Sends.Time.At(record),
				records: []recordRef{observedAt(&c.Entries, late), observedAt(&c.Entries, early)},
				page:    appendPage(i + 1),
			}
		})
	}
}

// lateAppend is an entry that stands after an early one, which was sent after its acknowledgement.
type lateAppend struct{ late, early int32 }

// lateAppends are those of all partitions, in order. examined counts the first copies.
type lateAppends struct {
	found    []lateAppend
	examined int64
}

func (a *analysis) findLateAppends() (all lateAppends) {
	for partition := range a.Partitions {
		newest, newestEntry := -1, -1 // records are numbered in the order of their sends
		a.firstCopies(partition, func(entry, record int) {
			all.examined++
			if record > newest {
				newest = record
				newestEntry = entry
			} else if a.HasOffset(record) && a.Ends.Position.At(a.EndOf(record)) < a.Sends.Position.At(newest) &&
				a.Entries.Offset.At(newestEntry) < a.Entries.Offset.At(entry) {
				all.found = append(all.found, lateAppend{int32(entry), int32(newestEntry)})
			}
		})
	}
	return all
}
