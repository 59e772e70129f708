package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

type cutClients struct{}

func (cutClients) kind() kind {
	return kind{
		name:        "cut-clients",
		summary:     "Resets every client connection to a broker, open or new.",
		target:      leader,
		duration:    2 * time.Second,
		brokersOnly: true,
		reach:       ownRun,
		awaitsSend:  true,
		mixable:     true,
	}
}

func (cutClients) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.intercept(ctx, clusters.Interception{Action: clusters.CutConnections})
}
