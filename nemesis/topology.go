package nemesis

import (
	"context"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func (f *firing) addPartitions(ctx context.Context) (proof clusters.Proof, err error) {
	f.begin(fmt.Sprintf("to %d partitions", f.To))
	landed, measured, err := f.Application.Grow(ctx, func() (err error) {
		proof, err = f.Cluster.AddPartitions(ctx, f.Topics[0], f.To, f.Setup.Topic.On(f.Setup.Cluster).Replicas)
		return err
	})
	return proof.And(clusters.Proof{Landed: landed, Measured: measured}), err
}

// moveLeader moves a partition's leadership off the target, or onto it if it does not lead.
func (f *firing) moveLeader(ctx context.Context) (clusters.Proof, error) {
	p, targets, err := f.aimAtPartition(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	to := f.standbys(p)
	if !slices.Contains(targets, p.Leader) {
		to = without(to, without(to, targets...)...)
	}
	if len(to) == 0 {
		return clusters.Proof{}, fmt.Errorf("%w: no such replica of partition %d is in sync", errMissed, p.ID)
	}
	proof, err := f.Cluster.MoveLeader(ctx, p, pick(f.rng, to))
	if err != nil {
		err = fmt.Errorf("%w: %w", errMissed, err) // the leader that stayed needs no repair
	}
	return proof, err
}

// reassign moves one replica off the target, or onto it if it holds none.
func (f *firing) reassign(ctx context.Context) (clusters.Proof, error) {
	p, targets, err := f.aimAtPartition(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	spare := without(f.Cluster.Brokers(), p.Replicas...)
	if len(spare) == 0 {
		return clusters.Proof{}, fmt.Errorf("%w: partition %d is on every broker", errMissed, p.ID)
	}
	replicas, target := slices.Clone(p.Replicas), pick(f.rng, targets)
	if at := slices.Index(replicas, target); at >= 0 {
		replicas[at] = pick(f.rng, spare)
	} else {
		replicas[f.rng.IntN(len(replicas))] = target
	}
	return f.Cluster.Reassign(ctx, p, replicas)
}

func (f *firing) aimAtPartition(ctx context.Context) (p clusters.Partition, targets []int32, err error) {
	if !wait.Until(ctx, aimTimeout, func() (led bool) {
		p, led = f.partition(ctx)
		return led
	}) {
		return p, nil, fmt.Errorf("%w: the partition had no leader for %s", errMissed, aimTimeout)
	}
	targets, err = f.aim(ctx)
	return p, targets, err
}
