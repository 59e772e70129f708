package nemesis

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

func (f Fault) interception() clusters.Interception {
	return clusters.Interception{Action: f.Kind, Request: f.Request, Count: f.Count, Error: f.Error, Latency: f.Latency}
}

// retriableError is one that a broker really gives to a type of request, and that clients retry.
func retriableError(request string) string {
	switch strings.ToLower(request) {
	case "produce":
		return "NOT_ENOUGH_REPLICAS"
	case "fetch", "listoffsets":
		return "NOT_LEADER_OR_FOLLOWER"
	}
	return "COORDINATOR_NOT_AVAILABLE"
}

func (f *firing) delay(ctx context.Context) (clusters.Proof, error) {
	if f.shapesLinks() {
		return f.harm(ctx)
	}
	return f.intercept(ctx)
}

// intercept is every fault between clients and brokers.
func (f *firing) intercept(ctx context.Context) (clusters.Proof, error) {
	brokers, err := f.aimAtRunning(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	injury, err := f.Cluster.Intercept(brokers, f.interception())
	if err != nil || f.Count == 0 {
		return f.hold(ctx, injury, err)
	}
	late := f.Kind == "late-request" // its time is how long the request is held
	patience := cmp.Or(f.For, aimTimeout)
	if late {
		patience = aimTimeout
	}
	select {
	case <-injury.Spent():
	case <-time.After(patience):
	case <-ctx.Done():
	}
	if late {
		return f.hold(ctx, injury, nil)
	}
	return injury.Repair(ctx)
}
