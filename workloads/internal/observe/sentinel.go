package observe

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

const sentinelTimeout = 20 * time.Second

// Sentinel is a record that the harness has appended to a partition. A consumer whose position cannot be asked for
// shows it by handling that record.
type Sentinel struct {
	ID     uint64
	Offset int64
}

// Sentinels returns the last acknowledged one of each partition that has any.
func (o *Observer) Sentinels() map[environment.TopicPartition]Sentinel {
	o.mu.Lock()
	defer o.mu.Unlock()
	return maps.Clone(o.sentinels)
}

// SendSentinels sends one to each of these partitions. A send that fails is in the history, and is no error.
func (o *Observer) SendSentinels(ctx context.Context, partitions []environment.TopicPartition) error {
	ctx, cancel := context.WithTimeout(ctx, sentinelTimeout)
	defer cancel()
	client, err := o.env.HarnessClient(ctx, "sentinel",
		kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.AllowIdempotentProduceCancellation(),
		kgo.ProducerBatchCompression(kgo.NoCompression()),
	)
	if err != nil {
		return err
	}
	defer client.Close()

	amount := o.nextAmount()
	var records []*kgo.Record
	for _, tp := range partitions {
		records = append(records, o.invokeSentinel(tp, amount))
	}
	results := client.ProduceSync(ctx, records...)

	o.mu.Lock()
	defer o.mu.Unlock()
	for _, result := range results {
		r := result.Record
		sent := o.env.SentEvent(r, result.Err)
		o.env.History.Record(sent)
		if result.Err == nil {
			tp := environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}
			o.sentinels[tp] = Sentinel{ID: sent.ID, Offset: r.Offset}
		}
	}
	return nil
}

// nextAmount differs from round to round for an application, so that some sentinels pass a filter on amounts.
func (o *Observer) nextAmount() int8 {
	if o.env.Application == nil {
		return 1
	}
	amounts := [...]int8{1, 100, -100}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.rounds++
	return amounts[(o.rounds-1)%len(amounts)]
}

// invokeSentinel makes a record and records its Send. It has a sender of its own, and its partition's own key, so that
// it is in no order with any other.
func (o *Observer) invokeSentinel(tp environment.TopicPartition, amount int8) *kgo.Record {
	h := o.env.History
	id := o.env.IDs.Add(1)
	number := environment.SentinelEntity + uint32(tp.Partition)
	entity := o.env.Entity(number)
	body := record.Record{ID: id, Origin: id, Entity: number, Value: amount, Seq: 1}
	r := &kgo.Record{Topic: tp.Topic, Partition: tp.Partition, Key: entity.Key, Value: make([]byte, record.Size)}
	h.Record(history.Event{
		Type: history.Send, Client: h.Name(fmt.Sprint("sender of sentinel ", id)), Topic: h.Name(tp.Topic),
		Key: entity.Name, ID: id, Seq: 1, Value: int64(amount), Sum: o.env.Encode(body, r),
	})
	return r
}
