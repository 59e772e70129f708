package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type dropAnswer struct{}

func (dropAnswer) kind() kind {
	return onReceiver(kind{
		name:     "drop-answer",
		summary:  "Makes the HTTP receiver take each call, and close the connection without an answer.",
		duration: 200 * time.Millisecond,
	}, history.WithholdsAnswers)
}

func (dropAnswer) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.DropAnswers(ctx, f.For))
}
