package observe

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
)

const probeTimeout = 20 * time.Second

// ReadAll is the final read: a Scan whose ends and records go into the history.
func (o *Observer) ReadAll(ctx context.Context, ends Ends, patience time.Duration) error {
	mark := func(t history.Type, place consume.Place) {
		o.History.Record(history.Event{Type: t, Topic: o.History.Name(place.Topic), Partition: place.Partition, Offset: ends[place]})
	}
	for _, place := range slices.SortedFunc(maps.Keys(ends), consume.Place.Compare) {
		mark(history.LogEnd, place)
	}
	var reads []history.Event
	return o.Scan(ctx, ends, patience, func(place consume.Place, records []*kgo.Record, last bool) {
		topic := o.History.Name(place.Topic)
		reads = reads[:0]
		for _, r := range records {
			reads = append(reads, o.Seen(history.Read, topic, r))
		}
		if o.History.Record(reads...); last {
			mark(history.ReadEnd, place)
		}
	})
}

// Scan reads every partition from its start to these ends, with a fresh client that sees committed
// records only. It gives up when nothing has come for patience.
func (o *Observer) Scan(ctx context.Context, ends Ends, patience time.Duration, visit func(_ consume.Place, _ []*kgo.Record, last bool)) error {
	from, open := map[string]map[int32]kgo.Offset{}, map[consume.Place]bool{}
	for _, place := range slices.SortedFunc(maps.Keys(ends), consume.Place.Compare) {
		if ends[place] == 0 {
			visit(place, nil, true)
			continue
		}
		if from[place.Topic] == nil {
			from[place.Topic] = map[int32]kgo.Offset{}
		}
		from[place.Topic][place.Partition], open[place] = kgo.NewOffset().At(0), true
	}
	// A reset could skip records, which would then look lost. So there is none.
	client, err := o.Harness(ctx, "final read", kgo.ConsumePartitions(from), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(50*time.Millisecond))
	if err != nil {
		return err
	}
	defer client.Close()
	for deadline := time.Now().Add(patience); len(open) > 0 && err == nil; {
		bounded, cancel := context.WithDeadline(ctx, deadline)
		fetches := client.PollFetches(bounded)
		cancel()
		if fetches.NumRecords() == 0 && !time.Now().Before(deadline) || ctx.Err() != nil {
			return fmt.Errorf("%d partitions gave nothing for %s", len(open), patience)
		}
		fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
			place := consume.Place{Topic: fetched.Topic, Partition: fetched.Partition}
			if _, lossy := errors.AsType[*kgo.ErrDataLoss](fetched.Err); lossy {
				err = fetched.Err
			}
			if !open[place] || len(fetched.Records) == 0 {
				return
			}
			last := fetched.Records[len(fetched.Records)-1].Offset+1 >= ends[place]
			visit(place, slices.DeleteFunc(slices.Clone(fetched.Records), func(r *kgo.Record) bool { return r.Attrs.IsControl() || r.Offset >= ends[place] }), last)
			if deadline = time.Now().Add(patience); last {
				delete(open, place)
			}
		})
	}
	return err
}

// Probe records whether a fresh client can write and read a topic of its own, as the clients on
// trial would. That tells a stall of those from a cluster that is down.
func (o *Observer) Probe(ctx context.Context, create func(ctx context.Context, topic string) error) {
	probe := history.Event{Type: history.Probe, Began: o.History.Now(), Outcome: history.OK}
	if err := o.probe(ctx, create); err != nil {
		probe.Outcome, probe.Text = history.Fail, o.History.Name(err.Error())
	}
	o.History.Record(probe)
}

func (o *Observer) probe(ctx context.Context, create func(ctx context.Context, topic string) error) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	topic := o.Topic + "-probe"
	if err := create(ctx, topic); err != nil {
		return err
	}
	client, err := kgo.NewClient(kgo.SeedBrokers(o.Seeds...), kgo.WithContext(ctx), kgo.ConsumeTopics(topic))
	if err != nil {
		return err
	}
	defer client.Close()
	client.Produce(ctx, &kgo.Record{Topic: topic}, nil)
	for ctx.Err() == nil {
		if client.PollFetches(ctx).NumRecords() > 0 {
			return nil
		}
	}
	return fmt.Errorf("its record did not come back in %s", probeTimeout)
}
