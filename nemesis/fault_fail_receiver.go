package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type failReceiver struct{}

func (failReceiver) kind() kind {
	return onReceiver(kind{
		name:     "fail-receiver",
		summary:  "Makes the HTTP receiver answer 503 to each call, which then has no effect.",
		duration: time.Second,
	}, history.RefusesCalls)
}

func (failReceiver) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.RefuseCalls(ctx, f.For))
}
