package observe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// coordinatorTimeout bounds one request about a group, and firstCommitTimeout all tries of the first.
	coordinatorTimeout = 10 * time.Second
	firstCommitTimeout = time.Minute
)

// CommitStart gives a group that has no members yet the offsets of one that has run before. Without them, a consumer
// that starts at the latest offset would miss what is sent while it starts.
func (o *Observer) CommitStart(ctx context.Context, group, topic string) error {
	var err error
	committed := wait.Until(ctx, firstCommitTimeout, func() bool {
		err = o.commitStart(ctx, group, topic)
		return err == nil
	})
	if !committed {
		return fmt.Errorf("store the first offsets of %s: %w", group, errors.Join(err, ctx.Err()))
	}
	return nil
}

func (o *Observer) commitStart(ctx context.Context, group, topic string) error {
	partitions, err := o.Partitions(ctx, topic)
	if err != nil {
		return err
	}
	var offsets kadm.Offsets
	for _, tp := range partitions {
		offsets.AddOffset(topic, tp.Partition, 0, -1)
	}
	ctx, cancel := context.WithTimeout(ctx, coordinatorTimeout)
	defer cancel()
	return kadm.NewClient(o.client).CommitAllOffsets(ctx, group, offsets)
}

// DeleteOffsets deletes those of a group whose members have ended, and returns how many it had. Kafka refuses until it
// has dropped the last member.
func (o *Observer) DeleteOffsets(ctx context.Context, group string) (deleted int, err error) {
	wait.Until(ctx, firstCommitTimeout, func() bool {
		stored := o.sampleGroup(ctx, group, false)
		if len(stored) == 0 {
			return true
		}
		ctx, cancel := context.WithTimeout(ctx, coordinatorTimeout)
		defer cancel()
		var answers kadm.DeleteOffsetsResponses
		answers, err = kadm.NewClient(o.client).DeleteOffsets(ctx, group, stored)
		answers.EachError(func(_ string, _ int32, refused error) { err = refused })
		if err == nil {
			stored.Each(func(string, int32) { deleted++ })
		}
		return false // the next sample records that they are gone
	})
	return deleted, err
}

// CheckNewProtocol returns nil if the group runs on KIP-848. Its clients fall back without saying so.
func (o *Observer) CheckNewProtocol(ctx context.Context, group string) error {
	ctx, cancel := context.WithTimeout(ctx, coordinatorTimeout)
	defer cancel()
	described, err := kadm.NewClient(o.client).DescribeConsumerGroups(ctx, group)
	if err := errors.Join(err, described.Error()); err != nil {
		return fmt.Errorf("the cluster does not run %s with group.protocol=consumer: %w", group, err)
	}
	return nil
}
