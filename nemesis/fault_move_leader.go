package nemesis

import (
	"context"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

type moveLeader struct{}

func (m moveLeader) kind() kind {
	return kind{
		name:        "move-leader",
		summary:     "Moves a partition's leadership off the target, or onto it if it does not lead.",
		reach:       ownRun,
		target:      leader,
		noDuration:  true,
		validate:    m.validate,
		needs:       []clusters.Capability{clusters.Topology},
		brokersOnly: true,
		hunt:        Traits{Causes: OnElection},
		awaitsSend:  true,
		mixable:     true,
	}
}

func (moveLeader) validate(_ Fault, s Setup) error {
	if s.replicas() < 2 {
		return keyerr.Errorf("kind", "move-leader needs a second replica to move to; raise topic.replicas")
	}
	return nil
}

func (moveLeader) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.awaitNamedBroker(ctx)
	p, targets, err := f.aimAtPartition(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	var candidates []int32
	inSync := wait.Until(ctx, aimTimeout, func() bool {
		candidates = f.standbys(p)
		if !slices.Contains(targets, p.Leader) {
			candidates = slices.DeleteFunc(candidates, func(id int32) bool { return !slices.Contains(targets, id) })
		}
		if len(candidates) > 0 {
			return true
		}
		if now, hasLeader := f.resolvePartition(ctx); hasLeader { // a replica that has just returned catches up
			p = now
		}
		return false
	})
	if !inSync {
		return clusters.Proof{}, fmt.Errorf("%w: no such replica of partition %d is in sync", errMissed, p.ID)
	}
	proof, err := f.Cluster.MoveLeader(ctx, p, pick(f.rng, candidates))
	if err != nil {
		return proof, fmt.Errorf("%w: %w", errMissed, err) // the leader that stayed needs no repair
	}
	return proof, nil
}
