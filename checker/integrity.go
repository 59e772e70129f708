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
func (q *inquiry) authenticity() {
	q.examined = int64(q.Polls.Len() + q.Log.Read)
	noted := column.NewBits(q.Records())
	note := func(kind anomaly.Kind, in *facts.Sightings, row int, fault string) {
		if record := in.Record(row); noted.Add(record) {
			q.note(kind, false, func() clue {
				return clue{
					summary: fmt.Sprintf("%s was read at %s, and %s", q.label(record), q.where(in, row), fault),
					time:    in.Time.At(row), roles: []role{sighted(in, row)},
				}
			})
		}
	}
	for _, a := range q.Altered {
		switch {
		case a.WrongTopic:
			note(anomaly.Phantom, a.In, a.Row, "was sent to another topic")
		case !a.Early:
			note(anomaly.Phantom, a.In, a.Row, "its checksum is not the one that was sent")
		case q.Imported(): // all that is wrong with it is its place in another tool's order of events
			note(anomaly.NotLinearizable, a.In, a.Row, "had not been sent yet")
		default:
			note(anomaly.Phantom, a.In, a.Row, "had not been sent yet")
		}
	}
	for _, in := range []*facts.Sightings{&q.Polls, &q.Processes, &q.Entries} {
		for row := 0; q.Records() > q.Sent && row < in.Len(); row++ {
			if in.Record(row) >= q.Sent {
				note(anomaly.Phantom, in, row, "was never sent")
			}
		}
	}
}

// occupant is a record that something put at an offset.
type occupant struct {
	partition int
	offset    int64
	role
}

// offsets: an offset holds one record, for good.
//
// The evidence is two records at one offset, among the log and what clients saw, or a record that
// a complete final read has elsewhere and not where it was seen.
// The offset of a send with acks=0 is invented, and that of an unknown one is not relied on.
func (q *inquiry) offsets() {
	// Nearly every sighting agrees with its record's first copy. Only the others are kept.
	var odd []occupant
	see := func(record, partition int, offset int64, in *facts.Sightings, row int) {
		first := q.Log.First(record)
		if offset >= 0 && !q.Partitions[partition].Output && (first < 0 || q.Entries.Offset.At(first) != offset || q.Entries.Partition.Int(first) != partition) {
			odd = append(odd, occupant{partition, offset, role{record, in, row}})
		}
	}
	for record := range q.Sent {
		if end := q.EndOf(record); q.Placed(record) {
			q.examined++
			see(record, q.Ends.Partition.Int(end), q.Ends.Offset.At(end), nil, 0)
		}
	}
	q.examined += int64(q.Polls.Len())
	for row := 0; row < q.Polls.Len() && !q.Log.OfPolls; row++ {
		see(q.Polls.Record(row), q.Polls.Partition.Int(row), q.Polls.Offset.At(row), &q.Polls, row)
	}
	for row := range q.Processes.Len() {
		see(q.Processes.Record(row), q.Processes.Partition.Int(row), q.Processes.Offset.At(row), &q.Processes, row)
	}
	for partition := range q.Partitions {
		last := int64(-1)
		for _, row := range q.Log.Of(partition) {
			q.examined++
			offset := q.Entries.Offset.At(int(row))
			if offset == last && offset >= 0 {
				odd = append(odd, occupant{partition, offset, sighted(&q.Entries, int(row))})
			}
			last = offset
		}
	}
	byPlace := func(a, b occupant) int {
		return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(a.offset, b.offset))
	}
	slices.SortStableFunc(odd, byPlace)
	for len(odd) > 0 {
		size := 1
		for size < len(odd) && byPlace(odd[0], odd[size]) == 0 {
			size++
		}
		q.contest(odd[:size])
		odd = odd[size:]
	}
}

// contest notes a conflict if those at one offset, with the log's own, are not all one record,
// or if the record has left the offset for another.
func (q *inquiry) contest(at []occupant) {
	partition := at[0].partition
	offset := at[0].offset
	holder := at[0].role
	rows := q.Log.Of(partition)
	i := q.Search(partition, offset)
	logged := i < len(rows) && q.Entries.Offset.At(int(rows[i])) == offset
	if logged {
		holder = sighted(&q.Entries, int(rows[i]))
	}
	rival := slices.IndexFunc(at, func(o occupant) bool { return o.record != holder.record })
	moved := rival < 0 && !logged && q.Log.Holds(holder.record) && q.Log.Complete(q.Partitions[partition].Topic)
	if rival < 0 && !moved {
		return
	}
	q.note(anomaly.OffsetConflict, q.lossy()[partition], func() clue {
		c := clue{time: q.Sends.Time.At(holder.record)}
		place := fmt.Sprintf("offset %d of %s", offset, q.place(partition))
		if entry := q.Log.First(holder.record); moved {
			c.summary = fmt.Sprintf("%s held %s, which the final read has not there but at %s", place, q.label(holder.record), q.where(&q.Entries, entry))
			c.roles = []role{holder, sighted(&q.Entries, entry)}
			return c
		}
		c.summary = fmt.Sprintf("%s held both %s and %s", place, q.label(at[rival].record), q.label(holder.record))
		c.time = q.Sends.Time.At(at[rival].record)
		c.roles = []role{at[rival].role, holder}
		return c
	})
}
