package nemesis

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
)

type resetConnections struct{}

func (resetConnections) kind() kind {
	return kind{
		name:        "reset-connections",
		summary:     "Resets the client connections that are open.",
		target:      all,
		noDuration:  true,
		brokersOnly: true,
		reach:       ownRun,
		awaitsSend:  true,
		mixable:     true,
	}
}

func (resetConnections) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.intercept(ctx, clusters.Interception{Action: clusters.ResetConnections})
}
