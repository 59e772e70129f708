package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type deleteOffsets struct {
	Group string `yaml:"group" json:"group,omitempty"`
}

func (d deleteOffsets) kind() kind {
	return kind{
		name:         "delete-offsets",
		summary:      "Stops a group, deletes its offsets as an operator or expiry does, and starts it again.",
		keys:         map[string]string{"group": groupKey},
		duration:     time.Second,
		precondition: func(p Preconditions) error { return p.CheckDeleteOffsets(d.Group) },
		reach:        ownRun,
		evidence:     []history.Trait{history.DeletesOffsets, history.StopsConsumers, history.CrashesClients},
		hunt:         Traits{Causes: OnRebalance},
	}
}

func (d deleteOffsets) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin(d.Group)
	return workloadProof(f.Workload.DeleteOffsets(ctx, d.Group, f.For, f.rng))
}
