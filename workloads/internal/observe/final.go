package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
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
	began := h.Now()
	return o.Scan(ctx, ends, idleTimeout, func(b Batch) {
		topic := h.Name(b.Topic)
		if b.Start > 0 {
			o.recordStart(b.TopicPartition, b.Start, began)
		}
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
	// Start, unless it is zero, is where the read goes on, since the log no longer has what lay below.
	Start int64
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
	client, err := o.readFromStart(ctx, "final read", unfinished.Partitions())
	if err != nil {
		return err
	}
	defer client.Close()

	next := environment.Offsets{}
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
			b := Batch{TopicPartition: tp}
			switch {
			case !wanted:
				return
			case len(fetched.Records) > 0:
				b = batchBelow(end, tp, fetched.Records)
				next[tp] = fetched.Records[len(fetched.Records)-1].Offset + 1
			case errors.Is(fetched.Err, kerr.OffsetOutOfRange):
				starts, _ := o.listStarts(ctx, tp) // without it, the next fetch brings the error again
				if starts[tp] <= next[tp] {
					return
				}
				next[tp] = starts[tp]
				b.Start, b.Last = starts[tp], starts[tp] >= end
				seek(client, tp, b.Start)
			default:
				return
			}
			visit(b)
			deadline = time.Now().Add(idleTimeout)
			if b.Last {
				delete(unfinished, tp)
			}
		})
	}
	return err
}

func seek(client *kgo.Client, tp environment.TopicPartition, offset int64) {
	client.SetOffsets(map[string]map[int32]kgo.EpochOffset{tp.Topic: {tp.Partition: {Epoch: -1, Offset: offset}}})
}

func fromOffsetZero(partitions []environment.TopicPartition) map[string]map[int32]kgo.Offset {
	from := map[string]map[int32]kgo.Offset{}
	for _, tp := range partitions {
		if from[tp.Topic] == nil {
			from[tp.Topic] = map[int32]kgo.Offset{}
		}
		from[tp.Topic][tp.Partition] = kgo.NewOffset().At(0)
	}
	return from
}

func (o *Observer) readFromStart(
	ctx context.Context, name string, partitions []environment.TopicPartition,
) (*kgo.Client, error) {
	return o.env.HarnessClient(ctx, name,
		kgo.ConsumePartitions(fromOffsetZero(partitions)),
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
