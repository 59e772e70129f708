package scan

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// bounds is the part of a live topic that is to be read. It is fixed first, so a scan of a busy topic ends.
type bounds struct {
	partitions int
	// unread has the offsets of each partition that has any.
	unread map[int32]offsets
	// uncommitted counts, by partition, the offsets in the window that an open transaction holds back.
	uncommitted map[int32]int64
	// passed has the partitions in which a record from --until has come. From that one on, records are passed over,
	// and the offsets reach to the last of them that is stamped inside the window. It is nil if none is passed over.
	passed map[int32]passage
}

// offsets ends before end.
type offsets struct{ next, end int64 }

// passage is the offsets that must be read again, and whether records follow them.
type passage struct {
	offsets
	hasMore bool
}

// again returns the bounds of a second reading, for the records that turned out to be inside the window.
func (b bounds) again() bounds {
	second := bounds{unread: map[int32]offsets{}}
	for partition, p := range b.passed {
		if p.next < p.end {
			second.unread[partition] = p.offsets
		}
	}
	return second
}

func (b bounds) left() (count int64) {
	for _, o := range b.unread {
		count += o.end - o.next
	}
	return count
}

// findBounds needs only Describe on the topic, which Read implies.
//
// It does not ask where --until falls. A broker would answer with the first transaction's marker from then, and a
// marker has the broker's time, which may be days after that of the records around it.
func findBounds(ctx context.Context, client *kgo.Client, topic string, since time.Time) (bounds, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	admin := kadm.NewClient(client)
	listStarts := admin.ListStartOffsets
	if !since.IsZero() {
		listStarts = func(ctx context.Context, topics ...string) (kadm.ListedOffsets, error) {
			return admin.ListOffsetsAfterMilli(ctx, max(0, since.UnixMilli()), topics...)
		}
	}
	var lists []map[int32]kadm.ListedOffset
	for _, list := range []func(context.Context, ...string) (kadm.ListedOffsets, error){
		listStarts, admin.ListEndOffsets, admin.ListCommittedOffsets,
	} {
		listed, err := list(ctx, topic)
		if err := errors.Join(err, listed.Error()); err != nil {
			return bounds{}, topicError(topic, err)
		}
		lists = append(lists, listed[topic])
	}
	starts, ends, stable := lists[0], lists[1], lists[2]
	b := bounds{partitions: len(starts), unread: map[int32]offsets{}, uncommitted: map[int32]int64{}}
	for partition, start := range starts {
		end, hasEnd := ends[partition]
		last, hasLast := stable[partition]
		if !hasEnd || !hasLast || min(start.Offset, end.Offset, last.Offset) < 0 {
			return bounds{}, fmt.Errorf("the cluster gave no offsets for partition %d of %q", partition, topic)
		}
		b.uncommitted[partition] = max(0, end.Offset-max(start.Offset, last.Offset))
		if start.Offset < last.Offset {
			b.unread[partition] = offsets{start.Offset, last.Offset}
		}
	}
	return b, nil
}

func topicError(topic string, err error) error {
	switch {
	case errors.Is(err, kerr.UnknownTopicOrPartition), errors.Is(err, kerr.InvalidTopicException):
		return exit.Usage("the cluster has no topic %q; a dump that is read beside a cluster needs a path, as in ./%s",
			topic, topic)
	case errors.Is(err, kerr.TopicAuthorizationFailed):
		return fmt.Errorf("this user may not read the topic %q; a scan needs the right Read on it, and no other", topic)
	case errors.Is(err, kerr.OffsetOutOfRange):
		return fmt.Errorf("retention or a truncation took records of %q before they were read; "+
			"start later, with --since", topic)
	}
	return fmt.Errorf("read the topic %q: %w", topic, err)
}
