package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

type slowDisk struct {
	Latency time.Duration `yaml:"latency" json:"latency,omitempty" default:"200ms" min:"1ms" max:"30s"`
}

func (slowDisk) kind() kind {
	return kind{
		name:      "slow-disk",
		summary:   "Makes each of a node's flushes to disk take longer.",
		keys:      map[string]string{"latency": "How much longer."},
		target:    leader,
		duration:  3 * time.Second,
		needs:     []clusters.Capability{clusters.Disks},
		cluster:   clusters.Options{Syncs: true},
		effect:    "slowed by its disk",
		hunt:      Traits{FailsNode: true},
		mixable:   true,
		varyInMix: aimAtAnyRole,
	}
}

func (s slowDisk) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	nodes, err := f.aimAtInSync(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	active, err := f.Cluster.SlowDisks(ctx, nodes, s.Latency)
	if err != nil {
		return clusters.Proof{}, err
	}
	return f.hold(ctx, active)
}
