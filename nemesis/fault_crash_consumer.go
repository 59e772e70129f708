package nemesis

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type crashConsumer struct{}

func (crashConsumer) kind() kind {
	return kind{
		name:         "crash-consumer",
		summary:      "Kills a consumer in the middle of a batch, and replaces it.",
		precondition: Preconditions.CheckCrashConsumer,
		evidence:     []history.Trait{history.CrashesClients},
		hunt:         Traits{Causes: OnRebalance},
		awaitsSend:   true,
		mixable:      true,
	}
}

func (crashConsumer) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.CrashConsumer(ctx, f.For, f.rng))
}
