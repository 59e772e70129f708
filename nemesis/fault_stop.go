package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type stop struct{}

func (stop) kind() kind {
	return kind{
		name:      "stop",
		summary:   "Sends SIGTERM to a node, waits for its controlled shutdown, and restarts it.",
		target:    leader,
		duration:  time.Second,
		needs:     []clusters.Capability{clusters.Processes},
		effect:    "stopped",
		evidence:  []history.Trait{history.StopsNodes},
		hunt:      Traits{FailsNode: true},
		mixable:   true,
		varyInMix: aimAtAnyRole,
	}
}

func (stop) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.halt(ctx, clusters.Halt{Orderly: true})
}
