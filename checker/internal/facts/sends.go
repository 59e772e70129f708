package facts

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/history"
)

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
	if index := r.txn(e.Txn); index > 0 {
		txn := &r.Txns[index]
		if txn.sender != 0 && txn.sender != e.Client+1 {
			return fmt.Errorf("two clients send in transaction %d; "+
				"each transaction needs a number of its own in the whole history", e.Txn)
		}
		txn.sender = e.Client + 1
	}
	r.addRecord(e, source)
	r.Sent++
	return nil
}

func (r *reader) addRecord(e *history.Event, source int) int {
	s := &r.Sends
	record := r.ids.Add(e.ID)
	r.stamp(&s.Stamps)
	s.Client.Add(int(e.Client))
	s.Topic.Add(int(e.Topic))
	s.Key.Add(int(e.Key))
	s.Seq.Append(e.Seq)
	s.Sum.Append(int64(e.Sum))
	s.Value.Append(e.Value)
	s.Txn.Add(r.txn(e.Txn))
	if source < 0 {
		s.source.Add(0)
		s.root.Add(0)
	} else {
		s.source.Add(record - source)
		s.root.Add(record - r.Root(source))
	}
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
	r.stamp(&r.Ends.Stamps)
	r.Ends.Record.Add(record)
	r.Ends.Outcome.Add(int(e.Outcome))
	r.Ends.Partition.Add(partition)
	r.Ends.Offset.Append(offset)
	*r.ends.At(record) = int32(r.Ends.Outcome.Len())
	if e.Outcome != history.OK && e.Text != 0 {
		r.SendErrors[e.Text]++
	}
	return nil
}
