package observe

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// Follow reads the producers' topic as it is written, until ctx ends. The final read comes too late for what Kafka
// removes on purpose, and could not tell that from a loss.
func (o *Observer) Follow(ctx context.Context, running *sync.WaitGroup) {
	o.follows = true
	running.Go(func() {
		for ctx.Err() == nil {
			if err := o.followUntilRecreated(ctx); err != nil {
				wait.For(ctx, sampleEvery)
			}
		}
	})
}

func (o *Observer) followUntilRecreated(ctx context.Context) error {
	partitions, err := o.Partitions(ctx, o.env.Topic)
	if err != nil {
		return err
	}
	incarnation := o.incarnation(o.env.Topic)
	client, err := o.readFromStart(ctx, "live read", partitions)
	if err != nil {
		return err
	}
	defer client.Close()
	known := map[environment.TopicPartition]bool{}
	for _, tp := range partitions {
		known[tp] = true
		o.recordSeek(tp, 0)
	}
	for looked := time.Now(); ctx.Err() == nil; {
		bounded, cancel := context.WithTimeout(ctx, sampleEvery)
		fetches := client.PollFetches(bounded)
		cancel()
		if o.incarnation(o.env.Topic) != incarnation {
			return nil
		}
		fetches.EachPartition(func(fetched kgo.FetchTopicPartition) { o.takeLive(ctx, client, fetched) })
		if time.Since(looked) < time.Second {
			continue
		}
		looked = time.Now()
		partitions, _ = o.Partitions(ctx, o.env.Topic)
		for _, tp := range partitions {
			if !known[tp] {
				known[tp] = true
				o.recordSeek(tp, 0)
				client.AddConsumePartitions(fromOffsetZero([]environment.TopicPartition{tp}))
			}
		}
	}
	return nil
}

func (o *Observer) takeLive(ctx context.Context, client *kgo.Client, fetched kgo.FetchTopicPartition) {
	topic := o.env.History.Name(fetched.Topic)
	var reads []history.Event
	for _, r := range fetched.Records {
		if !r.Attrs.IsControl() {
			reads = append(reads, o.env.ReadEvent(history.LiveRead, topic, r))
		}
	}
	o.env.History.Record(reads...)

	tp := environment.TopicPartition{Topic: fetched.Topic, Partition: fetched.Partition}
	var next int64
	if truncated, found := errors.AsType[*kgo.ErrDataLoss](fetched.Err); found {
		next = truncated.ResetTo
	} else if !errors.Is(fetched.Err, kerr.OffsetOutOfRange) {
		return
	} else if starts, err := o.listStarts(ctx, tp); err == nil {
		next = starts[tp]
	} else {
		return // the next fetch brings the error again
	}
	o.recordSeek(tp, next)
	seek(client, tp, next)
}

func (o *Observer) recordSeek(tp environment.TopicPartition, offset int64) {
	h := o.env.History
	h.Record(history.Event{Type: history.LiveSeek, Topic: h.Name(tp.Topic), Partition: tp.Partition, Offset: offset})
}
