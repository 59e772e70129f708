package nemesis

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// momentHold is how long the request that marks a moment is held, so that the fault comes first.
const momentHold = 200 * time.Millisecond

// awaitMoment waits, for at most limit, until what a fault's `when` names has come.
func (n *Nemesis) awaitMoment(ctx context.Context, when string, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch when {
	case "election":
		before := n.Cluster.Partitions(ctx, n.Topics[0])
		return wait.Until(ctx, limit, func() bool {
			return slices.ContainsFunc(n.Cluster.Partitions(ctx, n.Topics[0]), func(p clusters.Partition) bool {
				return p.Leader >= 0 && int(p.ID) < len(before) && before[p.ID].Leader != p.Leader
			})
		})
	case "rebalance":
		return n.awaitRequest(ctx, "JoinGroup", "SyncGroup")
	case "commit":
		return n.awaitRequest(ctx, "OffsetCommit", "EndTxn")
	case "repair":
		select {
		case <-*n.nextRepair.Load():
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// awaitRequest waits until a client has sent either type of request, and the broker has not seen it.
func (n *Nemesis) awaitRequest(ctx context.Context, one, other string) bool {
	var seen [2]<-chan struct{}
	for i, request := range []string{one, other} {
		watch, err := n.Cluster.Intercept(n.Cluster.Brokers(), clusters.Interception{Action: "hold", Request: request, Count: 1, Latency: momentHold})
		if err != nil {
			return false
		}
		defer func() { _, _ = watch.Repair(ctx) }() // lifting a rule cannot fail
		seen[i] = watch.Spent()
	}
	select {
	case <-seen[0]:
	case <-seen[1]:
	case <-ctx.Done():
		return false
	}
	return true
}
