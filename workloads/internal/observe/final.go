package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// FinalRead is a Scan whose ends and records go into the history.
func (o *Observer) FinalRead(ctx context.Context, ends environment.Offsets, idleTimeout time.Duration) error {
	h := o.env.History
	mark := func(t history.Type, tp environment.TopicPartition) {
		h.Record(history.Event{Type: t, Topic: h.Name(tp.Topic), Partition: tp.Partition, Offset: ends[tp]})
	}
	for _, tp := range ends.Partitions() {
		mark(history.LogEnd, tp)
	}
	var reads []history.Event
	return o.Scan(ctx, ends, idleTimeout, func(b Batch) {
		topic := h.Name(b.Topic)
		reads = reads[:0]
		for _, r := range b.Records {
			reads = append(reads, o.env.ReadEvent(history.Read, topic, r))
		}
		h.Record(reads...)
		if b.Last {
			mark(history.ReadEnd, b.TopicPartition)
		}
	})
}

// Batch holds the next records of one partition. Every partition of a Scan has one Last batch, which may be empty.
type Batch struct {
	environment.TopicPartition
	Records []*kgo.Record
	Last    bool
}

// Scan reads every partition from its start to these ends, with a fresh client that sees committed records only. It
// gives up when nothing has come for idleTimeout.
func (o *Observer) Scan(
	ctx context.Context, ends environment.Offsets, idleTimeout time.Duration, visit func(Batch),
) error {
	unfinished := environment.Offsets{}
	for _, tp := range ends.Partitions() {
		if ends[tp] == 0 {
			visit(Batch{TopicPartition: tp, Last: true})
		} else {
			unfinished[tp] = ends[tp]
		}
	}
	client, err := o.readFromStart(ctx, unfinished.Partitions())
	if err != nil {
		return err
	}
	defer client.Close()

	deadline := time.Now().Add(idleTimeout)
	for len(unfinished) > 0 && err == nil {
		bounded, cancel := context.WithDeadline(ctx, deadline)
		fetches := client.PollFetches(bounded)
		cancel()
		if fetches.NumRecords() == 0 && !time.Now().Before(deadline) || ctx.Err() != nil {
			return fmt.Errorf("%d partitions gave nothing for %s", len(unfinished), idleTimeout)
		}
		fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
			if _, truncated := errors.AsType[*kgo.ErrDataLoss](fetched.Err); truncated {
				err = fetched.Err
			}
			tp := environment.TopicPartition{Topic: fetched.Topic, Partition: fetched.Partition}
			end, wanted := unfinished[tp]
			if !wanted || len(fetched.Records) == 0 {
				return
			}
			b := batchBelow(end, tp, fetched.Records)
			visit(b)
			deadline = time.Now().Add(idleTimeout)
			if b.Last {
				delete(unfinished, tp)
			}
		})
	}
	return err
}

func (o *Observer) readFromStart(ctx context.Context, partitions []environment.TopicPartition) (*kgo.Client, error) {
	from := map[string]map[int32]kgo.Offset{}
	for _, tp := range partitions {
		if from[tp.Topic] == nil {
			from[tp.Topic] = map[int32]kgo.Offset{}
		}
		from[tp.Topic][tp.Partition] = kgo.NewOffset().At(0)
	}
	return o.env.HarnessClient(ctx, "final read",
		kgo.ConsumePartitions(from),
		// A reset could skip records, which would then look lost.
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(),
		kgo.FetchMaxWait(50*time.Millisecond),
	)
}

// batchBelow leaves out transaction markers, and records from end on.
func batchBelow(end int64, tp environment.TopicPartition, fetched []*kgo.Record) Batch {
	unwanted := func(r *kgo.Record) bool { return r.Attrs.IsControl() || r.Offset >= end }
	return Batch{
		TopicPartition: tp,
		Records:        slices.DeleteFunc(slices.Clone(fetched), unwanted),
		Last:           fetched[len(fetched)-1].Offset+1 >= end,
	}
}
