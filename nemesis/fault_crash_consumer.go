package nemesis

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type crashConsumer struct {
	Group string `yaml:"group" json:"group,omitempty"`
	Aim   string `yaml:"aim" json:"aim,omitempty" enum:"before-commit,after-commit,mid-batch"`
}

func (c crashConsumer) kind() kind {
	return kind{
		name:    "crash-consumer",
		summary: "Kills a consumer in the middle of a batch, and replaces it.",
		keys: map[string]string{
			"group": groupKey,
			"aim": "For an application: kill it while its commit is held back, just after a commit " +
				"while its Produce requests are, or as it begins on a backlog. Its session then ends at once.",
		},
		reach:        ownRun,
		precondition: func(p Preconditions) error { return p.CheckCrashConsumer(c.Group, c.Aim != "") },
		evidence:     []history.Trait{history.CrashesClients, history.StopsConsumers},
		hunt:         Traits{Causes: OnRebalance},
		awaitsSend:   true,
		mixable:      true,
	}
}

func (c crashConsumer) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin(c.Group)
	return workloadProof(f.Workload.CrashConsumer(ctx, c.Group, c.Aim, f.For, f.rng))
}
