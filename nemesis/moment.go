package nemesis

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// The moments that a fault's When can name.
const (
	OnElection  = "election"
	OnRebalance = "rebalance"
	OnCommit    = "commit"
	OnRepair    = "repair"
)

// momentHold is how long the request that marks a moment is held, so that the fault comes first.
const momentHold = 200 * time.Millisecond

// awaitMoment waits, for at most limit, until what a fault's `when` names has come.
func (n *Nemesis) awaitMoment(ctx context.Context, when string, limit time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch when {
	case OnElection:
		before := n.Cluster.Partitions(ctx, n.Topics[0])
		return wait.Until(ctx, limit, func() bool {
			return slices.ContainsFunc(n.Cluster.Partitions(ctx, n.Topics[0]), func(p clusters.Partition) bool {
				return p.Leader >= 0 && int(p.ID) < len(before) && before[p.ID].Leader != p.Leader
			})
		})
	case OnRebalance:
		return n.awaitRequest(ctx, "JoinGroup", "SyncGroup")
	case OnCommit:
		return n.awaitRequest(ctx, "OffsetCommit", "EndTxn", "ShareAcknowledge")
	case OnRepair:
		select {
		case <-*n.nextRepair.Load():
		case <-ctx.Done():
			return false
		}
	}
	return true
}

// announceRepair wakes the firings that wait for OnRepair.
func (n *Nemesis) announceRepair() {
	next := make(chan struct{})
	close(*n.nextRepair.Swap(&next))
}

// awaitRequest waits until a client has sent one of up to three types of request, and the broker has not seen it.
func (n *Nemesis) awaitRequest(ctx context.Context, requests ...string) bool {
	var seen [3]<-chan struct{}
	for i, request := range requests {
		rule := clusters.Interception{Action: clusters.HoldRequest, Request: request, Count: 1, Latency: momentHold}
		active, err := n.Cluster.Intercept(n.Cluster.Brokers(), rule)
		if err != nil {
			return false
		}
		defer func() { _, _ = active.Repair(ctx) }() // lifting a rule cannot fail
		seen[i] = active.Exhausted()
	}
	select {
	case <-seen[0]:
	case <-seen[1]:
	case <-seen[2]:
	case <-ctx.Done():
		return false
	}
	return true
}
