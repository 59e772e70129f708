package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type sinkOutage struct{}

func (sinkOutage) kind() kind {
	return kind{
		name:         "sink-outage",
		summary:      "Makes a group's sink refuse every write.",
		reach:        ownRun,
		duration:     time.Second,
		precondition: Preconditions.CheckFailSink,
		evidence:     []history.Trait{history.FailsProcessing},
		mixable:      true,
	}
}

func (sinkOutage) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.FailSink(ctx, f.For, f.rng))
}
