package clusters

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
)

// FollowerRead says that a broker gave a client records of a partition that it did not lead.
type FollowerRead struct {
	Broker    int32
	Rack      string
	Topic     string
	Partition int32
}

// FollowerReads returns a function to call a few times a second, which returns each FollowerRead once. A broker that
// may ever have led a partition does not count for it, since an answer can outlast its sender's lead.
func (c *Cluster) FollowerReads() func(context.Context) []FollowerRead {
	for _, proxy := range c.proxies {
		proxy.TakeServed()
	}
	replicas := followerTracker{}
	return func(ctx context.Context) (reads []FollowerRead) {
		served := map[int32][]wire.Served{}
		brokers := c.answering()
		for _, id := range brokers {
			served[id] = c.proxies[id].TakeServed()
		}
		for id, view := range c.admin.Metadata(ctx, brokers) {
			reads = append(reads, replicas.see(id, view, served[id])...)
		}
		return reads
	}
}

// followerTracker holds what each broker last said of each partition.
type followerTracker map[FollowerRead]replicaState

type replicaState struct {
	epoch int32
	// closed says that it has led the partition, or that its read is known.
	closed bool
}

// see takes a broker's own metadata, and what it has served since the last.
func (t followerTracker) see(broker int32, view *kmsg.MetadataResponse, served []wire.Served) (reads []FollowerRead) {
	rack := ""
	for _, b := range view.Brokers {
		if b.NodeID == broker && b.Rack != nil {
			rack = *b.Rack
		}
	}
	for _, topic := range view.Topics {
		if topic.Topic == nil {
			continue
		}
		for _, p := range topic.Partitions {
			read := FollowerRead{Broker: broker, Rack: rack, Topic: *topic.Topic, Partition: p.Partition}
			before, seen := t[read]
			now := replicaState{epoch: p.LeaderEpoch, closed: before.closed || p.Leader == broker}
			gave := slices.Contains(served, wire.Served{Topic: read.Topic, Partition: p.Partition}) ||
				slices.Contains(served, wire.Served{TopicID: topic.TopicID, Partition: p.Partition})
			if gave && seen && !now.closed && now.epoch == before.epoch {
				reads = append(reads, read)
				now.closed = true
			}
			t[read] = now
		}
	}
	return reads
}
