package environment

import (
	"context"
	"fmt"
	"strconv"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

// NudgeEntity plus a partition is the entity of the harness's own records in that partition.
const NudgeEntity = 1 << 30

// Entity is what a record belongs to.
type Entity struct {
	Key  []byte
	Name history.Name
}

// Entity returns one by its number.
func (r *Environment) Entity(number uint32) Entity {
	if number < NudgeEntity {
		return r.Entities[int(number)%len(r.Entities)]
	}
	name := fmt.Sprint("ordeal-nudge-", number-NudgeEntity)
	return Entity{Key: []byte(name), Name: r.History.Name(name)}
}

// Put writes body into a record that has its key and room for its value, and returns the checksum.
func (r *Environment) Put(body record.Record, into *kgo.Record) uint32 {
	if r.Application == nil {
		return body.Put(into.Key, into.Value)
	}
	into.Value = r.Application.Render(body.ID, r.Entity(body.Entity).Key, body.Seq, body.Value)
	into.Context = context.WithValue(context.Background(), entityKey{}, body.Entity)
	into.Headers = []kgo.RecordHeader{{Key: r.Application.Header(), Value: strconv.AppendUint(nil, body.ID, 10)}}
	return record.Sum(into.Key, into.Value)
}

// entityKey finds the entity of a record that has the application's form, whose value may not name it.
type entityKey struct{}

// EntityOf returns the entity of a record that was made by Put in this process.
func (r *Environment) EntityOf(sent *kgo.Record) uint32 {
	if r.Application == nil {
		return record.Get(sent.Value).Entity
	}
	return sent.Context.Value(entityKey{}).(uint32)
}

// ID returns the id that Put gave a record, or 0.
func (r *Environment) ID(of *kgo.Record) uint64 {
	if r.Application == nil || len(of.Headers) == 0 {
		return record.Get(of.Value).ID
	}
	id, _ := strconv.ParseUint(string(of.Headers[0].Value), 10, 64)
	return id
}

// Ended ends the send of a record. Any error is unknown: one that follows buffering may follow the
// append too. confirmed is false with acks=0, where the client invents the offset.
func (r *Environment) Ended(sent *kgo.Record, err error, confirmed bool) history.Event {
	e := history.Event{Type: history.Sent, ID: r.ID(sent), Outcome: history.OK, Partition: sent.Partition, Offset: sent.Offset}
	if err != nil {
		e.Outcome, e.Partition, e.Text = history.Unknown, history.NoPartition, r.History.Name(err.Error())
	}
	if err != nil || !confirmed {
		e.Offset = history.NoOffset
	}
	return e
}

// Seen describes a record that was read, for a Poll or a Read.
func (r *Environment) Seen(as history.Type, topic history.Name, read *kgo.Record) history.Event {
	return history.Event{Type: as, Topic: topic, Partition: read.Partition, Offset: read.Offset, ID: r.ID(read), Sum: record.Sum(read.Key, read.Value)}
}

// Derive returns a new record that is made from another, and the event that sends it.
func (r *Environment) Derive(from record.Record, topic string, client history.Name, seq int64) (*kgo.Record, history.Event) {
	entity := r.Entity(from.Entity)
	derived := from
	derived.ID, derived.Poisoned = r.IDs.Add(1), false
	out := &kgo.Record{Topic: topic, Key: entity.Key, Value: make([]byte, r.RecordSize)}
	return out, history.Event{
		Type: history.Send, Client: client, Topic: r.History.Name(topic), Key: entity.Name, ID: derived.ID, Source: from.ID,
		Seq: seq, Value: int64(from.Value), Sum: r.Put(derived, out),
	}
}
