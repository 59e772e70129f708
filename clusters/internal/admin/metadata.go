package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ErrNoLeader marks a partition that Healthy found without a leader.
var ErrNoLeader = errors.New("no leader")

// Partition is one broker's view of one partition.
type Partition struct {
	Topic             string
	ID, Leader, Epoch int32
	Replicas, ISR     []int32
}

// Views holds the metadata that each broker gave.
type Views map[int32]*kmsg.MetadataResponse

// Metadata asks these brokers for all their metadata.
func (c *Client) Metadata(ctx context.Context, brokers []int32) Views {
	return askAll[*kmsg.MetadataResponse](ctx, c.quick, brokers, func() kmsg.Request {
		request := kmsg.NewPtrMetadataRequest()
		if c.Only != nil {
			request.Topics = []kmsg.MetadataRequestTopic{}
			for _, topic := range c.Only() {
				request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &topic})
			}
		}
		return request
	})
}

func comparePlace(a, b Partition) int {
	return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.ID, b.ID))
}

func sameLeader(a, b Partition) bool { return comparePlace(a, b) == 0 && a.Leader == b.Leader }

func partitionsOf(answer *kmsg.MetadataResponse) []Partition {
	var partitions []Partition
	for _, t := range answer.Topics {
		for _, p := range t.Partitions {
			if t.Topic != nil {
				partitions = append(partitions, Partition{
					Topic: *t.Topic, ID: p.Partition, Leader: p.Leader, Epoch: p.LeaderEpoch,
					Replicas: p.Replicas, ISR: slices.Sorted(slices.Values(p.ISR)),
				})
			}
		}
	}
	slices.SortFunc(partitions, comparePlace)
	return partitions
}

// Newest merges the views. The highest leader epoch wins. Within an epoch, metadata does not say
// which view is newer, and a broker that is cut off keeps an old one, so the commonest wins.
func (v Views) Newest() []Partition {
	var views []Partition
	votes := map[string]int{}
	for _, id := range slices.Sorted(maps.Keys(v)) {
		for _, p := range partitionsOf(v[id]) {
			views = append(views, p)
			votes[fmt.Sprint(p)]++
		}
	}
	slices.SortStableFunc(views, func(a, b Partition) int {
		if order := cmp.Or(comparePlace(a, b), cmp.Compare(b.Epoch, a.Epoch)); order != 0 {
			return order
		}
		return cmp.Compare(votes[fmt.Sprint(b)], votes[fmt.Sprint(a)])
	})
	return slices.CompactFunc(views, func(a, b Partition) bool { return comparePlace(a, b) == 0 })
}

// Controller returns the broker that most name as the controller, or -1. Under KRaft it means nothing.
func (v Views) Controller() int32 {
	var named []int32
	for _, answer := range v {
		named = append(named, answer.ControllerID)
	}
	return commonest(named)
}

// Healthy returns nil if all these brokers answered, know each other, and agree that every partition
// has a leader and all its replicas in sync.
func (v Views) Healthy(brokers []int32) error {
	var agreed []Partition
	for i, id := range brokers {
		answer := v[id]
		if answer == nil {
			return fmt.Errorf("broker %d does not answer", id)
		}
		if len(answer.Brokers) != len(brokers) {
			return fmt.Errorf("broker %d sees %d of %d brokers", id, len(answer.Brokers), len(brokers))
		}
		view := partitionsOf(answer)
		for _, p := range view {
			if p.Leader < 0 {
				return fmt.Errorf("partition %d of %s has %w", p.ID, p.Topic, ErrNoLeader)
			}
			if len(p.ISR) < len(p.Replicas) {
				return fmt.Errorf("partition %d of %s has only %v of %v in sync", p.ID, p.Topic, p.ISR, p.Replicas)
			}
		}
		if i == 0 {
			agreed = view
		}
		if !slices.EqualFunc(agreed, view, sameLeader) {
			return fmt.Errorf("brokers %d and %d disagree about leaders", brokers[0], id)
		}
	}
	return nil
}

// Coordinator returns the broker that most of these name as a key's coordinator, or -1.
func (c *Client) Coordinator(ctx context.Context, brokers []int32, key string, transactional bool) int32 {
	answers := askAll[*kmsg.FindCoordinatorResponse](ctx, c.quick, brokers, func() kmsg.Request {
		request := kmsg.NewPtrFindCoordinatorRequest()
		request.CoordinatorKey, request.CoordinatorKeys = key, []string{key}
		if transactional {
			request.CoordinatorType = 1
		}
		return request
	})
	var named []int32
	for _, answer := range answers {
		for _, found := range answer.Coordinators {
			if found.ErrorCode == 0 {
				named = append(named, found.NodeID)
			}
		}
	}
	return commonest(named)
}
