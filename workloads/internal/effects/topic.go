package effects

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"regexp"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/workloads/internal/codec"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/observe"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

const (
	topicKey          = "topic"
	inputPlaceholder  = "{{input}}"
	outputPlaceholder = "{{output}}"
	rereadTimeout     = time.Minute
)

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// topicKind is `topic: NAME`: each committed record of a topic that the run creates is one effect.
func topicKind() kind {
	name := func(s Stage, e spec.Effect) string {
		return spec.Fill(e.Source[topicKey], map[string]string{"input": s.Input, "output": s.Output})
	}
	return kind{
		key: topicKey,
		validate: func(e spec.Effect, _ []spec.Effect) error {
			err := spec.CheckPlaceholders(e.Source[topicKey], []string{"input", "output"})
			if err == nil && !topicName.MatchString(name(Stage{Input: "i", Output: "o"}, e)) {
				err = errors.New("a topic's name has only letters, digits, dots, hyphens and underscores")
			}
			return keyerr.Under(topicKey, err)
		},
		stream: func(run Run, e spec.Effect) (Stream, error) {
			s := &topicSource{run: run, topic: name(run.Stage, e), seed: maphash.MakeSeed()}
			if s.topic == run.Stage.Input && run.Stage.Application.Drive == nil {
				return nil, errors.New("the application reads that topic, so each input would count as its own effect")
			}
			s.next = environment.Offsets{}
			var err error
			s.codec, err = run.Env.Codec(&run.Stage.Application)
			return s, err
		},
		log:   name,
		keyed: true,
	}
}

type topicSource struct {
	run   Run
	topic string
	// codec is nil if the records are JSON or text.
	codec *codec.Codec
	seed  maphash.Seed

	mu sync.Mutex
	// next holds the offset after the last record read, and digest sums up the records and their places.
	next   environment.Offsets
	digest uint64
}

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
		for r := range client.PollFetches(ctx).RecordsAll() {
			if err := s.read(r, report); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *topicSource) read(r *kgo.Record, report func(Effect)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	tp := environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}
	if r.Offset < s.next[tp] {
		return nil // the log was truncated, which Verify finds
	}
	s.next[tp] = r.Offset + 1
	if r.Attrs.IsControl() {
		return nil
	}
	s.digest += s.hash(r)
	e := effectOf(r)
	if s.codec != nil && len(r.Value) > 0 {
		decoded, err := s.codec.Decode(r.Topic, r.Value)
		switch {
		case err == nil:
			e.Body = decoded
		case errors.Is(err, codec.ErrRefused):
			e.Unreadable = err
		default:
			return err
		}
	}
	report(e)
	return nil
}

func effectOf(r *kgo.Record) Effect {
	headers := map[string]string{}
	for _, h := range r.Headers {
		headers[h.Key] = string(h.Value)
	}
	tp := environment.TopicPartition{Topic: r.Topic, Partition: r.Partition}
	at := &Position{TopicPartition: tp, Offset: r.Offset, Time: r.Timestamp}
	return Effect{Body: r.Value, Key: string(r.Key), Headers: headers, Position: at}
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
			digest += s.hash(r)
		}
	})
	if err != nil || digest != s.digest {
		return errors.Join(fmt.Errorf("the output topic %s no longer holds all that was read from it", s.topic), err)
	}
	return nil
}

func (s *topicSource) hash(r *kgo.Record) uint64 {
	return maphash.Comparable(s.seed, [3]uint64{uint64(r.Partition), uint64(r.Offset), maphash.Bytes(s.seed, r.Value)})
}
