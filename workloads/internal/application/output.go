package application

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const readTimeout = time.Minute

// output follows the topic that the application writes.
type output struct {
	*observe.Observer
	topic       string
	idOf        func(*kgo.Record) (uint64, error)
	stopReading func()
	seed        maphash.Seed

	state sync.Mutex
	next  observe.Ends
	// answered holds each input that has an output.
	answered environment.IDSet
	last     time.Time
	// digest sums up the outputs and their places.
	digest uint64
	nudges map[consume.Place]*kgo.Record
}

func followOutput(ctx context.Context, observer *observe.Observer) (*output, error) {
	o := &output{
		Observer: observer, topic: spec.ApplicationTopic(observer.Topic),
		idOf: idReader(*observer.Application, observer.Secrets),
		seed: maphash.MakeSeed(), next: observe.Ends{}, nudges: map[consume.Place]*kgo.Record{},
	}
	ctx, cancel := context.WithCancel(ctx)
	client, err := o.Harness(ctx, "output reader", kgo.ConsumeTopics(o.topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), kgo.FetchMaxWait(100*time.Millisecond))
	if err != nil {
		cancel()
		return nil, err
	}
	var reader sync.WaitGroup
	reader.Go(func() {
		defer client.Close()
		for ctx.Err() == nil {
			client.PollFetches(ctx).EachRecord(o.take)
		}
	})
	o.stopReading = func() {
		cancel()
		reader.Wait()
	}
	return o, nil
}

func (o *output) take(r *kgo.Record) {
	o.state.Lock()
	defer o.state.Unlock()
	place := consume.Place{Topic: r.Topic, Partition: r.Partition}
	if r.Offset < o.next[place] {
		return // the log was cut, which Verify finds
	}
	if o.next[place] = r.Offset + 1; r.Attrs.IsControl() {
		return
	}
	id, err := o.idOf(r)
	if err != nil {
		o.Fail(fmt.Errorf("the application's output at offset %d of partition %d names no input: %w", r.Offset, r.Partition, err))
		return
	}
	o.History.Record(history.Event{
		Type: history.Process, Client: o.History.Name("the application"), Group: o.History.Name(o.ID()),
		Topic: o.History.Name(o.topic), Partition: r.Partition, Offset: r.Offset, ID: id,
	})
	o.Processed.Add(1)
	o.digest, o.last = o.digest+o.hash(r, id), time.Now()
	if id <= o.IDs.Load() {
		o.answered.Add(id)
	}
}

// Finished holds the inputs that have an output.
func (o *output) Finished() *environment.IDSet { return &o.answered }

func (o *output) hash(r *kgo.Record, id uint64) uint64 {
	return maphash.Comparable(o.seed, [3]int64{int64(r.Partition), r.Offset, int64(id)})
}

// ID is the id of the group that the application is told to use.
func (o *output) ID() string { return spec.ApplicationGroup(o.Topic) }

// Label names the application in a message.
func (*output) Label() string { return "the application" }

// Blind is true: a position shows only in the answer to a nudge.
func (*output) Blind() bool { return true }

// Reads says whether Positions covers a topic.
func (o *output) Reads(topic string) bool { return topic == o.Topic || topic == o.topic }

// Joined says whether the application has written anything.
func (o *output) Joined() bool { return o.Processed.Load() > 0 }

// Nudged is told of the last records of partitions.
func (o *output) Nudged(records []*kgo.Record) {
	o.state.Lock()
	defer o.state.Unlock()
	for _, r := range records {
		o.nudges[consume.Place{Topic: r.Topic, Partition: r.Partition}] = r
	}
}

// Positions says how far the input has been answered, and how far the output has been read.
func (o *output) Positions() map[consume.Place]int64 {
	o.state.Lock()
	defer o.state.Unlock()
	positions := maps.Clone(o.next)
	for place, nudge := range o.nudges {
		if o.answered.Has(o.Environment.ID(nudge)) {
			positions[place] = nudge.Offset + 1
		}
	}
	return positions
}

// Idle says whether no more outputs are to be expected.
func (o *output) Idle() bool {
	o.state.Lock()
	defer o.state.Unlock()
	return time.Since(o.last) > o.Application.QuietPeriod
}

// Conclude records that the stopped application has reached these ends.
func (o *output) Conclude(ends map[consume.Place]int64) error {
	for _, place := range slices.SortedFunc(maps.Keys(ends), consume.Place.Compare) {
		if place.Topic == o.Topic {
			o.History.Record(history.Event{
				Type: history.Drained, Group: o.History.Name(o.ID()), Topic: o.History.Name(o.Topic), Partition: place.Partition, Offset: ends[place],
			})
		}
	}
	return nil
}

// Verify reads the output again, and fails unless its log still holds what was recorded.
func (o *output) Verify(ctx context.Context) error {
	var digest uint64
	err := o.Scan(ctx, o.next, readTimeout, func(_ consume.Place, records []*kgo.Record, _ bool) {
		for _, r := range records {
			id, _ := o.idOf(r)
			digest += o.hash(r, id)
		}
	})
	if err != nil || digest != o.digest {
		return errors.Join(errors.New("the output topic no longer holds all that was read from it"), err)
	}
	return nil
}
