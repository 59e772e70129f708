package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type kill struct{}

func (kill) kind() kind {
	return kind{
		name:      "kill",
		summary:   "Sends SIGKILL to a node, and restarts it.",
		target:    leader,
		duration:  3 * time.Second,
		needs:     []clusters.Capability{clusters.Crashes},
		effect:    "killed",
		evidence:  []history.Trait{history.StopsNodes},
		hunt:      Traits{FailsNode: true, Causes: OnElection},
		mixable:   true,
		varyInMix: aimAtAnyRole,
	}
}

func (kill) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.halt(ctx, clusters.Halt{})
}
