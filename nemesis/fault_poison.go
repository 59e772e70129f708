package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

// poison is not mixable: a consumer survives it only with an on-failure that was chosen for it.
type poison struct{}

func (poison) kind() kind {
	return kind{
		name:         "poison",
		summary:      "Sends a record that cannot be decoded, and later its correction.",
		reach:        ownRun,
		duration:     500 * time.Millisecond,
		precondition: Preconditions.CheckSendUndecodable,
		evidence:     []history.Trait{history.FailsProcessing},
	}
}

func (poison) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin("")
	return workloadProof(f.Workload.SendUndecodable(ctx, f.For))
}
