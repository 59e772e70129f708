package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
)

// authenticity: what is read is what was sent.
//
// The evidence is a record with no earlier send, or with another checksum or topic than its send's. A
// record whose send got no answer may well be read.
func (c *check) authenticity() {
	c.examined = int64(c.Polls.Len() + c.Log.Read)
	noted := column.NewBits(c.Records())
	note := func(kind anomaly.Kind, in *facts.Observations, row int, detail string) {
		if record := in.Record(row); noted.Add(record) {
			c.addAnomaly(kind, false, func() evidence {
				return evidence{
					summary: fmt.Sprintf("%s was read at %s, and %s", c.label(record), c.where(in, row), detail),
					time:    in.Time.At(row),
					records: []recordRef{observedAt(in, row)},
				}
			})
		}
	}
	for _, a := range c.Altered {
		switch {
		case a.WrongTopic:
			note(anomaly.Phantom, a.In, a.Row, "was sent to another topic")
		case !a.Early:
			note(anomaly.Phantom, a.In, a.Row, "its checksum is not the one that was sent")
		case c.Imported(): // all that is wrong with it is its place in another tool's order of events
			note(anomaly.NotLinearizable, a.In, a.Row, "had not been sent yet")
		default:
			note(anomaly.Phantom, a.In, a.Row, "had not been sent yet")
		}
	}
	for _, in := range []*facts.Observations{&c.Polls, &c.Processes, &c.Entries, c.Live()} {
		for row := 0; c.Records() > c.Sent && row < in.Len(); row++ {
			if in.Record(row) >= c.Sent {
				note(anomaly.Phantom, in, row, "was never sent")
			}
		}
	}
}

// offsetHolder is a record that something put at an offset.
type offsetHolder struct {
	partition int
	offset    int64
	recordRef
}

// offsets: an offset holds one record, for good.
//
// The evidence is two records at one offset, among the log and what clients saw, or a record that
// a complete final read has elsewhere and not where it was seen.
// The offset of a send with acks=0 is invented, and that of an unknown one is not relied on.
func (c *check) offsets() {
	// Nearly every observation agrees with its record's first copy. Only the others are kept.
	mismatched := c.mismatchedAcks()
	c.examined += int64(c.Polls.Len() + c.Entries.Len())
	if !c.Log.OfPolls {
		mismatched = append(mismatched, c.mismatchedIn(&c.Polls)...)
	}
	mismatched = append(mismatched, c.mismatchedIn(&c.Processes)...)
	for _, partition := range c.Log.Crowded {
		last := int64(-1)
		for _, row := range c.Log.Of(partition) {
			offset := c.Entries.Offset.At(int(row))
			if offset == last && offset >= 0 {
				mismatched = append(mismatched, offsetHolder{partition, offset, observedAt(&c.Entries, int(row))})
			}
			last = offset
		}
	}
	byPlace := func(a, b offsetHolder) int {
		return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(a.offset, b.offset))
	}
	slices.SortStableFunc(mismatched, byPlace)
	for len(mismatched) > 0 {
		size := 1
		for size < len(mismatched) && byPlace(mismatched[0], mismatched[size]) == 0 {
			size++
		}
		c.checkOffset(mismatched[:size])
		mismatched = mismatched[size:]
	}
}

// mismatchedAcks returns the acknowledgements that do not agree with their record's first copy.
func (c *check) mismatchedAcks() (mismatched []offsetHolder) {
	ends := &c.Ends
	entries := &c.Entries
	for end := range ends.Record.Len() {
		record := ends.Record.Int(end)
		if !c.HasOffset(record) {
			continue
		}
		c.examined++
		first := c.Log.First(record)
		partition := ends.Partition.Int(end)
		offset := ends.Offset.At(end)
		agrees := first >= 0 && entries.Offset.At(first) == offset && entries.Partition.Int(first) == partition
		if !agrees && !c.Partitions[partition].Output {
			mismatched = append(mismatched, offsetHolder{partition, offset, recordOnly(record)})
		}
	}
	slices.SortFunc(mismatched, func(a, b offsetHolder) int { return cmp.Compare(a.record, b.record) })
	return mismatched
}

// mismatchedIn returns the observations that do not agree with their record's first copy.
func (c *check) mismatchedIn(in *facts.Observations) (mismatched []offsetHolder) {
	entries := &c.Entries
	for row := range in.Len() {
		first := c.Log.First(in.Record(row))
		partition := in.Partition.Int(row)
		offset := in.Offset.At(row)
		agrees := first >= 0 && entries.Offset.At(first) == offset && entries.Partition.Int(first) == partition
		if !agrees && offset >= 0 && !c.Partitions[partition].Output {
			mismatched = append(mismatched, offsetHolder{partition, offset, observedAt(in, row)})
		}
	}
	return mismatched
}

// checkOffset notes a conflict if those at one offset, with the log's own, are not all one record,
// or if the record has left the offset for another.
func (c *check) checkOffset(at []offsetHolder) {
	partition := at[0].partition
	offset := at[0].offset
	holder := at[0].recordRef
	rows := c.Log.Of(partition)
	i := c.Search(partition, offset)
	logged := i < len(rows) && c.Entries.Offset.At(int(rows[i])) == offset
	if logged {
		holder = observedAt(&c.Entries, int(rows[i]))
	}
	other := slices.IndexFunc(at, func(o offsetHolder) bool { return o.record != holder.record })
	moved := other < 0 && !logged && c.Log.Holds(holder.record) && c.Log.Complete(c.Partitions[partition].Topic)
	if other < 0 && !moved {
		return
	}
	c.addAnomaly(anomaly.OffsetConflict, c.lossy()[partition], func() evidence {
		ev := evidence{time: c.Sends.Time.At(holder.record)}
		place := fmt.Sprintf("offset %d of %s", offset, c.place(partition))
		if moved {
			entry := c.Log.First(holder.record)
			ev.summary = fmt.Sprintf("%s held %s, which the final read has not there but at %s",
				place, c.label(holder.record), c.where(&c.Entries, entry))
			ev.records = []recordRef{holder, observedAt(&c.Entries, entry)}
			return ev
		}
		ev.summary = fmt.Sprintf("%s held both %s and %s", place, c.label(at[other].record), c.label(holder.record))
		ev.time = c.Sends.Time.At(at[other].record)
		ev.records = []recordRef{at[other].recordRef, holder}
		return ev
	})
}
