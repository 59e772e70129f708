package facts

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/history"
)

// Failure is a send that ended with an error. End is its row of Ends.
type Failure struct {
	End   int32
	Error history.Name
}

func (r *reader) send(e *history.Event) error {
	if e.ID == 0 || r.ids.Find(e.ID) >= 0 {
		return fmt.Errorf("a send has the id %d; each needs an id of its own, above 0", e.ID)
	}
	source := -1
	if e.Source != 0 {
		source = r.ids.Find(e.Source)
		if source < 0 {
			return fmt.Errorf("record %d derives from record %d, which no earlier send has", e.ID, e.Source)
		}
	}
	index := r.txn(e.Txn)
	if index > 0 {
		txn := &r.Txns[index]
		if txn.sender != 0 && txn.sender != e.Client+1 {
			return fmt.Errorf("two clients send in transaction %d; "+
				"each transaction needs a number of its own in the whole history", e.Txn)
		}
		txn.sender = e.Client + 1
	}
	record := r.addRecord(e, source, index)
	if e.Text != 0 && !r.Imported() && r.Text(e.Text) == history.Tombstone {
		r.tombstones = append(r.tombstones, int32(record))
	}
	r.Sent++
	return nil
}

func (r *reader) addRecord(e *history.Event, source, txn int) int {
	s := &r.Sends
	record := r.ids.Add(e.ID)
	s.Position.Set(record, r.position)
	s.Time.Set(record, r.now)
	s.Client.Set(record, int64(e.Client))
	s.Topic.Set(record, int64(e.Topic))
	s.Key.Set(record, int64(e.Key))
	s.Seq.Set(record, e.Seq)
	s.Value.Set(record, e.Value)
	s.Txn.Set(record, int64(txn))
	s.source.Set(record, 0)
	if source >= 0 {
		s.source.Set(record, int64(record-source))
		r.derived = true
	}
	s.rows.EndRow()
	r.sums.Append(e.Sum)
	r.ends.Append(0)
	return record
}

func (r *reader) sent(e *history.Event) error {
	record := r.ids.Find(e.ID)
	switch {
	case record < 0:
		return fmt.Errorf("the send of record %d ends, and no earlier event began it", e.ID)
	case r.EndOf(record) >= 0:
		return fmt.Errorf("the send of record %d ends for the second time", e.ID)
	case e.Outcome == 0:
		return fmt.Errorf("the send of record %d ends with no outcome", e.ID)
	}
	partition := -1
	offset := history.NoOffset
	if e.Partition >= 0 {
		partition = r.partition(history.Name(r.Sends.Topic.At(record)), e.Partition)
		offset = max(e.Offset, history.NoOffset)
	}
	ends := &r.Ends
	row := ends.rows.Len()
	*r.ends.At(record) = int32(row + 1)
	ends.Position.Set(row, r.position)
	ends.Time.Set(row, r.now)
	ends.Record.Set(row, int64(record))
	ends.Outcome.Set(row, int64(e.Outcome))
	ends.Partition.Set(row, int64(partition))
	ends.Offset.Set(row, offset)
	ends.rows.EndRow()
	if e.Outcome != history.OK && e.Text != 0 {
		r.Failures = append(r.Failures, Failure{End: int32(row), Error: e.Text})
	}
	return nil
}
