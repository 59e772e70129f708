// The driver of franz-go, for versions other than the one that Ordeal is built with.
package main

import (
	"context"
	"hash/crc32"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"driver/protocol"
)

func main() { protocol.Serve("franz-go", newProducer, newConsumer) }

// open lays the properties that are given over opts. Each of timers takes a property's milliseconds.
func open(s protocol.Settings, timers map[string]func(time.Duration) kgo.Opt, opts ...kgo.Opt) (*kgo.Client, error) {
	timers["metadata.max.age.ms"] = kgo.MetadataMaxAge
	timers["retry.backoff.ms"] = func(d time.Duration) kgo.Opt {
		return kgo.RetryBackoffFn(func(int) time.Duration { return d })
	}
	for name, option := range timers {
		if _, given := s[name]; given {
			opts = append(opts, option(s.Millis(name, 0)))
		}
	}
	return kgo.NewClient(append(opts, kgo.SeedBrokers(s.Servers()...), kgo.ClientID(s["client.id"]),
		kgo.MetadataMinAge(100*time.Millisecond),
		kgo.WithLogger(logger{kgo.BasicLogger(os.Stderr, kgo.LogLevelWarn, nil)}))...)
}

// logger reports offset resets, which some versions show nowhere else.
type logger struct{ kgo.Logger }

func (logger) Level() kgo.LogLevel { return kgo.LogLevelInfo }

func (l logger) Log(level kgo.LogLevel, message string, pairs ...any) {
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i] == "partition" && strings.HasPrefix(message, "received OFFSET_OUT_OF_RANGE") {
			protocol.Reset(pairs[i+1])
		}
	}
	if level <= l.Logger.Level() {
		l.Logger.Log(level, message, pairs...)
	}
}

func timer[O kgo.Opt](option func(time.Duration) O) func(time.Duration) kgo.Opt {
	return func(d time.Duration) kgo.Opt { return option(d) }
}

type producer struct {
	*kgo.Client
	// hasOffsets is false with acks=0, where the library makes offsets up.
	hasOffsets bool
}

func newProducer(s protocol.Settings, topic string) (protocol.Producer, error) {
	acks := s.Int("acks", -1)
	required := map[int]kgo.Acks{-1: kgo.AllISRAcks(), 0: kgo.NoAck(), 1: kgo.LeaderAck()}
	opts := []kgo.Opt{kgo.DefaultProduceTopic(topic), kgo.RequiredAcks(required[acks])}
	if retries := s.Int("retries", -1); retries >= 0 {
		opts = append(opts, kgo.RecordRetries(retries))
	}
	if s["enable.idempotence"] == "false" {
		inFlight := s.Int("max.in.flight.requests.per.connection", 1)
		opts = append(opts, kgo.DisableIdempotentWrite(), kgo.MaxProduceRequestsInflightPerBroker(inFlight))
	}
	if id := s["transactional.id"]; id != "" {
		opts = append(opts, kgo.TransactionalID(id))
	}
	codecs := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}
	if codec, given := codecs[s["compression.type"]]; given {
		opts = append(opts, kgo.ProducerBatchCompression(codec))
	}
	partitioners := map[string]kgo.Partitioner{
		"crc32":       kgo.StickyKeyPartitioner(kgo.SaramaHasher(crc32.ChecksumIEEE)),
		"round-robin": kgo.RoundRobinPartitioner(),
		"sticky":      kgo.StickyPartitioner(),
	}
	if partitioner, given := partitioners[s["partitioner"]]; given {
		opts = append(opts, kgo.RecordPartitioner(partitioner))
	}
	if size := s.Int("batch.size", 0); size > 0 {
		opts = append(opts, kgo.ProducerBatchMaxBytes(int32(size)))
	}
	if half := s.Millis("request.timeout.ms", 0) / 2; half > 0 { // the library waits for the sum of these
		opts = append(opts, kgo.ProduceRequestTimeout(half), kgo.RequestTimeoutOverhead(half))
	}
	client, err := open(s, map[string]func(time.Duration) kgo.Opt{
		"linger.ms":              timer(kgo.ProducerLinger),
		"delivery.timeout.ms":    timer(kgo.RecordDeliveryTimeout),
		"transaction.timeout.ms": timer(kgo.TransactionTimeout),
	}, opts...)
	return producer{client, acks != 0}, err
}

func (p producer) Send(id string, key, value []byte) {
	p.Produce(context.Background(), &kgo.Record{Key: key, Value: value}, func(r *kgo.Record, err error) {
		if !p.hasOffsets {
			r.Offset = -1
		}
		protocol.Ended(id, r.Partition, r.Offset, err)
	})
}

func (p producer) Begin() error { return p.BeginTransaction() }

func (p producer) End(commit bool) error {
	return p.EndTransaction(context.Background(), kgo.TransactionEndTry(commit))
}
