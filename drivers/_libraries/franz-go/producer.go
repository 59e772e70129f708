package main

import (
	"context"
	"hash/crc32"

	"github.com/twmb/franz-go/pkg/kgo"

	"driver/protocol"
)

type producer struct {
	*kgo.Client
	// hasOffsets is false with acks=0, where the library makes offsets up.
	hasOffsets bool
}

func newProducer(s protocol.Settings, topic string) (protocol.Producer, error) {
	client, err := kgo.NewClient(producerOptions(s, topic)...)
	return producer{client, s["acks"] != "0"}, err
}

func producerOptions(s protocol.Settings, topic string) []kgo.Opt {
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
	return append(opts, common(s, timers{
		"linger.ms":              timer(kgo.ProducerLinger),
		"delivery.timeout.ms":    timer(kgo.RecordDeliveryTimeout),
		"transaction.timeout.ms": timer(kgo.TransactionTimeout),
	})...)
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
