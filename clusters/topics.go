package clusters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/admin"
)

// topicTimeout allows for a controller that another fault keeps down for a while.
const topicTimeout = time.Minute

// CreateTopics creates topics and waits until each partition's leader serves it. Partition p is led
// by broker p+1, counting round, so that a seed aims at the same broker every time. A cluster
// with racks places them itself. So does a shared one, where Close deletes them.
func (c *Cluster) CreateTopics(ctx context.Context, names []string, t Topic) error {
	t = c.TopicDefaults(t)
	if t.Replicas > c.spec.Brokers {
		return fmt.Errorf("topic.replicas is %d, and the cluster has %d brokers", t.Replicas, c.spec.Brokers)
	}
	for _, proxy := range c.proxies {
		proxy.Coordinates.Store(false) // an earlier run may have used the cluster
	}
	c.noteTopics(names)
	create := c.createTopic
	if creator, ok := c.backend.(topicCreator); ok {
		create = creator.createTopic
	}
	placement := c.place(0, t.Partitions, t.Replicas)
	for _, name := range names {
		topic := admin.NewTopic{Name: name, Placement: placement, AnyBrokers: len(c.spec.Racks) > 0, Config: t.Config}
		if err := create(ctx, topic); err != nil {
			return fmt.Errorf("create topic %s: %w", name, err)
		}
	}
	return c.await(ctx, topicTimeout, func(ctx context.Context) error {
		views := c.admin.Metadata(ctx, c.Brokers())
		if err := views.Healthy(c.Brokers()); err != nil {
			return err
		}
		return c.admin.Serving(ctx, views.Newest(), names, t.Partitions)
	})
}

// createTopic asks Kafka for a topic until it has agreed.
func (c *Cluster) createTopic(ctx context.Context, topic admin.NewTopic) error {
	return c.await(ctx, topicTimeout, func(ctx context.Context) error { return c.admin.CreateTopic(ctx, topic) })
}

// TopicDefaults returns a topic with the defaults that it gets on this cluster.
func (c *Cluster) TopicDefaults(t Topic) Topic { return t.On(c.spec) }

// place returns the replicas of the partitions from first up to end.
func (c *Cluster) place(first, end, replicas int) [][]int32 {
	var placement [][]int32
	for p := first; p < end; p++ {
		nodes := make([]int32, replicas)
		for i := range nodes {
			nodes[i] = int32((p+i)%c.spec.Brokers + 1)
		}
		placement = append(placement, nodes)
	}
	return placement
}

// DeleteTopics deletes topics and waits until no broker lists them.
func (c *Cluster) DeleteTopics(ctx context.Context, names []string) error {
	return c.await(ctx, topicTimeout, func(ctx context.Context) error {
		if err := c.admin.DeleteTopics(ctx, names); err != nil {
			return err
		}
		if len(c.Partitions(ctx, names...)) > 0 {
			return errors.New("the topics are still listed")
		}
		return nil
	})
}
