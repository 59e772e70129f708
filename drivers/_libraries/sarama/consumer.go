package main

import (
	"context"
	"errors"
	"log"
	"slices"
	"time"

	"github.com/IBM/sarama"

	"driver/protocol"
)

// consumer turns sarama's callbacks into polls: each waits until a poll runs its step.
type consumer struct {
	group      sarama.ConsumerGroup
	admin      sarama.ClusterAdmin
	id, topic  string
	maxRecords int
	auto       bool
	// cooperative says that claims come and go within a session.
	cooperative bool
	steps       chan func()

	// Only steps and commands touch these. session is nil between generations.
	session sarama.ConsumerGroupSession
	polled  []*sarama.ConsumerMessage
	// dropping says that the session's remaining records are not to be handed out.
	dropping bool
}

func newConsumer(s protocol.Settings, topic string) (protocol.Consumer, error) { return join(s, topic) }

func join(s protocol.Settings, topic string) (*consumer, error) {
	c := configure(s)
	g := &c.Consumer.Group
	offsets := &c.Consumer.Offsets
	c.RackID = s["client.rack"]
	g.InstanceId = s["group.instance.id"]
	g.Session.Timeout = s.Millis("session.timeout.ms", g.Session.Timeout)
	g.Heartbeat.Interval = s.Millis("heartbeat.interval.ms", g.Heartbeat.Interval)
	g.Rebalance.Timeout = s.Millis("rebalance.timeout.ms", g.Rebalance.Timeout)
	g.Rebalance.Retry.Backoff = s.Millis("retry.backoff.ms", g.Rebalance.Retry.Backoff)
	c.Consumer.Retry.Backoff = s.Millis("retry.backoff.ms", c.Consumer.Retry.Backoff)
	c.Consumer.MaxWaitTime = s.Millis("fetch.max.wait.ms", c.Consumer.MaxWaitTime)
	c.Consumer.Fetch.Default = int32(s.Int("max.partition.fetch.bytes", int(c.Consumer.Fetch.Default)))
	c.Consumer.Fetch.Min = int32(s.Int("fetch.min.bytes", int(c.Consumer.Fetch.Min)))
	offsets.AutoCommit.Enable = s["enable.auto.commit"] == "true"
	offsets.AutoCommit.Interval = s.Millis("auto.commit.interval.ms", offsets.AutoCommit.Interval)
	if s["auto.offset.reset"] == "earliest" {
		offsets.Initial = sarama.OffsetOldest
	}
	if s["isolation.level"] == "read_committed" {
		c.Consumer.IsolationLevel = sarama.ReadCommitted
	}
	if assignor, given := s["partition.assignment.strategy"]; given {
		g.Rebalance.GroupStrategies = []sarama.BalanceStrategy{strategy(assignor)}
	}
	client, err := retryOpen(func() (sarama.Client, error) { return sarama.NewClient(s.Servers(), c) })
	if err != nil {
		return nil, err
	}
	m := &consumer{
		id: s["group.id"], topic: topic, maxRecords: s.Int("max.poll.records", 500),
		auto: offsets.AutoCommit.Enable, steps: make(chan func()),
		cooperative: s["partition.assignment.strategy"] == "cooperative-sticky",
	}
	m.admin, err = retryOpen(func() (sarama.ClusterAdmin, error) { return sarama.NewClusterAdmin(s.Servers(), c) })
	if err != nil {
		return nil, err
	}
	if m.group, err = sarama.NewConsumerGroupFromClient(m.id, client); err == nil {
		go m.consume()
	}
	return m, err
}

// strategy uses the deprecated variables, since older versions have no constructors.
func strategy(assignor string) sarama.BalanceStrategy {
	switch assignor {
	case "round-robin":
		return sarama.BalanceStrategyRoundRobin
	case "sticky":
		return sarama.BalanceStrategySticky
	case "cooperative-sticky":
		return cooperativeSticky()
	}
	return sarama.BalanceStrategyRange
}

func (c *consumer) consume() {
	for {
		err := c.group.Consume(context.Background(), []string{c.topic}, c)
		if errors.Is(err, sarama.ErrClosedConsumerGroup) {
			return
		}
		if err != nil {
			log.Print(err)
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func (c *consumer) Setup(session sarama.ConsumerGroupSession) error {
	c.steps <- func() {
		c.session = session
		protocol.Assigned(session.Claims()[c.topic]...)
	}
	return nil
}

func (c *consumer) Cleanup(session sarama.ConsumerGroupSession) error {
	c.steps <- func() {
		c.session = nil
		c.polled = nil
		protocol.Revoked(session.Claims()[c.topic]...)
	}
	return nil
}

func (c *consumer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	if c.cooperative {
		c.steps <- func() { protocol.Assigned(claim.Partition()) }
		defer c.revoke(claim.Partition())
	}
	for m := range claim.Messages() {
		select {
		case c.steps <- func() {
			if !c.dropping {
				c.polled = append(c.polled, m)
				protocol.Record(m.Partition, m.Offset, m.Key, m.Value)
			}
		}:
		case <-session.Context().Done():
			return nil
		}
	}
	return nil
}

// revoke holds a claim until the next poll. Its records of that poll will not be processed, so they are not marked.
func (c *consumer) revoke(partition int32) {
	c.steps <- func() {
		c.polled = slices.DeleteFunc(c.polled, func(m *sarama.ConsumerMessage) bool { return m.Partition == partition })
		protocol.Revoked(partition)
	}
}

// Poll first marks what the last poll returned, which has been processed since.
func (c *consumer) Poll() error {
	for _, m := range c.polled {
		if c.auto {
			c.session.MarkMessage(m, "")
		}
	}
	c.polled = nil
	for timeout := protocol.PollTimeout; len(c.polled) < c.maxRecords; timeout = time.Millisecond {
		select {
		case step := <-c.steps:
			step()
		case <-time.After(timeout):
			return nil
		}
	}
	return nil
}

// Commit reads the offsets back, since sarama does not say how a commit ended.
func (c *consumer) Commit(next map[int32]int64) error {
	if c.session == nil {
		return errors.New("the group is rebalancing")
	}
	for partition, offset := range next {
		c.session.MarkOffset(c.topic, partition, offset, "")
	}
	c.session.Commit()
	stored, err := c.admin.ListConsumerGroupOffsets(c.id, c.session.Claims())
	if err != nil {
		return err
	}
	for partition, offset := range next {
		if block := stored.GetBlock(c.topic, partition); block == nil || block.Offset != offset {
			return errors.New("the coordinator does not have the offset")
		}
	}
	return nil
}

func (c *consumer) Close() error {
	closed := make(chan error)
	go func() { closed <- c.group.Close() }()
	for {
		select {
		case step := <-c.steps:
			step()
		case err := <-closed:
			return err
		}
	}
}
