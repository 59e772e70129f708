package facts

import (
	"github.com/ordeal-harness/ordeal/history"
)

// unsent is an observation of a record that had no Send yet.
type unsent struct {
	in    *Observations
	row   int
	id    uint64
	topic history.Name
}

// observe adds the columns that all observations have. It returns the partition, or -1 for an effect
// that has no place in a log.
func (r *reader) observe(in *Observations, e *history.Event) int {
	record := r.ids.Find(e.ID)
	partition := -1
	offset := history.NoOffset
	if e.Topic != 0 || e.Type != history.Process {
		partition = r.partition(e.Topic, e.Partition)
		offset = max(e.Offset, history.NoOffset)
	}
	switch {
	case record >= 0 && in == &r.Processes && (partition < 0 || r.Partitions[partition].Output):
		// Such an effect is not the record itself, so it has another topic and checksum.
	case record >= 0:
		r.compare(in, in.Len(), record, e.Sum, e.Topic)
	default:
		r.unsent = append(r.unsent, unsent{in, in.Len(), e.ID, e.Topic})
		in.late = append(in.late, 0)
		record = -len(in.late)
	}
	r.stamp(&in.Stamps)
	in.record.Add(record)
	in.Partition.Add(partition)
	in.Offset.Append(offset)
	return partition
}

// compare takes a checksum of zero for one that was not given.
func (r *reader) compare(in *Observations, row, record int, sum uint32, topic history.Name) {
	sent := r.Sends.Sum.At(record)
	wrongTopic := r.Sends.Topic.At(record) != int64(topic)
	if wrongTopic || sum != 0 && sent != 0 && sent != int64(sum) {
		r.Altered = append(r.Altered, Alteration{In: in, Row: row, WrongTopic: wrongTopic})
	}
}

// addUnsent gives a row to each record that was seen and never sent.
func (r *reader) addUnsent() {
	for _, s := range r.unsent {
		record := r.ids.Find(s.id)
		if record < 0 {
			record = r.addRecord(&history.Event{ID: s.id, Topic: s.topic}, -1)
		} else if record < r.Sent {
			r.Altered = append(r.Altered, Alteration{In: s.in, Row: s.row, Early: true})
		}
		s.in.late[-s.in.record.Int(s.row)-1] = int32(record)
	}
}
