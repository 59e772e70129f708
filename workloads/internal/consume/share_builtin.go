package consume

import (
	"context"
	"errors"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/workloads/internal/driverproc"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// builtInSharer is franz-go's share consumer.
type builtInSharer struct {
	member *member
	kafka  *kgo.Client
}

func newBuiltInSharer(m *member) (*builtInSharer, error) {
	config := m.spec.Config
	opts := m.env.ClientOptions(m.lifetime, driverproc.ClientID(m.label), environment.Timing{
		RequestTimeout: spec.Millis(config.RequestTimeout),
		RetryBackoff:   spec.Millis(config.RetryBackoff),
		MetadataMaxAge: spec.Millis(config.MetadataMaxAge),
	})
	kafka, err := kgo.NewClient(append(opts,
		kgo.Dialer(m.lifetime.Dial),
		kgo.ShareGroup(m.group.id),
		kgo.ConsumeTopics(m.spec.InputTopic(m.env.Topic)),
		kgo.ShareMaxRecords(int32(config.MaxPollRecords)),
		kgo.FetchMaxWait(spec.Millis(config.FetchMaxWait)),
		kgo.FetchMinBytes(int32(config.FetchMinBytes)),
		kgo.FetchMaxBytes(int32(config.FetchMaxBytes)),
	)...)
	return &builtInSharer{member: m, kafka: kafka}, err
}

func (s *builtInSharer) acquire() (kgo.Fetches, error) {
	ctx, cancel := context.WithTimeout(s.member.lifetime, idlePoll)
	defer cancel()
	fetches := s.kafka.PollRecords(ctx, s.member.spec.Config.MaxPollRecords)
	if ctx.Err() != nil {
		return fetches, nil
	}
	if errors.Is(fetches.Err(), kerr.UnknownTopicID) {
		s.member.stopping.Store(true) // as for a member of a consumer group
	}
	return fetches, fetches.Err()
}

func (s *builtInSharer) acknowledge(acks []acknowledgement) error {
	for _, ack := range acks {
		ack.record.Ack(ack.status)
	}
	ctx, cancel := context.WithTimeout(s.member.lifetime, requestTimeout)
	defer cancel()
	return s.kafka.FlushAcks(ctx)
}

func (s *builtInSharer) close() { s.kafka.Close() }
