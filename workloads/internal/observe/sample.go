package observe

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const sampleEvery = 250 * time.Millisecond

// Sample records the logs' high watermarks, their starts where those move, and the offsets that groups lose, until ctx
// ends. groups says of each whether to record the offsets that it has. It leaves out whatever a broker does not answer.
func (o *Observer) Sample(ctx context.Context, groups map[string]bool) {
	for wait.For(ctx, sampleEvery) {
		partitions, _ := o.Partitions(ctx, o.topics...)
		o.sampleEnds(ctx, partitions)
		o.sampleStarts(ctx, partitions)
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			o.sampleGroup(ctx, group, groups[group])
		}
	}
}

func (o *Observer) sampleEnds(ctx context.Context, partitions []environment.TopicPartition) {
	h := o.env.History
	began := h.Now()
	ends, _ := o.listEnds(ctx, partitions, asConsumer, readUncommitted)
	for _, tp := range ends.Partitions() {
		h.Record(history.Event{
			Type: history.EndOffset, Client: h.Name("observer"), Began: began,
			Topic: h.Name(tp.Topic), Partition: tp.Partition, Offset: ends[tp],
		})
	}
}

func (o *Observer) sampleStarts(ctx context.Context, partitions []environment.TopicPartition) {
	began := o.env.History.Now()
	starts, _ := o.listStarts(ctx, partitions...)
	for _, tp := range starts.Partitions() {
		if starts[tp] > 0 || o.follows && tp.Topic == o.env.Topic {
			o.recordStart(tp, starts[tp], began)
		}
	}
}

func (o *Observer) recordStart(tp environment.TopicPartition, start int64, began time.Duration) {
	h := o.env.History
	h.Record(history.Event{
		Type: history.LogStart, Topic: h.Name(tp.Topic), Partition: tp.Partition, Offset: start, Began: began,
	})
}

// sampleGroup returns the partitions in which a group has an offset.
func (o *Observer) sampleGroup(ctx context.Context, group string, record bool) (stored kadm.TopicsSet) {
	o.offsetsMu.Lock()
	defer o.offsetsMu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	h := o.env.History
	began := h.Now()
	offsets, err := kadm.NewClient(o.client).FetchOffsets(kadm.RequireStable(ctx), group)
	if err != nil && !errors.Is(err, kerr.GroupIDNotFound) {
		return nil
	}
	seen := map[environment.TopicPartition]time.Duration{}
	for _, offset := range offsets.Sorted() {
		tp := environment.TopicPartition{Topic: offset.Topic, Partition: offset.Partition}
		if last, had := o.stored[group][tp]; offset.Err != nil && had {
			seen[tp] = last
		} else if offset.Err == nil && offset.At >= 0 {
			seen[tp] = began
			stored.Add(tp.Topic, tp.Partition)
		}
		if offset.Err == nil && record {
			h.Record(history.Event{
				Type: history.GroupOffset, Client: h.Name("observer"), Group: h.Name(group), Began: began,
				Topic: h.Name(offset.Topic), Partition: offset.Partition, Offset: offset.At,
			})
		}
	}
	for _, tp := range slices.SortedFunc(maps.Keys(o.stored[group]), environment.TopicPartition.Compare) {
		if _, kept := seen[tp]; !kept {
			h.Record(history.Event{
				Type: history.OffsetDeleted, Group: h.Name(group), Topic: h.Name(tp.Topic), Partition: tp.Partition,
				Began: o.stored[group][tp],
			})
		}
	}
	o.stored[group] = seen
	return stored
}
