// The driver of kafka-go: an asynchronous Writer, and a Reader with a GroupID.
package main

import (
	"context"
	"errors"
	"log"
	"time"

	"github.com/segmentio/kafka-go"

	"driver/protocol"
)

func main() {
	protocol.Serve(protocol.Library{Name: "kafka-go", NewProducer: newProducer, NewConsumer: newConsumer})
}

var errNoTransactions = errors.New("kafka-go's Writer has no transactions")

type producer struct{ *kafka.Writer }

func newProducer(s protocol.Settings, topic string) (protocol.Producer, error) {
	w := &kafka.Writer{
		Addr: kafka.TCP(s.Servers()...), Topic: topic, Async: true, ErrorLogger: kafka.LoggerFunc(log.Printf),
		Transport:    &kafka.Transport{ClientID: s["client.id"], MetadataTTL: s.Millis("metadata.max.age.ms", 0)},
		RequiredAcks: kafka.RequiredAcks(s.Int("acks", 0)),
		// To the Writer, a zero means its default.
		MaxAttempts:     s.Int("retries", -1) + 1,
		BatchBytes:      int64(s.Int("batch.size", 0)),
		WriteTimeout:    s.Millis("request.timeout.ms", 0),
		WriteBackoffMin: s.Millis("retry.backoff.ms", 0),
		Balancer: map[string]kafka.Balancer{
			"murmur2": kafka.Murmur2Balancer{}, "crc32": kafka.CRC32Balancer{},
			"fnv1a": &kafka.Hash{}, "round-robin": &kafka.RoundRobin{},
		}[s["partitioner"]],
		Compression: map[string]kafka.Compression{
			"gzip": kafka.Gzip, "snappy": kafka.Snappy, "lz4": kafka.Lz4, "zstd": kafka.Zstd,
		}[s["compression.type"]],
	}
	if _, given := s["linger.ms"]; given {
		w.BatchTimeout = max(s.Millis("linger.ms", 0), time.Nanosecond)
	}
	w.Completion = func(messages []kafka.Message, err error) {
		for _, m := range messages {
			if w.RequiredAcks == kafka.RequireNone {
				m.Partition, m.Offset = -1, -1
			}
			protocol.Ended(m.WriterData.(string), int32(m.Partition), m.Offset, err)
		}
	}
	return producer{w}, nil
}

func (p producer) Send(id string, key, value []byte) {
	message := kafka.Message{Key: key, Value: value, WriterData: id}
	if err := p.WriteMessages(context.Background(), message); err != nil {
		protocol.Ended(id, -1, -1, err)
	}
}

func (producer) Begin() error { return errNoTransactions }

func (producer) End(bool) error { return errNoTransactions }
