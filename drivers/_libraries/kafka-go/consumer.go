package main

import (
	"context"
	"log"
	"strings"
	"sync/atomic"
	"time"

	"github.com/segmentio/kafka-go"

	"driver/protocol"
)

// consumer works out when a partition's position is new, which a Reader does not say. A rebalance
// is counted when it begins and logged when it has ended. In between, any record may be the first.
type consumer struct {
	*kafka.Reader
	maxRecords int
	auto       bool
	begun      int64
	ended      atomic.Int64
	// lastRebalance holds the rebalance after which each partition gave its last record.
	lastRebalance map[int]int64
}

func newConsumer(s protocol.Settings, topic string) (protocol.Consumer, error) {
	c := &consumer{
		maxRecords:    s.Int("max.poll.records", 500),
		auto:          s["enable.auto.commit"] == "true",
		lastRebalance: map[int]int64{},
	}
	config := kafka.ReaderConfig{
		Brokers: s.Servers(), GroupID: s["group.id"], Topic: topic,
		Dialer:         &kafka.Dialer{ClientID: s["client.id"], Timeout: 10 * time.Second},
		SessionTimeout: s.Millis("session.timeout.ms", 0), HeartbeatInterval: s.Millis("heartbeat.interval.ms", 0),
		RebalanceTimeout: s.Millis("rebalance.timeout.ms", 0), JoinGroupBackoff: s.Millis("retry.backoff.ms", 0),
		MaxWait:  s.Millis("fetch.max.wait.ms", 0),
		MinBytes: s.Int("fetch.min.bytes", 0), MaxBytes: s.Int("max.partition.fetch.bytes", 0),
		ReadBackoffMin: s.Millis("retry.backoff.ms", 0), ReadBackoffMax: s.Millis("retry.backoff.ms", 0),
		WatchPartitionChanges: true, PartitionWatchInterval: s.Millis("metadata.max.age.ms", 0),
		ErrorLogger: kafka.LoggerFunc(func(format string, values ...any) {
			if strings.HasPrefix(format, "the kafka reader is reading before the first offset for partition") {
				protocol.Reset(values[0])
			}
			log.Printf(format, values...)
		}),
		Logger: kafka.LoggerFunc(func(format string, _ ...any) {
			if strings.HasPrefix(format, "subscribed to") && c.ended.Add(1) == 1 {
				protocol.Assigned()
			}
		}),
	}
	if c.auto {
		config.CommitInterval = s.Millis("auto.commit.interval.ms", 0)
	}
	if s["auto.offset.reset"] == "latest" {
		config.StartOffset = kafka.LastOffset
	}
	if s["isolation.level"] == "read_committed" {
		config.IsolationLevel = kafka.ReadCommitted
	}
	if s["partition.assignment.strategy"] == "round-robin" {
		config.GroupBalancers = []kafka.GroupBalancer{kafka.RoundRobinGroupBalancer{}}
	}
	c.Reader = kafka.NewReader(config)
	return c, nil
}

// Poll commits, under auto-commit, before the records are processed. That is what ReadMessage does.
func (c *consumer) Poll() error {
	var polled []kafka.Message
	for timeout := protocol.PollTimeout; len(polled) < c.maxRecords; timeout = time.Millisecond {
		ended := c.ended.Load()
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		m, err := c.FetchMessage(ctx)
		cancel()
		if err != nil {
			break // the ErrorLogger has any error but the time-out
		}
		c.begun += c.Stats().Rebalances
		if c.begun > ended {
			ended = -1
		}
		if ended < 0 || c.lastRebalance[m.Partition] != ended {
			protocol.Assigned(int32(m.Partition))
		}
		c.lastRebalance[m.Partition] = ended
		polled = append(polled, m)
		protocol.Record(int32(m.Partition), m.Offset, m.Key, m.Value)
	}
	if !c.auto || len(polled) == 0 {
		return nil
	}
	return c.commit(polled)
}

func (c *consumer) Commit(next map[int32]int64) error {
	var last []kafka.Message
	for partition, offset := range next {
		last = append(last, kafka.Message{Topic: c.Config().Topic, Partition: int(partition), Offset: offset - 1})
	}
	return c.commit(last)
}

func (c *consumer) commit(messages []kafka.Message) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return c.CommitMessages(ctx, messages...)
}
