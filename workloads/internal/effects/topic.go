package effects

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	outputPlaceholder = "{{output}}"
	rereadTimeout     = time.Minute
)

// topicKind is `topic: "{{output}}"`: each committed record of a topic that the run creates is one effect.
func topicKind() kind {
	return kind{
		key: "topic",
		validate: func(value string) error {
			if value != outputPlaceholder {
				return fmt.Errorf("only the topic that Ordeal names is supported: write %q", outputPlaceholder)
			}
			return nil
		},
		open: func(run Run, _ string) (Source, error) {
			return &topicSource{
				run:   run,
				topic: spec.ApplicationTopic(run.Env.Topic),
				ids:   newIDFinder(*run.Env.Application, run.Env.Secrets),
				seed:  maphash.MakeSeed(),
				next:  environment.Offsets{},
			}, nil
		},
		topic: func(input, _ string) string { return spec.ApplicationTopic(input) },
	}
}

type topicSource struct {
	run   Run
	topic string
	ids   idFinder
	seed  maphash.Seed

	mu sync.Mutex
	// next holds the offset after the last record read, and digest sums up the records and their places.
	next   environment.Offsets
	digest uint64
}

func (s *topicSource) Address() string { return s.topic }

func (s *topicSource) Follow(ctx context.Context, report func(Effect)) error {
	client, err := s.run.Env.HarnessClient(ctx, "output reader",
		kgo.ConsumeTopics(s.topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.KeepControlRecords(), // a log may end with a transaction's marker
		kgo.FetchMaxWait(100*time.Millisecond),
	)
	if err != nil {
		return err
	}
	defer client.Close()
	for ctx.Err() == nil {
		client.PollFetches(ctx).EachRecord(func(r *kgo.Record) { s.read(r, report) })
	}
	return nil
}

func (s *topicSource) read(r *kgo.Record, report func(Effect)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tp := environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}
	if r.Offset < s.next[tp] {
		return // the log was truncated, which Verify finds
	}
	s.next[tp] = r.Offset + 1
	if r.Attrs.IsControl() {
		return
	}
	e := effectOf(r)
	s.digest += s.hash(e)
	report(e)
}

func effectOf(r *kgo.Record) Effect {
	headers := map[string]string{}
	for _, h := range r.Headers {
		headers[h.Key] = string(h.Value)
	}
	tp := environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}
	return Effect{Body: r.Value, Headers: headers, Position: &Position{TopicPartition: tp, Offset: r.Offset}}
}

func (s *topicSource) CheckCaughtUp(ctx context.Context) error {
	ends, err := s.run.Observer.StableEnds(ctx)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for tp, end := range ends.Of(s.topic) {
		if at := s.next[tp]; at < end {
			return fmt.Errorf("the application's output was read to %d of %d in %s", at, end, tp.Describe())
		}
	}
	return nil
}

// Verify reads the topic again, since a fault may have cut records off its log.
func (s *topicSource) Verify(ctx context.Context) error {
	var digest uint64
	err := s.run.Observer.Scan(ctx, s.next, rereadTimeout, func(b observe.Batch) {
		for _, r := range b.Records {
			digest += s.hash(effectOf(r))
		}
	})
	if err != nil || digest != s.digest {
		return errors.Join(errors.New("the output topic no longer holds all that was read from it"), err)
	}
	return nil
}

// hash covers what the history has of an effect: its place, and its input's id.
func (s *topicSource) hash(e Effect) uint64 {
	id, _ := s.ids.find(e) // an effect without one has failed the run
	return maphash.Comparable(s.seed, [3]int64{int64(e.Position.Partition), e.Position.Offset, int64(id)})
}
