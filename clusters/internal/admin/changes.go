package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Each change here may be asked for again after an unknown outcome, so "done already" is a success.

// CreateTopic creates a topic with each partition's replicas as given. With byCount, only their number counts.
func (c *Client) CreateTopic(ctx context.Context, name string, placement [][]int32, byCount bool, config map[string]string) error {
	topic := kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}
	for p, replicas := range placement {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment, kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(p), Replicas: replicas})
	}
	if byCount {
		topic.NumPartitions, topic.ReplicationFactor, topic.ReplicaAssignment = int32(len(placement)), int16(len(placement[0])), nil
	}
	for key, value := range config {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	answer, err := request.RequestWith(ctx, c.routed)
	if err != nil {
		return err
	}
	for _, t := range answer.Topics {
		err = refusal(t.ErrorCode, t.ErrorMessage, kerr.TopicAlreadyExists)
	}
	return err
}

// AddPartitions grows a topic to total partitions, with the new ones' replicas as given.
func (c *Client) AddPartitions(ctx context.Context, name string, total int, placement [][]int32) error {
	topic := kmsg.CreatePartitionsRequestTopic{Topic: name, Count: int32(total)}
	for _, replicas := range placement {
		topic.Assignment = append(topic.Assignment, kmsg.CreatePartitionsRequestTopicAssignment{Replicas: replicas})
	}
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = append(request.Topics, topic)
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	answer, err := request.RequestWith(ctx, c.routed)
	if err != nil {
		return err
	}
	for _, t := range answer.Topics {
		err = refusal(t.ErrorCode, t.ErrorMessage, kerr.InvalidPartitions)
	}
	return err
}

// DeleteTopics deletes topics.
func (c *Client) DeleteTopics(ctx context.Context, names []string) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	answers, err := kadm.NewClient(c.routed).DeleteTopics(ctx, names...)
	for _, t := range answers {
		if errors.Is(t.Err, kerr.TopicAuthorizationFailed) || errors.Is(t.Err, kerr.TopicDeletionDisabled) {
			return fmt.Errorf("%w: %w", ErrRefused, t.Err)
		}
		if !errors.Is(t.Err, kerr.UnknownTopicOrPartition) {
			err = errors.Join(err, t.Err)
		}
	}
	return err
}

// Reassign begins to move a partition to these replicas, the preferred leader first.
func (c *Client) Reassign(ctx context.Context, topic string, partition int32, replicas []int32) error {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	answers, err := kadm.NewClient(c.routed).AlterPartitionAssignments(ctx, kadm.AlterPartitionAssignmentsReq{topic: {partition: replicas}})
	return errors.Join(err, answers.Error())
}

// ElectPreferred hands a partition to its first replica. elected is false if that led already.
func (c *Client) ElectPreferred(ctx context.Context, topic string, partition int32) (elected bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	answers, err := kadm.NewClient(c.routed).ElectLeaders(ctx, kadm.ElectPreferredReplica, kadm.TopicsSet{topic: {partition: {}}})
	refused := answers[topic][partition].Err
	if errors.Is(refused, kerr.ElectionNotNeeded) {
		return false, err
	}
	err = errors.Join(err, refused)
	return err == nil, err
}

func refusal(code int16, message *string, doneAlready error) error {
	err := kerr.ErrorForCode(code)
	if err == nil || errors.Is(err, doneAlready) {
		return nil
	}
	final := slices.Contains([]error{kerr.InvalidConfig, kerr.InvalidRequest, kerr.PolicyViolation, kerr.InvalidTopicException, kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed}, err)
	if message != nil {
		err = fmt.Errorf("%w (%s)", err, *message)
	}
	if final {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

// OrderProducerIDs has each broker fetch its first block of producer ids. It does so only when it is
// asked for one, and turns that first producer away.
func (c *Client) OrderProducerIDs(ctx context.Context, brokers []int32) {
	askAll[*kmsg.InitProducerIDResponse](ctx, c.forwarded, brokers, func() kmsg.Request { return kmsg.NewPtrInitProducerIDRequest() })
}
