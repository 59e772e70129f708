package consume

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

func (c *builtInClient) commit(commits []offsetCommit) []error {
	ctx, cancel := c.requestContext()
	defer cancel()
	if c.spec.Membership == spec.Manual {
		return sameForAll(commits, c.commitAsNonMember(ctx, commits))
	}
	offsets := map[string]map[int32]kgo.EpochOffset{}
	for _, commit := range commits {
		if offsets[commit.Topic] == nil {
			offsets[commit.Topic] = map[int32]kgo.EpochOffset{}
		}
		offsets[commit.Topic][commit.Partition] = commit.at
	}
	failures := make([]error, len(commits))
	onDone := func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, err error) {
		for i, commit := range commits {
			failures[i] = commitError(commit.TopicPartition, response, err)
		}
	}
	c.kafka.CommitOffsetsSync(ctx, offsets, onDone)
	return failures
}

func (c *builtInClient) commitAsNonMember(ctx context.Context, commits []offsetCommit) error {
	var offsets kadm.Offsets
	for _, commit := range commits {
		offsets.AddOffset(commit.Topic, commit.Partition, commit.at.Offset, commit.at.Epoch)
	}
	return kadm.NewClient(c.kafka).CommitAllOffsets(ctx, c.member.group.id, offsets)
}

// commitError returns why a partition's commit was not confirmed, or nil.
func commitError(tp environment.TopicPartition, response *kmsg.OffsetCommitResponse, err error) error {
	if err != nil || response == nil {
		return err
	}
	for _, t := range response.Topics {
		for _, p := range t.Partitions {
			if t.Topic == tp.Topic && p.Partition == tp.Partition {
				return kerr.ErrorForCode(p.ErrorCode)
			}
		}
	}
	return errors.New("the answer leaves the partition out")
}

func (c *builtInClient) initTransactions() {
	_, _, _ = c.kafka.ProducerID(c.member.lifetime) // a failure shows again when a transaction begins
}

// beginTransaction lets rebalances go on. The session aborts the transaction if one comes, and would deadlock if it
// had to wait.
func (c *builtInClient) beginTransaction() error {
	c.kafka.AllowRebalance()
	return c.session.Begin()
}

func (c *builtInClient) endTransaction(commit bool, _ []offsetCommit) (committed bool, err error) {
	return c.session.End(c.member.lifetime, kgo.TransactionEndTry(commit))
}
