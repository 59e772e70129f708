package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
	"github.com/ordeal-harness/ordeal/clusters/connection"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
)

// patience is how long a live scan waits for an answer, or for its next record. It outlasts a failover.
const patience = 30 * time.Second

// fetchBytes bounds the answer of one broker, and so the memory that decoded records take.
const fetchBytes = 2 << 20

// readLive only reads: the client has no group, so it joins none and commits nothing, and it creates no topic.
func (l *loader) readLive(ctx context.Context, flags connection.Flags) error {
	remote, err := flags.Remote()
	if err != nil {
		return exit.With(exit.BadInput, err)
	}
	l.status("connecting to " + remote.String())
	options := []kgo.Opt{
		kgo.ClientID("ordeal-scan"),
		kgo.WithPools(new(fetchPool)),
		kgo.FetchMaxBytes(fetchBytes),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(),                    // a partition may end in a transaction's marker
		kgo.ConsumeResetOffset(kgo.NoResetOffset()), // a jump would look like lost records
		kgo.FetchMaxWait(100 * time.Millisecond),    // a partition at its end must not hold up the others
	}
	client, err := remote.Client(ctx, options...)
	if err != nil {
		return err
	}
	defer client.Close()
	b, err := findBounds(ctx, client, l.topic, l.window.Since)
	if err != nil {
		return err
	}
	if !l.window.Until.IsZero() {
		b.passed = map[int32]passage{}
	}
	if err := cmp.Or(l.fetch(ctx, client, b), l.wait()); err != nil {
		return err
	}
	if second := b.again(); len(second.unread) > 0 {
		rereader, err := remote.Client(ctx, options...)
		if err != nil {
			return err
		}
		defer rereader.Close()
		if err := cmp.Or(l.fetch(ctx, rereader, second), l.wait()); err != nil {
			return err
		}
		maps.Copy(b.unread, second.unread)
	}
	for partition, p := range b.passed {
		if p.hasMore {
			l.log.EndsEarly(partition)
			delete(b.uncommitted, partition)
		}
	}
	source := topiccheck.Source{Name: remote.String(), Format: "live", Records: l.added.Load()}
	for _, count := range b.uncommitted {
		source.Uncommitted += count
	}
	if len(b.unread) > 0 {
		source.Incomplete = fmt.Sprintf("nothing came for %s, with %s offsets left in the partitions %v",
			l.patience, humanize.Comma(b.left()), slices.Sorted(maps.Keys(b.unread)))
	}
	l.log.Topic = l.topic
	l.log.Partitions = b.partitions
	l.log.Sources = append(l.log.Sources, source)
	return nil
}

// fetch reads until b has nothing unread, or nothing has come for too long.
func (l *loader) fetch(ctx context.Context, client *kgo.Client, b bounds) error {
	starts := map[int32]kgo.Offset{}
	for partition, o := range b.unread {
		starts[partition] = kgo.NewOffset().At(o.next)
	}
	client.AddConsumePartitions(map[string]map[int32]kgo.Offset{l.topic: starts})
	total := b.left()
	for len(b.unread) > 0 {
		waiting, cancel := context.WithTimeout(ctx, l.patience)
		fetches := client.PollFetches(waiting)
		cancel()
		switch err := fetches.Err(); {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, context.DeadlineExceeded):
			return nil
		case err != nil:
			return topicError(l.topic, err)
		}
		fetches.EachPartition(func(p kgo.FetchTopicPartition) { l.take(client, b, p) })
		l.status(fmt.Sprintf("reading %s: %s records, %d%% of the way to its end",
			l.topic, humanize.Comma(l.added.Load()), 100*(total-b.left())/total))
	}
	return nil
}

// take gives a worker the records that are within bounds.
func (l *loader) take(client *kgo.Client, b bounds, p kgo.FetchTopicPartition) {
	o, wanted := b.unread[p.Partition]
	if !wanted || len(p.Records) == 0 {
		return
	}
	records := p.Records[:sort.Search(len(p.Records), func(i int) bool { return p.Records[i].Offset >= o.end })]
	o.next = p.Records[len(p.Records)-1].Offset + 1
	if b.passed != nil {
		records = l.beforeUntil(b, p.Partition, records)
	}
	b.unread[p.Partition] = o
	if o.next >= o.end {
		delete(b.unread, p.Partition)
		client.PauseFetchPartitions(map[string][]int32{l.topic: {p.Partition}})
	}
	w := <-l.idle
	l.start(w, func() {
		for _, r := range records {
			if !r.Attrs.IsControl() {
				w.add(r)
			}
			r.Recycle()
		}
	})
}

// beforeUntil returns the records before the partition's first from --until. The rest take no memory, but their times
// are looked at, since that one may only have come from a clock that runs ahead.
func (l *loader) beforeUntil(b bounds, partition int32, records []*kgo.Record) []*kgo.Record {
	p, isPast := b.passed[partition]
	kept := 0
	if !isPast {
		until := l.window.Until.UnixMilli()
		kept = slices.IndexFunc(records, func(r *kgo.Record) bool {
			return !r.Attrs.IsControl() && r.Timestamp.UnixMilli() >= until
		})
		if kept < 0 {
			return records
		}
		p.next = records[kept].Offset
	}
	for _, r := range records[kept:] {
		if !r.Attrs.IsControl() {
			if p.hasMore = !l.window.Has(r.Timestamp.UnixMilli()); !p.hasMore {
				p.end = r.Offset + 1
			}
		}
		r.Recycle()
	}
	b.passed[partition] = p
	return records[:kept]
}
