package consume

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

type fetchOffsets = map[string]map[int32]kgo.Offset

// adjustOffsets decides where newly assigned partitions are read from.
func (c *builtInClient) adjustOffsets(ctx context.Context, offsets fetchOffsets) (fetchOffsets, error) {
	m := c.member
	for topic, partitions := range offsets {
		for id, offset := range partitions {
			tp := environment.TopicPartition{Topic: topic, Partition: id}
			committed := offset.EpochOffset().Offset
			at, err := c.startOffset(ctx, tp, committed)
			if err != nil {
				return nil, err
			}
			if at != committed {
				partitions[id] = kgo.NewOffset().At(at).WithEpoch(-1)
			}
			m.mu.Lock()
			if p := m.partitions[tp]; p != nil {
				p.startAt(at)
			}
			m.mu.Unlock()
		}
	}
	return offsets, nil
}

// startOffset returns the offset to read from, given the committed one, which is negative if there is none. It looks
// up "latest" itself, since franz-go would not tell what that came to.
func (c *builtInClient) startOffset(
	ctx context.Context, tp environment.TopicPartition, committed int64,
) (int64, error) {
	if c.spec.Commit == spec.InSink {
		next, found, err := c.member.group.sink.Offset(tp.Topic, tp.Partition)
		if found || err != nil {
			return next, err
		}
		committed = -1
	}
	if committed >= 0 || c.spec.Config.OffsetReset != spec.Latest {
		return max(committed, 0), nil
	}
	return c.resetOffset(ctx, tp)
}

// reset applies auto.offset.reset to a partition whose fetch gave OFFSET_OUT_OF_RANGE. franz-go's own reset is not
// always reported, and below the start of a log it ignores "latest".
func (c *builtInClient) reset(tp environment.TopicPartition) {
	m := c.member
	ctx, cancel := c.requestContext()
	defer cancel()
	at, err := c.resetOffset(ctx, tp)
	if err != nil {
		m.group.lastError.Store(&err) // the next fetch brings the error again
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.partitions[tp]
	if p == nil {
		return
	}
	if m.transactional() {
		// It holds no records between polls, and takes the new offset as committed.
		p.startAt(at)
	} else {
		// With this marker, the new position counts as reached once the queued records are finished.
		p.push(&item{epoch: -1, offset: at - 1})
		m.group.backlog.Add(1)
	}
	m.seek(p)
}

// resetOffset returns the offset that auto.offset.reset names.
func (c *builtInClient) resetOffset(ctx context.Context, tp environment.TopicPartition) (int64, error) {
	config := c.spec.Config
	admin := kadm.NewClient(c.kafka)
	list := admin.ListEndOffsets
	if config.OffsetReset != spec.Latest {
		list = admin.ListStartOffsets
	} else if config.Isolation == spec.ReadCommitted {
		list = admin.ListCommittedOffsets
	}
	listed, err := list(ctx, tp.Topic)
	if at, found := listed.Lookup(tp.Topic, tp.Partition); found && at.Err == nil {
		return at.Offset, nil
	}
	return 0, errors.Join(fmt.Errorf("the %s offset of %s is not known", config.OffsetReset, tp.Describe()), err)
}
