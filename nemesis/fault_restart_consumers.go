package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type restartConsumers struct {
	Group string        `yaml:"group" json:"group,omitempty"`
	Grace time.Duration `yaml:"grace" json:"grace,omitempty" default:"30s" min:"1ms" max:"10m"`
}

// It is not mixable, since that would change the plan that a seed gives for a mix.
func (r restartConsumers) kind() kind {
	return kind{
		name:    "restart-consumers",
		summary: "Replaces a group's members one at a time, with SIGTERM, as a rolling deploy does.",
		keys: map[string]string{
			"group": groupKey,
			"grace": "How long a member may take to shut down, before it gets SIGKILL.",
		},
		reach:        ownRun,
		precondition: func(p Preconditions) error { return p.CheckRestartConsumers(r.Group) },
		evidence:     []history.Trait{history.CrashesClients},
		hunt:         Traits{Causes: OnRebalance},
		awaitsSend:   true,
	}
}

func (r restartConsumers) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin(r.Group)
	return workloadProof(f.Workload.RestartConsumers(ctx, r.Group, r.Grace, f.For, f.rng))
}
