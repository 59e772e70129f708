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
// The evidence is a record with no send, or with another checksum or topic than its send's. A
// record whose send got no answer may well be read.
func (q *inquiry) authenticity() {
	q.examined = int64(q.Polls.Len() + q.Log.Read)
	noted := column.NewBits(q.Records())
	note := func(in *facts.Sightings, row int, fault string) {
		if record := in.Record(row); noted.Add(record) {
			q.note(anomaly.Phantom, false, func() clue {
				return clue{
					summary: fmt.Sprintf("%s was read at %s, and %s", q.label(record), q.where(in, row), fault),
					time:    in.Time.At(row), roles: []role{sighted(in, row)},
				}
			})
		}
	}
	for _, a := range q.Altered {
		if a.WrongTopic {
			note(a.In, a.Row, "was sent to another topic")
		} else {
			note(a.In, a.Row, "its checksum is not the one that was sent")
		}
	}
	for _, in := range []*facts.Sightings{&q.Polls, &q.Processes, &q.Entries} {
		for row := 0; q.Records() > q.Sent && row < in.Len(); row++ {
			if in.Record(row) >= q.Sent {
				note(in, row, "was never sent")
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
// The evidence is two records at one offset, among the log, the polls and the acknowledgements.
// The offset of a send with acks=0 is invented, and that of an unknown one is not relied on.
func (q *inquiry) offsets() {
	// Nearly every sighting agrees with its record's first copy. Only the others are kept.
	var odd []occupant
	see := func(record, partition int, offset int64, in *facts.Sightings, row int) {
		first := q.Log.First(record)
		if offset >= 0 && (first < 0 || q.Entries.Offset.At(first) != offset || q.Entries.Partition.Int(first) != partition) {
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

// contest notes a conflict if those at one offset, with the log's own, are not all one record.
func (q *inquiry) contest(at []occupant) {
	partition, offset, holder := at[0].partition, at[0].offset, at[0].role
	rows := q.Log.Of(partition)
	if i := q.Search(partition, offset); i < len(rows) && q.Entries.Offset.At(int(rows[i])) == offset {
		holder = sighted(&q.Entries, int(rows[i]))
	}
	rival := slices.IndexFunc(at, func(o occupant) bool { return o.record != holder.record })
	if rival < 0 {
		return
	}
	q.note(anomaly.OffsetConflict, q.lossy()[partition], func() clue {
		return clue{
			summary: fmt.Sprintf("offset %d of %s held both %s and %s", offset, q.place(partition), q.label(at[rival].record), q.label(holder.record)),
			time:    q.Sends.Time.At(at[rival].record), roles: []role{at[rival].role, holder},
		}
	})
}
