package clusters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// AddPartitions grows a topic that has this many replicas to total partitions.
func (c *Cluster) AddPartitions(ctx context.Context, topic string, total, replicas int) (Proof, error) {
	if err := c.require(Topology); err != nil {
		return Proof{}, err
	}
	editor := c.backend.(topologyEditor)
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
		var placement [][]int32
		if len(c.spec.Racks) == 0 {
			placement = c.place(now, total, replicas)
		}
		if err := editor.addPartitions(ctx, topic, total, placement); err != nil {
			return err
		}
		return errors.New("the new partitions are not listed")
	})
	measured := fmt.Sprintf("metadata lists %d partitions, and listed %d", total, before)
	return Proof{Landed: err == nil && before < total, Measured: measured}, err
}

// MoveLeader makes another in-sync replica lead a partition.
func (c *Cluster) MoveLeader(ctx context.Context, p Partition, to int32) (Proof, error) {
	if err := c.require(Topology); err != nil {
		return Proof{}, err
	}
	return c.change(ctx, p, func(now Partition) bool { return now.Leader == to },
		func(ctx context.Context) error { return c.backend.(topologyEditor).moveLeader(ctx, p, to) })
}

// Reassign moves a partition to other replicas, and waits until they have caught up.
func (c *Cluster) Reassign(ctx context.Context, p Partition, replicas []int32) (Proof, error) {
	if err := c.require(Topology, Replication); err != nil {
		return Proof{}, err
	}
	return c.change(ctx, p, func(now Partition) bool { return slices.Equal(now.Replicas, replicas) },
		func(ctx context.Context) error { return c.admin.Reassign(ctx, p.Topic, p.ID, replicas) })
}

// change asks for a change to a partition until metadata shows it done.
func (c *Cluster) change(
	ctx context.Context, p Partition, done func(Partition) bool, ask func(context.Context) error,
) (Proof, error) {
	const askEvery = time.Second
	var proof Proof
	var asked time.Time
	var refusal error
	err := c.await(ctx, topicTimeout, func(ctx context.Context) error {
		if time.Since(asked) > askEvery {
			asked = time.Now()
			refusal = ask(ctx)
		}
		for _, now := range c.Partitions(ctx, p.Topic) {
			if now.ID == p.ID && done(now) {
				proof.Landed = !done(p)
				proof.Measured = fmt.Sprintf("partition %d went from leader %d of %v to leader %d of %v",
					p.ID, p.Leader, p.Replicas, now.Leader, now.Replicas)
				return nil
			}
		}
		return errors.Join(fmt.Errorf("partition %d has not changed", p.ID), refusal)
	})
	return proof, err
}
