package admin

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// voterSilence is the milliseconds without a fetch after which a controller counts as absent. A
// healthy one fetches twice a second.
const voterSilence = 1500

// Quorum is the active controller's view of the controllers. Leader is -1 if none answered.
type Quorum struct {
	Leader int32
	voters []kmsg.DescribeQuorumResponseTopicPartitionReplicaState
}

// Quorum asks the active controller, through these brokers.
func (c *Client) Quorum(ctx context.Context, brokers []int32) Quorum {
	answers := askAll[*kmsg.DescribeQuorumResponse](ctx, c.forwarded, brokers, func() kmsg.Request {
		request := kmsg.NewPtrDescribeQuorumRequest()
		request.Topics = []kmsg.DescribeQuorumRequestTopic{
			{Topic: "__cluster_metadata", Partitions: make([]kmsg.DescribeQuorumRequestTopicPartition, 1)},
		}
		return request
	})
	quorum := Quorum{Leader: -1}
	epoch := int32(-1)
	for _, answer := range answers {
		for _, t := range answer.Topics {
			for _, p := range t.Partitions {
				if p.ErrorCode == 0 && p.LeaderEpoch > epoch {
					quorum = Quorum{Leader: p.LeaderID, voters: p.CurrentVoters}
					epoch = p.LeaderEpoch
				}
			}
		}
	}
	return quorum
}

// Healthy returns nil if there is an active controller, and every other has lately caught up with it.
func (q Quorum) Healthy() error {
	if q.Leader < 0 {
		return errors.New("no controller is active")
	}
	var now int64 // the leader gives its own clock as its last fetch
	for _, voter := range q.voters {
		now = max(now, voter.LastFetchTimestamp)
	}
	for _, voter := range q.voters {
		if voter.ReplicaID != q.Leader && now-voter.LastCaughtUpTimestamp > voterSilence {
			return fmt.Errorf("controller %d has not caught up", voter.ReplicaID)
		}
	}
	return nil
}

// ReachZooKeeper returns nil if all these brokers can read from ZooKeeper, where they keep quotas.
func (c *Client) ReachZooKeeper(ctx context.Context, brokers []int32) error {
	answers := askAll[*kmsg.DescribeClientQuotasResponse](ctx, c.forwarded, brokers, func() kmsg.Request {
		return kmsg.NewPtrDescribeClientQuotasRequest()
	})
	for _, id := range brokers {
		if answer := answers[id]; answer == nil || answer.ErrorCode != 0 {
			return fmt.Errorf("broker %d cannot reach ZooKeeper", id)
		}
	}
	return nil
}
