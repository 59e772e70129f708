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

// NewTopic describes a topic to create.
type NewTopic struct {
	Name string
	// Placement holds the replicas of each partition.
	Placement [][]int32
	// AnyBrokers lets Kafka choose the brokers. Only the numbers of partitions and replicas then count.
	AnyBrokers bool
	Config     map[string]string
}

// CreateTopic creates a topic.
func (c *Client) CreateTopic(ctx context.Context, t NewTopic) error {
	topic := kmsg.CreateTopicsRequestTopic{Topic: t.Name, NumPartitions: -1, ReplicationFactor: -1}
	if t.AnyBrokers {
		topic.NumPartitions = int32(len(t.Placement))
		topic.ReplicationFactor = int16(len(t.Placement[0]))
	} else {
		for p, replicas := range t.Placement {
			assignment := kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: int32(p), Replicas: replicas}
			topic.ReplicaAssignment = append(topic.ReplicaAssignment, assignment)
		}
	}
	for key, value := range t.Config {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, topic)
	answer, err := c.change(ctx, request)
	if err != nil {
		return err
	}
	for _, t := range answer.(*kmsg.CreateTopicsResponse).Topics {
		err = refusal(t.ErrorCode, t.ErrorMessage, kerr.TopicAlreadyExists)
	}
	return err
}

// AddPartitions grows a topic to total partitions, with the new ones' replicas as given, if they are.
func (c *Client) AddPartitions(ctx context.Context, name string, total int, placement [][]int32) error {
	topic := kmsg.CreatePartitionsRequestTopic{Topic: name, Count: int32(total)}
	for _, replicas := range placement {
		topic.Assignment = append(topic.Assignment, kmsg.CreatePartitionsRequestTopicAssignment{Replicas: replicas})
	}
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = append(request.Topics, topic)
	answer, err := c.change(ctx, request)
	if err != nil {
		return err
	}
	for _, t := range answer.(*kmsg.CreatePartitionsResponse).Topics {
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
	request := kadm.AlterPartitionAssignmentsReq{topic: {partition: replicas}}
	answers, err := kadm.NewClient(c.routed).AlterPartitionAssignments(ctx, request)
	return errors.Join(err, answers.Error())
}

// ElectPreferred hands a partition to its first replica. elected is false if that led already.
func (c *Client) ElectPreferred(ctx context.Context, topic string, partition int32) (elected bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	partitions := kadm.TopicsSet{topic: {partition: {}}}
	answers, err := kadm.NewClient(c.routed).ElectLeaders(ctx, kadm.ElectPreferredReplica, partitions)
	refused := answers[topic][partition].Err
	if errors.Is(refused, kerr.ElectionNotNeeded) {
		return false, err
	}
	err = errors.Join(err, refused)
	return err == nil, err
}

// MoveLeader makes one of a partition's replicas the preferred one, and asks for its election.
func (c *Client) MoveLeader(ctx context.Context, p Partition, to int32) error {
	others := slices.DeleteFunc(slices.Clone(p.Replicas), func(id int32) bool { return id == to })
	if err := c.Reassign(ctx, p.Topic, p.ID, append([]int32{to}, others...)); err != nil {
		return err
	}
	_, err := c.ElectPreferred(ctx, p.Topic, p.ID)
	return err
}

func (c *Client) change(ctx context.Context, request kmsg.Request) (kmsg.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, changeTimeout)
	defer cancel()
	return c.routed.Request(ctx, request)
}

func refusal(code int16, message *string, doneAlready error) error {
	err := kerr.ErrorForCode(code)
	if err == nil || errors.Is(err, doneAlready) {
		return nil
	}
	final := slices.Contains([]error{
		kerr.InvalidConfig, kerr.InvalidRequest, kerr.PolicyViolation, kerr.InvalidTopicException,
		kerr.TopicAuthorizationFailed, kerr.ClusterAuthorizationFailed,
	}, err)
	if message != nil {
		err = fmt.Errorf("%w (%s)", err, *message)
	}
	if final {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return err
}

// PrefetchProducerIDs has each broker fetch its first block of producer ids. It does so only when it is
// asked for one, and turns that first producer away.
func (c *Client) PrefetchProducerIDs(ctx context.Context, brokers []int32) {
	askAll[*kmsg.InitProducerIDResponse](ctx, c.forwarded, brokers, func() kmsg.Request {
		return kmsg.NewPtrInitProducerIDRequest()
	})
}
