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
	"github.com/ordeal-harness/ordeal/workloads/internal/rig"
)

const probeTimeout = 20 * time.Second

// ReadAll is the final read: every partition from its start to these ends, by a fresh client that
// sees committed records only. It gives up when nothing has come for patience.
func (o *Observer) ReadAll(ctx context.Context, ends Ends, patience time.Duration) error {
	mark := func(t history.Type, place consume.Place) {
		o.History.Record(history.Event{Type: t, Topic: o.History.Name(place.Topic), Partition: place.Partition, Offset: ends[place]})
	}
	places := slices.SortedFunc(maps.Keys(ends), consume.Place.Compare)
	for _, place := range places {
		mark(history.LogEnd, place)
	}
	from, next := map[string]map[int32]kgo.Offset{}, Ends{}
	for _, place := range places {
		if ends[place] == 0 {
			mark(history.ReadEnd, place)
			continue
		}
		if from[place.Topic] == nil {
			from[place.Topic] = map[int32]kgo.Offset{}
		}
		from[place.Topic][place.Partition], next[place] = kgo.NewOffset().At(0), 0
	}
	// A reset could skip records, which would then look lost. So there is none.
	client, err := o.Harness(ctx, "final read", kgo.ConsumePartitions(from), kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(), kgo.FetchMaxWait(50*time.Millisecond))
	if err != nil {
		return err
	}
	defer client.Close()
	var reads []history.Event
	for deadline := time.Now().Add(patience); len(next) > 0 && err == nil; {
		bounded, cancel := context.WithDeadline(ctx, deadline)
		fetches := client.PollFetches(bounded)
		cancel()
		if fetches.NumRecords() == 0 && !time.Now().Before(deadline) || ctx.Err() != nil {
			return fmt.Errorf("%d partitions gave nothing for %s", len(next), patience)
		}
		fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
			place, topic := consume.Place{Topic: fetched.Topic, Partition: fetched.Partition}, o.History.Name(fetched.Topic)
			if _, lossy := errors.AsType[*kgo.ErrDataLoss](fetched.Err); lossy {
				err = fetched.Err
			}
			at, open := next[place]
			if !open || len(fetched.Records) == 0 {
				return
			}
			deadline, reads = time.Now().Add(patience), reads[:0]
			for _, r := range fetched.Records {
				if at = r.Offset + 1; !r.Attrs.IsControl() && r.Offset < ends[place] {
					reads = append(reads, rig.Seen(history.Read, topic, r))
				}
			}
			o.History.Record(reads...)
			if next[place] = at; at >= ends[place] {
				mark(history.ReadEnd, place)
				delete(next, place)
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
