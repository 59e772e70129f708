package main

import (
	"context"
	"errors"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"driver/protocol"
)

type consumer struct {
	client     *kgo.Client
	topic      string
	maxRecords int
}

func newConsumer(s protocol.Settings, topic string) (protocol.Consumer, error) {
	client, err := kgo.NewClient(consumerOptions(s, topic)...)
	return consumer{client, topic, s.Int("max.poll.records", 500)}, err
}

func consumerOptions(s protocol.Settings, topic string) []kgo.Opt {
	auto := s["enable.auto.commit"] == "true"
	lost := func(_ context.Context, _ *kgo.Client, taken map[string][]int32) { protocol.Revoked(taken[topic]...) }
	opts := []kgo.Opt{
		kgo.ConsumerGroup(s["group.id"]), kgo.ConsumeTopics(topic), kgo.BlockRebalanceOnPoll(),
		kgo.OnPartitionsLost(lost),
		kgo.OnPartitionsAssigned(func(_ context.Context, _ *kgo.Client, added map[string][]int32) {
			protocol.Assigned(added[topic]...)
		}),
		kgo.OnPartitionsRevoked(func(ctx context.Context, client *kgo.Client, taken map[string][]int32) {
			if auto { // setting this callback removes the library's own commit
				_ = client.CommitUncommittedOffsets(ctx)
			}
			lost(ctx, client, taken)
		}),
	}
	if !auto {
		opts = append(opts, kgo.DisableAutoCommit())
	}
	if id := s["group.instance.id"]; id != "" {
		opts = append(opts, kgo.InstanceID(id))
	}
	if s["auto.offset.reset"] == "latest" {
		opts = append(opts, kgo.ConsumeResetOffset(kgo.NewOffset().AtEnd()))
	}
	if s["isolation.level"] == "read_committed" {
		opts = append(opts, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	}
	balancers := map[string]kgo.GroupBalancer{
		"range": kgo.RangeBalancer(), "round-robin": kgo.RoundRobinBalancer(),
		"sticky": kgo.StickyBalancer(), "cooperative-sticky": kgo.CooperativeStickyBalancer(),
	}
	if balancer, given := balancers[s["partition.assignment.strategy"]]; given {
		opts = append(opts, kgo.Balancers(balancer))
	}
	if rack, given := s["client.rack"]; given {
		opts = append(opts, kgo.Rack(rack))
	}
	if s["group.protocol"] == "consumer" {
		opts = append(opts, newProtocol(s["group.remote.assignor"])...)
	}
	for name, option := range map[string]func(int32) kgo.ConsumerOpt{
		"fetch.min.bytes": kgo.FetchMinBytes, "fetch.max.bytes": kgo.FetchMaxBytes,
		"max.partition.fetch.bytes": kgo.FetchMaxPartitionBytes,
	} {
		if size := s.Int(name, 0); size > 0 {
			opts = append(opts, option(int32(size)))
		}
	}
	return append(opts, common(s, timers{
		"session.timeout.ms": timer(kgo.SessionTimeout), "heartbeat.interval.ms": timer(kgo.HeartbeatInterval),
		"rebalance.timeout.ms": timer(kgo.RebalanceTimeout), "request.timeout.ms": timer(kgo.RequestTimeoutOverhead),
		"fetch.max.wait.ms": timer(kgo.FetchMaxWait), "auto.commit.interval.ms": timer(kgo.AutoCommitInterval),
	})...)
}

func (c consumer) Poll() error {
	c.client.AllowRebalance()
	ctx, cancel := context.WithTimeout(context.Background(), protocol.PollTimeout)
	defer cancel()
	fetches := c.client.PollRecords(ctx, c.maxRecords)
	fetches.EachRecord(func(r *kgo.Record) { protocol.Record(r.Partition, r.Offset, r.Key, r.Value) })
	if err := fetches.Err(); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return nil
}

func (c consumer) Commit(next map[int32]int64) error {
	var last []*kgo.Record
	for partition, offset := range next {
		last = append(last, &kgo.Record{Topic: c.topic, Partition: partition, Offset: offset - 1, LeaderEpoch: -1})
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return c.client.CommitRecords(ctx, last...)
}

func (c consumer) SeekTo(partition int32, offset int64) error {
	c.client.SetOffsets(map[string]map[int32]kgo.EpochOffset{c.topic: {partition: {Epoch: -1, Offset: offset}}})
	return nil
}

func (c consumer) Close() error {
	c.client.CloseAllowingRebalance()
	return nil
}
