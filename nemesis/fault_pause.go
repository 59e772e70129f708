package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type pause struct{}

func (pause) kind() kind {
	return kind{
		name:      "pause",
		summary:   "Freezes a node's process.",
		target:    leader,
		duration:  4 * time.Second,
		needs:     []clusters.Capability{clusters.Processes},
		effect:    "paused",
		evidence:  []history.Trait{history.StopsNodes},
		hunt:      Traits{FailsNode: true},
		mixable:   true,
		varyInMix: aimAtAnyRole,
	}
}

func (pause) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	nodes, err := f.aim(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	active, err := f.Cluster.Pause(ctx, nodes)
	if err != nil {
		return clusters.Proof{}, err
	}
	return f.hold(ctx, active)
}
