package drive

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/effects"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/produce"
)

// Log follows the topic that a driven program writes, to tell when that is complete. It records nothing: the history
// has the log from the final read.
type Log struct {
	env    *environment.Environment
	findID func(*kgo.Record) (uint64, error)

	cancel    context.CancelFunc
	following sync.WaitGroup

	// IDs holds each record that has been seen.
	IDs environment.IDSet

	mu sync.Mutex
	// next holds the offset after the last record read, and lastRecord is when that was.
	next       environment.Offsets
	lastRecord time.Time
	latest     map[uint32]produce.Write
}

// Follow reads env.Topic until Stop.
func Follow(ctx context.Context, env *environment.Environment) (*Log, error) {
	client, err := env.HarnessClient(ctx, "log reader",
		kgo.ConsumeTopics(env.Topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // a log may end with a transaction's marker
		kgo.FetchMaxWait(100*time.Millisecond),
	)
	if err != nil {
		return nil, err
	}
	l := &Log{
		env:    env,
		findID: effects.RecordIDs(*env.Application, env.Secrets),
		next:   environment.Offsets{},
		latest: map[uint32]produce.Write{},
	}
	ctx, l.cancel = context.WithCancel(ctx)
	l.following.Go(func() {
		defer client.Close()
		for ctx.Err() == nil {
			client.PollFetches(ctx).EachRecord(l.read)
		}
	})
	return l, nil
}

func (l *Log) read(r *kgo.Record) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.next[environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}] = r.Offset + 1
	if r.Attrs.IsControl() {
		return
	}
	l.lastRecord = time.Now()
	id := l.RecordID(r)
	if input, sent := l.env.Inputs.Get(id); sent {
		l.IDs.Add(id)
		l.latest[input.Entity] = produce.Write{ID: id, Partition: r.Partition}
	}
}

// RecordID returns the id in a record that the program wrote. If there is none, it ends the run.
func (l *Log) RecordID(r *kgo.Record) uint64 {
	id, err := l.decodeID(r)
	if err != nil {
		l.env.Fail(fmt.Errorf("the record at offset %d of partition %d of %s names no request: %w",
			r.Offset, r.Partition, r.Topic, err))
	}
	return id
}

func (l *Log) decodeID(r *kgo.Record) (uint64, error) {
	codec, err := l.env.Codec(l.env.Application)
	decoded := &kgo.Record{Topic: r.Topic, Key: r.Key, Value: r.Value, Headers: r.Headers}
	if codec != nil {
		decoded.Value, err = codec.Decode(r.Topic, r.Value)
	}
	if err != nil {
		return 0, err
	}
	return l.findID(decoded)
}

// Latest returns the entity's record that was read last.
func (l *Log) Latest(entity int) produce.Write {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.latest[uint32(entity)]
}

// LastRecord returns when a record was last read, and an error unless all below these ends have been.
func (l *Log) LastRecord(ends environment.Offsets) (time.Time, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for tp, end := range ends.Of(l.env.Topic) {
		if at := l.next[tp]; at < end {
			return l.lastRecord, fmt.Errorf("the log was read to %d of %d in %s", at, end, tp.Describe())
		}
	}
	return l.lastRecord, nil
}

// Stop ends the reading.
func (l *Log) Stop() {
	l.cancel()
	l.following.Wait()
}
