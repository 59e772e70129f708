package nemesis

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// aim resolves the target, waiting for a role that is vacant, and begins the firing.
func (f *firing) aim(ctx context.Context) ([]int32, error) {
	return f.aimAt(ctx, func(int32) bool { return true })
}

// aimAtRunning is aim for a fault that a dead node cannot feel. Metadata names a dead leader for some
// seconds, and the role counts as vacant then. A node that is named by its id is not waited for.
func (f *firing) aimAtRunning(ctx context.Context) ([]int32, error) {
	if _, err := strconv.Atoi(f.role()); err == nil {
		return f.aim(ctx)
	}
	return f.aimAt(ctx, func(node int32) bool { return !f.Cluster.Down(node) })
}

func (f *firing) aimAt(ctx context.Context, fit func(node int32) bool) ([]int32, error) {
	var nodes []int32
	var why string
	if !wait.Until(ctx, aimTimeout, func() bool {
		nodes, why = f.resolve(ctx)
		return slices.ContainsFunc(nodes, func(node int32) bool { return node >= 0 && fit(node) })
	}) {
		return nil, fmt.Errorf("%w: no %s was found in %s", errMissed, f.role(), aimTimeout)
	}
	f.noteTarget(ctx, nodes)
	f.begin(f.names(nodes) + why)
	return nodes, nil
}

// resolve returns the nodes that fill the role now, and a remark on why, if that needs one.
func (f *firing) resolve(ctx context.Context) (nodes []int32, why string) {
	brokers := f.Cluster.Brokers()
	group, transactionalID := f.Application.Coordinated()
	switch role := f.role(); role {
	case leader, follower:
		p, led := f.partition(ctx)
		if !led {
			return nil, ""
		}
		why = fmt.Sprintf(", %s of partition %d", role, p.ID)
		if role == leader {
			return []int32{p.Leader}, why
		}
		return f.some(f.standbys(p), 1), why
	case controller:
		return []int32{f.Cluster.Controller(ctx)}, ", the active controller"
	case zooKeeper:
		return f.Cluster.Controllers(), ""
	case groupCoordinator:
		return []int32{f.Cluster.Coordinator(ctx, group, false)}, ", the group's coordinator"
	case txnCoordinator:
		return []int32{f.Cluster.Coordinator(ctx, transactionalID, true)}, ", a transaction coordinator"
	case random:
		return f.some(brokers, 1), ""
	case minority:
		return f.some(brokers, (len(brokers)-1)/2), ""
	case majority:
		return f.some(brokers, len(brokers)/2+1), ""
	case all:
		return brokers, ""
	default:
		id, _ := strconv.Atoi(role)
		return []int32{int32(id)}, ""
	}
}

// partition returns the partition that this firing means, and whether it has a leader.
func (f *firing) partition(ctx context.Context) (clusters.Partition, bool) {
	partitions := f.Cluster.Partitions(ctx, f.Topics[0])
	if len(partitions) == 0 {
		return clusters.Partition{}, false
	}
	var id int
	switch {
	case f.Partition != nil:
		id = *f.Partition
	case f.meant != nil:
		id = int(f.meant.ID)
	default:
		id = f.choose(ctx, partitions)
	}
	if id >= len(partitions) {
		return clusters.Partition{}, false
	}
	f.meant = &partitions[id]
	return partitions[id], partitions[id].Leader >= 0
}

// standbys returns the brokers that could lead the partition in place of its leader.
func (f *firing) standbys(p clusters.Partition) []int32 {
	if f.Cluster.Host().Kind == clusters.Embedded {
		return without(f.Cluster.Brokers(), p.Leader) // they share one log
	}
	return without(p.ISR, p.Leader)
}

// some draws up to count nodes.
func (f *firing) some(from []int32, count int) []int32 {
	drawn := slices.Clone(from)
	f.rng.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return slices.Sorted(slices.Values(drawn[:min(count, len(drawn))]))
}

func (f *firing) names(nodes []int32) string {
	names := make([]string, len(nodes))
	for i, id := range nodes {
		names[i] = f.Cluster.Name(id)
	}
	return strings.Join(names, ", ")
}

func without(nodes []int32, dropped ...int32) []int32 {
	return slices.DeleteFunc(slices.Clone(nodes), func(id int32) bool { return slices.Contains(dropped, id) })
}
