package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type freezeConsumer struct{}

func (freezeConsumer) kind() kind {
	return kind{
		name:         "freeze-consumer",
		summary:      "Freezes a consumer, heartbeats too, until another has its partition.",
		duration:     500 * time.Millisecond,
		precondition: Preconditions.CheckFreezeConsumer,
		evidence:     []history.Trait{history.FreezesConsumer},
		mixable:      true,
	}
}

func (freezeConsumer) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.FreezeConsumer(ctx, f.For, f.rng))
}
