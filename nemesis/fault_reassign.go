package nemesis

import (
	"context"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

type reassign struct{}

func (r reassign) kind() kind {
	return kind{
		name:        "reassign",
		summary:     "Moves one replica of a partition off the target, or onto it if it holds none.",
		reach:       ownRun,
		target:      leader,
		noDuration:  true,
		validate:    r.validate,
		needs:       []clusters.Capability{clusters.Topology, clusters.Replication},
		brokersOnly: true,
		awaitsSend:  true,
		mixable:     true,
	}
}

func (reassign) validate(_ Fault, s Setup) error {
	if s.replicas() >= s.Cluster.Brokers {
		return keyerr.Errorf("kind", "reassign needs a broker that holds no replica; raise cluster.brokers above %d",
			s.replicas())
	}
	return nil
}

func (reassign) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	p, targets, err := f.aimAtPartition(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	spare := without(f.Cluster.Brokers(), p.Replicas...)
	if len(spare) == 0 {
		return clusters.Proof{}, fmt.Errorf("%w: partition %d is on every broker", errMissed, p.ID)
	}
	replicas := slices.Clone(p.Replicas)
	target := pick(f.rng, targets)
	if at := slices.Index(replicas, target); at >= 0 {
		replicas[at] = pick(f.rng, spare)
	} else {
		replicas[f.rng.IntN(len(replicas))] = target
	}
	return f.Cluster.Reassign(ctx, p, replicas)
}
