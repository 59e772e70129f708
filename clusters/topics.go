package clusters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// topicTimeout allows for a controller that another fault keeps down for a while.
const topicTimeout = time.Minute

// CreateTopics creates topics and waits until each partition's leader serves it. Partition p is led
// by broker p+1, counting round, so that a seed aims at the same broker every time. An external
// cluster places them itself, and Close deletes them there.
func (c *Cluster) CreateTopics(ctx context.Context, names []string, t Topic) error {
	if t = c.Fit(t); t.Replicas > c.spec.Brokers {
		return fmt.Errorf("topic.replicas is %d, and the cluster has %d brokers", t.Replicas, c.spec.Brokers)
	}
	for _, proxy := range c.proxies {
		proxy.Coordinates.Store(false) // an earlier run may have used the cluster
	}
	placement := c.place(0, t.Partitions, t.Replicas)
	for _, name := range names {
		if c.external != nil {
			if err := c.external.own(name); err != nil {
				return err
			}
		}
		err := c.await(ctx, topicTimeout, func(ctx context.Context) error {
			return c.admin.CreateTopic(ctx, name, placement, c.external != nil, t.Config)
		})
		if err != nil {
			return fmt.Errorf("create topic %s: %w", name, err)
		}
		if c.fake != nil {
			if err := c.fake.Place(name, placement); err != nil {
				return err
			}
		}
	}
	return c.await(ctx, topicTimeout, func(ctx context.Context) error {
		survey := c.admin.Survey(ctx, c.Brokers())
		if err := survey.Healthy(c.Brokers()); err != nil {
			return err
		}
		return c.admin.Serving(ctx, survey.Newest(), names, t.Partitions)
	})
}

// Fit returns a topic with the defaults that it gets on this cluster.
func (c *Cluster) Fit(t Topic) Topic { return t.On(c.spec) }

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

// AddPartitions grows a topic that has this many replicas to total partitions.
func (c *Cluster) AddPartitions(ctx context.Context, topic string, total, replicas int) (Proof, error) {
	before := 0
	err := c.await(ctx, topicTimeout, func(ctx context.Context) error {
		now := len(c.Partitions(ctx, topic))
		if before == 0 {
			before = now
		}
		switch {
		case now == 0:
			return errors.New("no broker answers")
		case now >= total:
			return nil
		}
		if err := c.admin.AddPartitions(ctx, topic, total, c.place(now, total, replicas)); err != nil {
			return err
		}
		return errors.New("the new partitions are not listed")
	})
	if c.fake != nil {
		c.fake.FailOver()
	}
	return Proof{Landed: err == nil && before < total, Measured: fmt.Sprintf("metadata lists %d partitions, and listed %d", total, before)}, err
}

// MoveLeader makes another in-sync replica lead a partition.
func (c *Cluster) MoveLeader(ctx context.Context, p Partition, to int32) (Proof, error) {
	replicas := append([]int32{to}, slices.DeleteFunc(slices.Clone(p.Replicas), func(id int32) bool { return id == to })...)
	return c.change(ctx, p, func(now Partition) bool { return now.Leader == to }, func(ctx context.Context) error {
		if c.fake != nil {
			return c.fake.Lead(p.Topic, p.ID, to)
		}
		if err := c.admin.Reassign(ctx, p.Topic, p.ID, replicas); err != nil {
			return err
		}
		_, err := c.admin.ElectPreferred(ctx, p.Topic, p.ID)
		return err
	})
}

// Reassign moves a partition to other replicas, and waits until they have caught up.
func (c *Cluster) Reassign(ctx context.Context, p Partition, replicas []int32) (Proof, error) {
	return c.change(ctx, p, func(now Partition) bool { return slices.Equal(now.Replicas, replicas) },
		func(ctx context.Context) error { return c.admin.Reassign(ctx, p.Topic, p.ID, replicas) })
}

// change asks for a change to a partition until metadata shows it done.
func (c *Cluster) change(ctx context.Context, p Partition, done func(Partition) bool, ask func(context.Context) error) (Proof, error) {
	const askEvery = time.Second
	var proof Proof
	var asked time.Time
	var refusal error
	err := c.await(ctx, topicTimeout, func(ctx context.Context) error {
		if time.Since(asked) > askEvery {
			asked, refusal = time.Now(), ask(ctx)
		}
		for _, now := range c.Partitions(ctx, p.Topic) {
			if now.ID == p.ID && done(now) {
				proof = Proof{Landed: !done(p), Measured: fmt.Sprintf("partition %d went from leader %d of %v to leader %d of %v",
					p.ID, p.Leader, p.Replicas, now.Leader, now.Replicas)}
				return nil
			}
		}
		return errors.Join(fmt.Errorf("partition %d has not changed", p.ID), refusal)
	})
	return proof, err
}
