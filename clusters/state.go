package clusters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
)

// A wait looks again after firstPoll, and then ever later, up to pollEvery.
const (
	firstPoll = 5 * time.Millisecond
	pollEvery = 50 * time.Millisecond
)

// Partition is what the brokers say of one partition. Leader is -1 while it has none.
type Partition struct {
	Topic             string
	ID, Leader, Epoch int32
	Replicas, ISR     []int32
}

// Partitions returns the newest view that any broker has of these topics, in order of topic and id.
// It is empty if no broker answers.
func (c *Cluster) Partitions(ctx context.Context, topics ...string) []Partition {
	var partitions []Partition
	for _, p := range c.admin.Metadata(ctx, c.answering()).Newest() {
		if slices.Contains(topics, p.Topic) {
			partitions = append(partitions, Partition(p))
		}
	}
	return partitions
}

// answering returns the brokers that no fault keeps from answering.
func (c *Cluster) answering() []int32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(c.Brokers(), func(id int32) bool { return c.unresponsive[id] > 0 })
}

// Controller returns the active controller, or -1 if none is known. With ZooKeeper it is a broker.
func (c *Cluster) Controller(ctx context.Context) int32 {
	switch {
	case !is[controllerHost](c.backend):
		return -1
	case c.zooKeeper:
		return c.admin.Metadata(ctx, c.answering()).Controller()
	}
	return c.admin.Quorum(ctx, c.answering()).Leader
}

// Coordinator returns the broker that coordinates a group or a transactional id, or -1.
func (c *Cluster) Coordinator(ctx context.Context, key string, transactional bool) int32 {
	return c.admin.Coordinator(ctx, c.answering(), key, transactional)
}

// Healthy returns nil if every node is up and every replica of every topic in sync, and otherwise
// says what is wrong.
func (c *Cluster) Healthy(ctx context.Context) error {
	c.mu.Lock()
	for node, faults := range c.unresponsive {
		if faults > 0 {
			c.mu.Unlock()
			return fmt.Errorf("%s is down", c.Name(node))
		}
	}
	c.mu.Unlock()
	if err := c.replicated(ctx); err != nil {
		return err
	}
	// Brokers answer for metadata from memory, so they prove nothing about the controllers.
	switch {
	case !is[controllerHost](c.backend):
		return nil
	case c.zooKeeper:
		return c.admin.ReachZooKeeper(ctx, c.Brokers())
	}
	return c.admin.Quorum(ctx, c.Brokers()).Healthy()
}

func (c *Cluster) replicated(ctx context.Context) error {
	return c.admin.Metadata(ctx, c.Brokers()).Healthy(c.Brokers())
}

// AwaitHealthy waits until the cluster is [Cluster.Healthy]. It gives up after limit, or when a node dies.
func (c *Cluster) AwaitHealthy(ctx context.Context, limit time.Duration) error {
	return c.await(ctx, limit, func(ctx context.Context) error {
		err := c.Healthy(ctx)
		if errors.Is(err, admin.ErrNoLeader) {
			c.electAfterWipe(ctx)
		}
		return err
	})
}

// await polls until check returns nil, or an error that waiting cannot fix.
func (c *Cluster) await(ctx context.Context, limit time.Duration, check func(context.Context) error) error {
	deadline := time.Now().Add(limit)
	for pause := firstPoll; ; pause = min(pause+firstPoll, pollEvery) {
		err := check(ctx)
		if err == nil || errors.Is(err, admin.ErrRefused) {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s, %w", limit, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.Dead():
			return c.Death()
		case <-time.After(pause):
		}
	}
}
