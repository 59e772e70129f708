package facts

import (
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// unsent is an observation of a record that had no Send yet.
type unsent struct {
	in    *Observations
	row   int
	id    uint64
	topic history.Name
}

func (r *reader) process(e *history.Event) {
	p := &r.Processes
	p.Txn.Set(p.Len(), int64(r.txn(e.Txn)))
	p.Client.Set(p.Len(), int64(e.Client))
	p.Group.Set(p.Len(), int64(e.Group))
	r.observe(p, e)
}

// observe sets the columns that all observations have, and ends the row.
// It returns the partition, or -1 for an effect that has no place in a log.
func (r *reader) observe(in *Observations, e *history.Event) int {
	record := r.ids.Find(e.ID)
	partition := -1
	offset := history.NoOffset
	if e.Topic != 0 || e.Type != history.Process {
		partition = r.partition(e.Topic, e.Partition)
		offset = max(e.Offset, history.NoOffset)
	} else {
		r.outsideLog = true
	}
	switch {
	case record >= 0 && in == &r.Processes && (partition < 0 || r.Partitions[partition].Output):
		// Such an effect is not the record itself, so it has another topic and checksum.
	case record >= 0:
		// A checksum of zero is one that was not given.
		altered := e.Sum != 0 && *r.sums.At(record) != 0 && *r.sums.At(record) != e.Sum
		wrongTopic := r.Sends.Topic.At(record) != int64(e.Topic)
		if altered || wrongTopic {
			r.Altered = append(r.Altered, Alteration{In: in, Row: in.Len(), WrongTopic: wrongTopic})
		}
	default:
		r.unsent = append(r.unsent, unsent{in, in.Len(), e.ID, e.Topic})
	}
	row := in.Len()
	in.Position.Set(row, r.position)
	in.Time.Set(row, r.now)
	in.record.Set(row, int64(record))
	in.Partition.Set(row, int64(partition))
	in.Offset.Set(row, offset)
	in.rows.EndRow()
	return partition
}

// addUnsent gives a row to each record that was seen and never sent, and fills in the observations
// that came without a Send.
func (r *reader) addUnsent() {
	r.OutOfTurn = len(r.unsent) > 0
	missing := map[*Observations][]int{}
	for _, s := range r.unsent {
		record := r.ids.Find(s.id)
		if record < 0 {
			record = r.addRecord(&history.Event{ID: s.id, Topic: s.topic}, -1, 0)
		} else if record < r.Sent {
			r.Altered = append(r.Altered, Alteration{In: s.in, Row: s.row, Early: true})
		}
		missing[s.in] = append(missing[s.in], record)
	}
	for in, records := range missing {
		var filled column.Packed
		for row := range in.Len() {
			record := in.Record(row)
			if record < 0 {
				record = records[0]
				records = records[1:]
			}
			filled.Append(int64(record))
		}
		in.record = filled
	}
}
