package consume

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func (c *builtInClient) onAssigned(_ context.Context, kafka *kgo.Client, added map[string][]int32) {
	m := c.member
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.alive() {
		return
	}
	_, generation := kafka.GroupMetadata()
	for topic, partitions := range added {
		for _, id := range partitions {
			m.adopt(environment.TopicPartition{Topic: topic, Partition: id})
		}
	}
	var events []history.Event
	for _, p := range m.sorted() {
		e := m.event(history.Assign, p)
		e.Value = int64(max(generation, 0))
		if !slices.Contains(added[p.Topic], p.Partition) {
			if m.transactional() { // the session swallows some revocations, so what it keeps is not known
				continue
			}
			e.Type = history.Keep
		}
		events = append(events, e)
	}
	m.record(events...)
}

func (c *builtInClient) onRevoked(_ context.Context, _ *kgo.Client, revoked map[string][]int32) {
	c.member.handOver(c.member.ownedAmong(revoked))
}

func (c *builtInClient) onLost(_ context.Context, _ *kgo.Client, lost map[string][]int32) {
	c.member.release(c.member.ownedAmong(lost))
}

// assignSelf takes the slot's share of the partitions, and looks for new ones now and then. After a failure it tries
// again at the next poll.
func (c *builtInClient) assignSelf() {
	if time.Since(c.lastDiscovery) < spec.Millis(c.spec.Config.MetadataMaxAge) {
		return
	}
	ctx, cancel := c.requestContext()
	defer cancel()
	added, err := c.newPartitions(ctx)
	if err != nil {
		return
	}
	var commits kadm.OffsetResponses
	if len(added) > 0 && c.spec.CommitsToKafka() {
		commits, err = kadm.NewClient(c.kafka).FetchOffsets(ctx, c.member.group.id)
		if err != nil && !errors.Is(err, kerr.GroupIDNotFound) || commits.Error() != nil {
			return
		}
	}
	for _, tp := range added {
		committed := int64(-1)
		if found, ok := commits.Lookup(tp.Topic, tp.Partition); ok {
			committed = found.At
		}
		at, err := c.startOffset(ctx, tp, committed)
		if err != nil {
			return
		}
		c.assign(tp, at)
	}
	c.lastDiscovery = time.Now()
}

// newPartitions lists those of the slot's share that the member does not have yet.
func (c *builtInClient) newPartitions(ctx context.Context) (added []environment.TopicPartition, err error) {
	m := c.member
	topics, err := kadm.NewClient(c.kafka).ListTopics(ctx, c.spec.Topics(m.env.Topic)...)
	if err != nil {
		return nil, err
	}
	topics.EachPartition(func(p kadm.PartitionDetail) {
		tp := environment.TopicPartition{Topic: p.Topic, Partition: p.Partition}
		if int(p.Partition)%c.spec.Count == m.slot.index && len(m.ownedAmong(byTopic(tp))) == 0 {
			added = append(added, tp)
		}
	})
	return added, nil
}

func (c *builtInClient) assign(tp environment.TopicPartition, at int64) {
	m := c.member
	m.mu.Lock()
	p := m.adopt(tp)
	p.startAt(at)
	m.mu.Unlock()
	m.record(m.event(history.Assign, p))
	c.kafka.AddConsumePartitions(map[string]map[int32]kgo.Offset{tp.Topic: {tp.Partition: kgo.NewOffset().At(at)}})
}
