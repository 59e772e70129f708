package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func latestOffsetRequest(topic string, partition int32) *kmsg.ListOffsetsRequest {
	asked := kmsg.NewListOffsetsRequestTopicPartition()
	asked.Partition = partition
	asked.Timestamp = -1
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = []kmsg.ListOffsetsRequestTopic{
		{Topic: topic, Partitions: []kmsg.ListOffsetsRequestTopicPartition{asked}},
	}
	return request
}

// Serving returns nil if each topic has that many partitions, and each one's leader answers for it.
// Metadata names a leader a moment before the broker takes up the role.
func (c *Client) Serving(ctx context.Context, partitions []Partition, topics []string, each int) error {
	found := 0
	for _, p := range partitions {
		if !slices.Contains(topics, p.Topic) {
			continue
		}
		found++
		answer, err := ask(ctx, c.quick[p.Leader], latestOffsetRequest(p.Topic, p.ID))
		if err == nil {
			for _, t := range answer.(*kmsg.ListOffsetsResponse).Topics {
				for _, listed := range t.Partitions {
					err = kerr.ErrorForCode(listed.ErrorCode)
				}
			}
		}
		if err != nil {
			return fmt.Errorf("the leader of partition %d of %s does not serve it: %w", p.ID, p.Topic, err)
		}
	}
	if found < len(topics)*each {
		return errors.New("the brokers do not list the new topics")
	}
	return nil
}

// EndOffset returns a partition's log end offset, or -1, and whether its leader answered at all.
func (c *Client) EndOffset(ctx context.Context, leader int32, topic string, partition int32) (_ int64, answered bool) {
	request := latestOffsetRequest(topic, partition)
	request.ReplicaID = -2 // a consumer would get the high watermark, which can lag
	answer, err := ask(ctx, c.quick[leader], request)
	if err != nil {
		return -1, false
	}
	for _, t := range answer.(*kmsg.ListOffsetsResponse).Topics {
		if len(t.Partitions) == 1 && t.Partitions[0].ErrorCode == 0 {
			return t.Partitions[0].Offset, true
		}
	}
	return -1, true
}
