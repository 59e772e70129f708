package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const requestTimeout = 2 * time.Second

// The replica ids and isolation levels of a ListOffsets request.
const (
	asConsumer = -1
	// asAnyReplica asks for a log's very end, which the high watermark of a new leader can lag.
	asAnyReplica = -2

	readUncommitted = 0
	readCommitted   = 1

	latestOffset   = -1
	earliestOffset = -2
)

// Observer watches the topics of one workload.
type Observer struct {
	env    *environment.Environment
	topics []string
	client *kgo.Client

	mu        sync.Mutex
	sentinels map[environment.TopicPartition]Sentinel
	rounds    int
	// identities follows each topic through its deletions.
	identities map[string]*identity
	// shareGroups holds the settings that have been given to each.
	shareGroups map[string]map[string]string
	// follows says that the producers' topic is read live. It is set before sampling begins.
	follows bool

	// offsetsMu is held while a group's offsets are read. stored holds when each was last seen.
	offsetsMu sync.Mutex
	stored    map[string]map[environment.TopicPartition]time.Duration
}

// New returns an observer of these topics.
func New(ctx context.Context, env *environment.Environment, topics []string) (*Observer, error) {
	client, err := env.HarnessClient(ctx, "observer")
	if err != nil {
		return nil, err
	}
	return &Observer{
		env: env, topics: topics, client: client,
		sentinels:   map[environment.TopicPartition]Sentinel{},
		identities:  map[string]*identity{},
		shareGroups: map[string]map[string]string{},
		stored:      map[string]map[environment.TopicPartition]time.Duration{},
	}, nil
}

// Close ends its connections.
func (o *Observer) Close() { o.client.Close() }

// Partitions lists those of some of the observer's topics, as of now.
func (o *Observer) Partitions(ctx context.Context, topics ...string) ([]environment.TopicPartition, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	for _, topic := range topics {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
	}
	began := o.env.History.Now()
	response, err := request.RequestWith(ctx, o.client)
	if err != nil {
		return nil, err
	}
	var partitions []environment.TopicPartition
	for _, t := range response.Topics {
		if err := kerr.ErrorForCode(t.ErrorCode); err != nil {
			return nil, err
		}
		o.noteIdentity(*t.Topic, t.TopicID, began)
		for _, p := range t.Partitions {
			partitions = append(partitions, environment.TopicPartition{Topic: *t.Topic, Partition: p.Partition})
		}
	}
	return partitions, nil
}

// BrokersList says whether each broker that answers lists so many partitions of a topic.
func (o *Observer) BrokersList(ctx context.Context, topic string, count int) bool {
	isBehind := func(broker *kgo.Broker) bool {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		request := kmsg.NewPtrMetadataRequest()
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
		response, err := request.RequestWith(ctx, broker)
		return err == nil && (len(response.Topics) == 0 || len(response.Topics[0].Partitions) < count)
	}
	return !slices.ContainsFunc(o.client.DiscoveredBrokers(), isBehind)
}

// StableEnds returns the end of every log. It fails while a transaction is open in one, or its last records are not
// yet readable.
func (o *Observer) StableEnds(ctx context.Context) (environment.Offsets, error) {
	partitions, err := o.Partitions(ctx, o.topics...)
	if err != nil {
		return nil, err
	}
	readable, err := o.listEnds(ctx, partitions, asConsumer, readCommitted)
	if err != nil {
		return nil, err
	}
	ends, err := o.listEnds(ctx, partitions, asAnyReplica, readUncommitted)
	if err != nil {
		return nil, err
	}
	for _, tp := range partitions {
		if readable[tp] != ends[tp] {
			return nil, fmt.Errorf("%s ends at %d and is readable up to %d", tp.Describe(), ends[tp], readable[tp])
		}
	}
	return ends, nil
}

// listEnds returns the ends that were answered, and an error unless all were.
func (o *Observer) listEnds(
	ctx context.Context, partitions []environment.TopicPartition, replica int32, isolation int8,
) (environment.Offsets, error) {
	return o.listOffsets(ctx, partitions, replica, isolation, latestOffset)
}

// listStarts is listEnds for the logs' starts.
func (o *Observer) listStarts(ctx context.Context, of ...environment.TopicPartition) (environment.Offsets, error) {
	return o.listOffsets(ctx, of, asConsumer, readUncommitted, earliestOffset)
}

func (o *Observer) listOffsets(
	ctx context.Context, partitions []environment.TopicPartition, replica int32, isolation int8, timestamp int64,
) (environment.Offsets, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	request := kmsg.NewPtrListOffsetsRequest()
	request.ReplicaID = replica
	request.IsolationLevel = isolation
	for _, tp := range partitions {
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition = tp.Partition
		asked.Timestamp = timestamp
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{
			Topic: tp.Topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{asked},
		})
	}

	ends := environment.Offsets{}
	var failure error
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
					ends[environment.TopicPartition{Topic: t.Topic, Partition: p.Partition}] = p.Offset
				}
			}
		}
	}
	if len(ends) < len(partitions) {
		return ends, errors.Join(errors.New("a partition's offset is not known"), failure)
	}
	return ends, nil
}
