package environment

import (
	"context"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

// SentinelEntity plus a partition is the entity of the sentinel records in that partition.
const SentinelEntity = 1 << 30

// Entity is what a record belongs to.
type Entity struct {
	Key  []byte
	Name history.Name
}

// Entity returns one by its number.
func (e *Environment) Entity(number uint32) Entity {
	if number < SentinelEntity {
		return e.Entities[int(number)%len(e.Entities)]
	}
	name := fmt.Sprint(history.HarnessKeyPrefix, number-SentinelEntity)
	return Entity{Key: []byte(name), Name: e.History.Name(name)}
}

// Encode writes body into a record that has its key and room for its value, and returns the checksum.
func (e *Environment) Encode(body record.Record, into *kgo.Record) uint32 {
	if e.Application == nil {
		return body.Put(into.Key, into.Value)
	}
	e.Inputs.Add(body)
	into.Value = e.encodeInput(e.Application.Render(body.ID, e.Entity(body.Entity).Key, body.Seq, body.Value))
	into.Context = context.WithValue(context.Background(), entityKey{}, body.Entity)
	into.Headers = []kgo.RecordHeader{{Key: e.Application.Header(), Value: strconv.AppendUint(nil, body.ID, 10)}}
	return record.Sum(into.Key, into.Value)
}

// entityKey finds the entity of a record that has the application's form, whose value may not name it.
type entityKey struct{}

// EntityOf returns the entity of a record that was encoded in this process.
func (e *Environment) EntityOf(sent *kgo.Record) uint32 {
	if e.Application == nil {
		return record.Get(record.Body(sent)).Entity
	}
	return sent.Context.Value(entityKey{}).(uint32)
}

// RecordID returns the id that Encode gave a record, or 0.
func (e *Environment) RecordID(r *kgo.Record) uint64 {
	if e.FindID != nil {
		return e.FindID(r)
	}
	if e.Application == nil || len(r.Headers) == 0 {
		return record.Get(record.Body(r)).ID
	}
	id, _ := strconv.ParseUint(string(r.Headers[0].Value), 10, 64)
	return id
}

// Derive returns a new record that is made from another, and the event that sends it.
func (e *Environment) Derive(
	from record.Record, topic string, client history.Name, seq int64,
) (*kgo.Record, history.Event) {
	entity := e.Entity(from.Entity)
	derived := from
	derived.ID = e.IDs.Add(1)
	derived.Poisoned = false
	out := &kgo.Record{Topic: topic, Key: entity.Key, Value: make([]byte, e.RecordSize)}
	return out, history.Event{
		Type: history.Send, Client: client, Topic: e.History.Name(topic), Key: entity.Name,
		ID: derived.ID, Source: from.ID, Seq: seq, Value: int64(from.Value), Sum: e.Encode(derived, out),
	}
}

// SentEvent ends the send of a record. Any error is unknown: one that follows buffering may follow the append too.
func (e *Environment) SentEvent(sent *kgo.Record, err error) history.Event {
	event := history.Event{
		Type: history.Sent, ID: e.RecordID(sent), Outcome: history.OK, Partition: sent.Partition, Offset: sent.Offset,
	}
	if err != nil {
		event.Outcome = history.Unknown
		event.Partition = history.NoPartition
		event.Offset = history.NoOffset
		event.Text = e.History.Name(err.Error())
	}
	return event
}

// ReadEvent describes a record that was read, as a Poll or a Read.
func (e *Environment) ReadEvent(as history.Type, topic history.Name, read *kgo.Record) history.Event {
	return history.Event{
		Type: as, Topic: topic, Partition: read.Partition, Offset: read.Offset,
		ID: e.RecordID(read), Sum: record.Sum(read.Key, record.Body(read)),
	}
}

// RecordDrained records that a group will do nothing more below these offsets.
func (e *Environment) RecordDrained(group history.Name, ends Offsets) {
	for _, tp := range ends.Partitions() {
		e.History.Record(history.Event{
			Type: history.Drained, Group: group,
			Topic: e.History.Name(tp.Topic), Partition: tp.Partition, Offset: ends[tp],
		})
	}
}
