// Package rig is what all clients of one workload share: the cluster's addresses, the history, the
// entities, and the means to crash or freeze a client from the inside.
package rig

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

// Patience bounds the wait of a fault for its moment.
const Patience = 20 * time.Second

// Rig is safe for concurrent use once its fields are set.
type Rig struct {
	Seeds []string
	// Direct dials a broker and not its proxy.
	Direct   func(ctx context.Context, network, addr string) (net.Conn, error)
	Topic    string
	Seed     int64
	Duration time.Duration
	History  *history.Writer
	Entities []Entity
	// RecordSize is the length of every value.
	RecordSize int
	// Fail ends the run with a failure of the harness itself.
	Fail func(error)

	// IDs, Txns and Ops hold the last number given out.
	IDs, Txns, Ops atomic.Uint64
	// Sent and Acked count the producers' records, and Processed the effects of all groups.
	Sent, Acked, Processed atomic.Int64
	began                  atomic.Pointer[time.Time]
}

// Entity is what a record belongs to.
type Entity struct {
	Key  []byte
	Name history.Name
}

// Begin starts the clock of the load.
func (r *Rig) Begin() { r.began.Store(new(time.Now())) }

// Elapsed is the time since Begin, or zero before it.
func (r *Rig) Elapsed() time.Duration {
	if began := r.began.Load(); began != nil {
		return time.Since(*began)
	}
	return 0
}

// Tuning holds the properties that producers and consumers have in common.
type Tuning struct{ RequestTimeout, RetryBackoff, MetadataMaxAge time.Duration }

// Options returns those that every client has.
func (r *Rig) Options(ctx context.Context, name string, t Tuning) []kgo.Opt {
	return []kgo.Opt{
		kgo.SeedBrokers(r.Seeds...), kgo.WithContext(ctx), kgo.ClientID(name), kgo.DisableClientMetrics(),
		// A proxy or a published port accepts and then closes while its broker is dead.
		kgo.AlwaysRetryEOF(),
		kgo.RequestTimeoutOverhead(t.RequestTimeout),
		kgo.RetryBackoffFn(func(int) time.Duration { return t.RetryBackoff }),
		kgo.MetadataMinAge(100 * time.Millisecond), kgo.MetadataMaxAge(t.MetadataMaxAge),
		kgo.UnknownTopicRetries(-1),
	}
}

// Harness opens a client of the harness's own, which no fault between clients and brokers reaches.
func (r *Rig) Harness(ctx context.Context, name string, more ...kgo.Opt) (*kgo.Client, error) {
	options := r.Options(ctx, name, Tuning{RequestTimeout: 3 * time.Second, RetryBackoff: 100 * time.Millisecond, MetadataMaxAge: time.Second})
	return kgo.NewClient(append(append(options, kgo.Dialer(r.Direct)), more...)...)
}

// Sent ends the send of a record. Any error is unknown: one that follows buffering may follow the
// append too. confirmed is false with acks=0, where the client invents the offset.
func Sent(h *history.Writer, r *kgo.Record, err error, confirmed bool) history.Event {
	e := history.Event{Type: history.Sent, ID: record.Get(r.Value).ID, Outcome: history.OK, Partition: r.Partition, Offset: r.Offset}
	if err != nil {
		e.Outcome, e.Partition, e.Text = history.Unknown, history.NoPartition, h.Name(err.Error())
	}
	if err != nil || !confirmed {
		e.Offset = history.NoOffset
	}
	return e
}

// Seen describes a record that was read, for a Poll or a Read.
func Seen(as history.Type, topic history.Name, r *kgo.Record) history.Event {
	return history.Event{
		Type: as, Topic: topic, Partition: r.Partition, Offset: r.Offset,
		ID: record.Get(r.Value).ID, Sum: record.Sum(r.Key, r.Value),
	}
}

// Derive returns a new record that is made from another, and the event that sends it.
func (r *Rig) Derive(from record.Record, topic string, client history.Name, seq int64) (*kgo.Record, history.Event) {
	entity := r.Entities[int(from.Entity)%len(r.Entities)]
	derived := from
	derived.ID, derived.Poisoned = r.IDs.Add(1), false
	out := &kgo.Record{Topic: topic, Key: entity.Key, Value: make([]byte, r.RecordSize)}
	return out, history.Event{
		Type: history.Send, Client: client, Topic: r.History.Name(topic), Key: entity.Name, ID: derived.ID, Source: from.ID,
		Seq: seq, Value: int64(from.Value), Sum: derived.Put(out.Key, out.Value),
	}
}
