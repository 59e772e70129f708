package observe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// Commits returns how far some groups have committed, in every partition of each topic for which one of them has.
// Where several read a topic, the slowest counts. An offset of 0 is no commit, since CommitStart stores that.
func (o *Observer) Commits(ctx context.Context, groups []string) (environment.Offsets, error) {
	lowest := environment.Offsets{}
	for _, group := range groups {
		stored, err := o.fetchOffsets(ctx, group)
		if err != nil {
			return nil, fmt.Errorf("read the offsets of %s: %w", group, err)
		}
		stored.KeepFunc(func(offset kadm.OffsetResponse) bool { return offset.At > 0 })
		if len(stored) == 0 {
			continue
		}
		partitions, err := o.Partitions(ctx, stored.Partitions().Topics()...)
		if err != nil {
			return nil, fmt.Errorf("list the partitions that %s reads: %w", group, err)
		}
		for _, tp := range partitions {
			offset, _ := stored.Lookup(tp.Topic, tp.Partition)
			if at, known := lowest[tp]; !known || offset.At < at {
				lowest[tp] = offset.At
			}
		}
	}
	return lowest, nil
}

func (o *Observer) fetchOffsets(ctx context.Context, group string) (kadm.OffsetResponses, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stored, err := kadm.NewClient(o.client).FetchOffsets(ctx, group)
	if errors.Is(err, kerr.GroupIDNotFound) {
		return nil, nil
	}
	return stored, errors.Join(err, stored.Error())
}

// CheckNothingFollows returns nil if a reader at these positions has no record left. It may still be short of a log's
// end, where transaction markers and aborted records take up offsets.
func (o *Observer) CheckNothingFollows(ctx context.Context, positions environment.Offsets) error {
	ends, err := o.listEnds(ctx, positions.Partitions(), asConsumer, readUncommitted)
	if err != nil {
		return err
	}
	short := slices.DeleteFunc(positions.Partitions(), func(tp environment.TopicPartition) bool {
		return positions[tp] >= ends[tp]
	})
	if len(short) == 0 {
		return nil
	}
	client, err := o.readFrom(ctx, short, positions)
	if err != nil {
		return err
	}
	defer client.Close()

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	behind := func(tp environment.TopicPartition) error {
		return fmt.Errorf("it is at %d of %d in %s", positions[tp], ends[tp], tp.Describe())
	}
	for len(short) > 0 && ctx.Err() == nil {
		for r := range client.PollFetches(ctx).RecordsAll() {
			tp := environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}
			if !r.Attrs.IsControl() {
				return behind(tp)
			}
			if r.Offset+1 >= ends[tp] {
				short = slices.DeleteFunc(short, func(other environment.TopicPartition) bool { return other == tp })
			}
		}
	}
	if len(short) > 0 {
		return behind(short[0])
	}
	return nil
}

func (o *Observer) readFrom(
	ctx context.Context, partitions []environment.TopicPartition, positions environment.Offsets,
) (*kgo.Client, error) {
	from := map[string]map[int32]kgo.Offset{}
	for _, tp := range partitions {
		if from[tp.Topic] == nil {
			from[tp.Topic] = map[int32]kgo.Offset{}
		}
		from[tp.Topic][tp.Partition] = kgo.NewOffset().At(positions[tp])
	}
	return o.env.HarnessClient(ctx, "commit check",
		kgo.ConsumePartitions(from),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(),
		kgo.FetchMaxWait(50*time.Millisecond),
	)
}
