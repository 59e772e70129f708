package observe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/consume"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const (
	sampleEvery = 250 * time.Millisecond
	askTimeout  = 2 * time.Second
	// anyReplica asks for a log's very end, which the high watermark of a new leader can lag.
	anyReplica = -2
	consumer   = -1
)

// Ends holds an offset for each partition.
type Ends = map[consume.Place]int64

// Observer watches the topics of one workload.
type Observer struct {
	*environment.Environment
	topics []string
	client *kgo.Client
}

// New returns an observer of these topics.
func New(ctx context.Context, r *environment.Environment, topics []string) (*Observer, error) {
	client, err := r.Harness(ctx, "observer")
	return &Observer{Environment: r, topics: topics, client: client}, err
}

// Close ends its connections.
func (o *Observer) Close() { o.client.Close() }

// Places lists the partitions, as of now.
func (o *Observer) Places(ctx context.Context) ([]consume.Place, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range o.topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	answer, err := request.RequestWith(ctx, o.client)
	if err != nil {
		return nil, err
	}
	var places []consume.Place
	for _, t := range answer.Topics {
		if err := kerr.ErrorForCode(t.ErrorCode); err != nil {
			return nil, err
		}
		for _, p := range t.Partitions {
			places = append(places, consume.Place{Topic: *t.Topic, Partition: p.Partition})
		}
	}
	return places, nil
}

// list returns the ends that were answered, and an error unless all were.
func (o *Observer) list(ctx context.Context, places []consume.Place, replica int32, isolation int8) (Ends, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID, request.IsolationLevel = replica, isolation
	for _, place := range places {
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition, asked.Timestamp = place.Partition, -1
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: place.Topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{asked}})
	}
	ends, failure := Ends{}, error(nil)
	for _, shard := range o.client.RequestSharded(ctx, request) {
		if shard.Err != nil {
			failure = shard.Err
			continue
		}
		for _, t := range shard.Resp.(*kmsg.ListOffsetsResponse).Topics {
			for _, p := range t.Partitions {
				if err := kerr.ErrorForCode(p.ErrorCode); err != nil {
					failure = err
				} else if p.Offset >= 0 {
					ends[consume.Place{Topic: t.Topic, Partition: p.Partition}] = p.Offset
				}
			}
		}
	}
	if len(ends) < len(places) {
		return ends, errors.Join(errors.New("a partition's end offset is not known"), failure)
	}
	return ends, nil
}

// Settled returns the end of every log, or says why one is still open to doubt: a transaction has
// not ended, or its last records are not yet readable.
func (o *Observer) Settled(ctx context.Context) (Ends, error) {
	places, err := o.Places(ctx)
	if err != nil {
		return nil, err
	}
	readable, err := o.list(ctx, places, consumer, 1)
	if err != nil {
		return nil, err
	}
	ends, err := o.list(ctx, places, anyReplica, 0)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		if readable[place] != ends[place] {
			return nil, fmt.Errorf("partition %d of %s ends at %d and is readable up to %d", place.Partition, place.Topic, ends[place], readable[place])
		}
	}
	return ends, nil
}

// Sample records high watermarks and the committed offsets of these groups until ctx ends.
func (o *Observer) Sample(ctx context.Context, groups []string) {
	self := o.History.Name("observer")
	for wait.For(ctx, sampleEvery) {
		places, _ := o.Places(ctx)
		read := func(t history.Type, place consume.Place, offset int64, began time.Duration) history.Event {
			return history.Event{Type: t, Client: self, Topic: o.History.Name(place.Topic), Partition: place.Partition, Offset: offset, Began: began}
		}
		began := o.History.Now()
		ends, _ := o.list(ctx, places, consumer, 0)
		for _, place := range places {
			if end, found := ends[place]; found {
				o.History.Record(read(history.EndOffset, place, end, began))
			}
		}
		for _, group := range groups {
			began = o.History.Now()
			bounded, cancel := context.WithTimeout(ctx, askTimeout)
			offsets, _ := kadm.NewClient(o.client).FetchOffsets(kadm.RequireStable(bounded), group)
			cancel()
			for _, offset := range offsets.Sorted() {
				if offset.Err == nil {
					e := read(history.GroupOffset, consume.Place{Topic: offset.Topic, Partition: offset.Partition}, offset.At, began)
					e.Group = o.History.Name(group)
					o.History.Record(e)
				}
			}
		}
	}
}

// UsesNewProtocol returns nil if the group runs on KIP-848. Its clients fall back in silence.
func (o *Observer) UsesNewProtocol(ctx context.Context, group string) error {
	ctx, cancel := context.WithTimeout(ctx, 5*askTimeout)
	defer cancel()
	described, err := kadm.NewClient(o.client).DescribeConsumerGroups(ctx, group)
	if err = errors.Join(err, described.Error()); err != nil {
		return fmt.Errorf("the cluster does not run %s with group.protocol=consumer: %w", group, err)
	}
	return nil
}
