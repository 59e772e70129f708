package observe

import (
	"context"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const sampleEvery = 250 * time.Millisecond

// Sample records high watermarks and the committed offsets of these groups until ctx ends. It leaves out whatever a
// broker does not answer.
func (o *Observer) Sample(ctx context.Context, groups []string) {
	for wait.For(ctx, sampleEvery) {
		o.sampleEnds(ctx)
		for _, group := range groups {
			o.sampleGroup(ctx, group)
		}
	}
}

func (o *Observer) sampleEnds(ctx context.Context) {
	h := o.env.History
	partitions, _ := o.Partitions(ctx, o.topics...)
	began := h.Now()
	ends, _ := o.listEnds(ctx, partitions, asConsumer, readUncommitted)
	for _, tp := range ends.Partitions() {
		h.Record(history.Event{
			Type: history.EndOffset, Client: h.Name("observer"), Began: began,
			Topic: h.Name(tp.Topic), Partition: tp.Partition, Offset: ends[tp],
		})
	}
}

func (o *Observer) sampleGroup(ctx context.Context, group string) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	h := o.env.History
	began := h.Now()
	offsets, _ := kadm.NewClient(o.client).FetchOffsets(kadm.RequireStable(ctx), group)
	for _, offset := range offsets.Sorted() {
		if offset.Err == nil {
			h.Record(history.Event{
				Type: history.GroupOffset, Client: h.Name("observer"), Group: h.Name(group), Began: began,
				Topic: h.Name(offset.Topic), Partition: offset.Partition, Offset: offset.At,
			})
		}
	}
}
