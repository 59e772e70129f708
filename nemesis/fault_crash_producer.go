package nemesis

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type crashProducer struct{}

func (crashProducer) kind() kind {
	return kind{
		name:       "crash-producer",
		summary:    "Kills a producer or a driven application that has sends under way, and replaces it.",
		reach:      ownRun,
		evidence:   []history.Trait{history.CrashesClients},
		awaitsSend: true,
		mixable:    true,
	}
}

func (crashProducer) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.CrashProducer(ctx, f.For, f.rng))
}
