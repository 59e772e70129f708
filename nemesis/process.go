package nemesis

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

// halt is kill, stop, power-loss and wipe-disk.
func (f *firing) halt(ctx context.Context) (clusters.Proof, error) {
	nodes, err := f.aim(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	how := clusters.Halt{Orderly: f.Kind == "stop", Wipe: f.Kind == "wipe-disk", LosePercent: f.Percent}
	switch f.Setup.Topic.Flushing(f.Setup.Cluster) {
	case "always":
		how.Flushed = f.Topics
	case "never":
		how.Unflushed = f.Topics
	}
	injury, err := f.Cluster.Halt(ctx, nodes, how)
	return f.hold(ctx, injury, err)
}

func (f *firing) pause(ctx context.Context) (clusters.Proof, error) {
	nodes, err := f.aim(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	injury, err := f.Cluster.Pause(ctx, nodes)
	return f.hold(ctx, injury, err)
}

// roll restarts nodes in order as an operator would: controllers first, and each only when the
// cluster is whole.
func (f *firing) roll(ctx context.Context) (proof clusters.Proof, err error) {
	how := clusters.Halt{Orderly: true}
	how.Onto, _ = clusters.Version(f.Kafka)
	if err := f.Cluster.AwaitHealthy(ctx, wholeTimeout); err != nil {
		return proof, fmt.Errorf("%w: %w", errMissed, err)
	}
	nodes := f.Cluster.Brokers()
	if f.role() != all {
		if nodes, err = f.aim(ctx); err != nil {
			return proof, err
		}
	} else if !f.Cluster.Host().ZooKeeper(f.Setup.Cluster) {
		nodes = slices.Concat(f.Cluster.Controllers(), nodes)
	}
	f.begin(f.names(nodes))
	for _, node := range nodes {
		restarted, err := f.restart(ctx, node, how)
		if proof = proof.And(restarted); err != nil {
			return proof, err
		}
	}
	return proof, nil
}

func (f *firing) restart(ctx context.Context, node int32, how clusters.Halt) (clusters.Proof, error) {
	injury, err := f.Cluster.Halt(ctx, []int32{node}, how)
	stopped := time.Now()
	proof, err := f.hold(ctx, injury, err)
	if err == nil {
		err = f.Cluster.AwaitHealthy(ctx, wholeTimeout)
	}
	if err != nil || how.Onto == "" {
		return proof, err
	}
	version, err := f.Cluster.Announced(ctx, node, stopped)
	return proof.And(clusters.Proof{Landed: version == how.Onto, Measured: "it came back as Kafka " + version}), err
}
