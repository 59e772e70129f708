package observe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

const resumeTimeout = time.Minute

// Nudge sends one more record to each of these partitions, and returns those that were acknowledged.
// A reader whose position cannot be asked for shows it by handling that record.
func (o *Observer) Nudge(ctx context.Context, places []consume.Place) (acked []*kgo.Record, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	client, err := o.Harness(ctx, "nudge", kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.AllowIdempotentProduceCancellation(),
		kgo.ProducerBatchCompression(kgo.NoCompression()))
	if err != nil {
		return nil, err
	}
	defer client.Close()
	var records []*kgo.Record
	for _, place := range places {
		// Each has a sender and a key of its own, so that it is in no order with any other.
		body := record.Record{ID: o.IDs.Add(1), Entity: environment.NudgeEntity + uint32(place.Partition), Value: 1, Seq: 1}
		body.Origin = body.ID
		entity := o.Entity(body.Entity)
		r := &kgo.Record{Topic: place.Topic, Partition: place.Partition, Key: entity.Key, Value: make([]byte, record.Size)}
		records = append(records, r)
		o.History.Record(history.Event{
			Type: history.Send, Client: o.History.Name(fmt.Sprint("sender of nudge ", body.ID)), Topic: o.History.Name(place.Topic),
			Key: entity.Name, ID: body.ID, Seq: 1, Value: 1, Sum: o.Put(body, r),
		})
	}
	for _, result := range client.ProduceSync(ctx, records...) {
		if o.History.Record(o.Ended(result.Record, result.Err, true)); result.Err == nil {
			acked = append(acked, result.Record)
		}
	}
	return acked, nil
}

// Resume gives a group that has no members yet the offsets of one that has run before. Without
// them, a reader that starts at the latest offset would miss what is sent while it starts.
func (o *Observer) Resume(ctx context.Context, group, topic string) (err error) {
	if wait.Until(ctx, resumeTimeout, func() bool {
		var places []consume.Place
		if places, err = o.Places(ctx); err != nil {
			return false
		}
		var offsets kadm.Offsets
		for _, place := range places {
			if place.Topic == topic {
				offsets.AddOffset(topic, place.Partition, 0, -1)
			}
		}
		bounded, cancel := context.WithTimeout(ctx, 5*askTimeout)
		defer cancel()
		err = kadm.NewClient(o.client).CommitAllOffsets(bounded, group, offsets)
		return err == nil
	}) {
		return nil
	}
	return fmt.Errorf("store the first offsets of %s: %w", group, errors.Join(err, ctx.Err()))
}
