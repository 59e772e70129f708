package nemesis

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// firstRecordTimeout bounds the wait of an early firing for the record that shows where the workload writes.
const firstRecordTimeout = 2 * time.Second

// aim resolves the target, waiting for a role that is vacant, and begins the firing.
func (f *firing) aim(ctx context.Context) ([]int32, error) {
	return f.aimWhen(ctx, func(int32) bool { return true })
}

// aimAtRunning is aim for a fault that has no effect on a dead node.
func (f *firing) aimAtRunning(ctx context.Context) ([]int32, error) {
	return f.aimAtLive(ctx, func(node int32) bool { return !f.Cluster.Down(node) })
}

// aimAtServing is aim for a fault on clients' traffic, which a broker that is still starting has none of.
func (f *firing) aimAtServing(ctx context.Context) ([]int32, error) {
	return f.aimAtLive(ctx, f.Cluster.TakesClients)
}

// aimAtInSync is aim for a fault on a broker's disk, which one that is still starting hardly uses.
func (f *firing) aimAtInSync(ctx context.Context) ([]int32, error) {
	f.awaitNamedBroker(ctx)
	return f.aimAtLive(ctx, func(node int32) bool { return f.inSync(ctx, node) })
}

// awaitNamedBroker gives a target that is named by its id the time to come back from another fault.
func (f *firing) awaitNamedBroker(ctx context.Context) {
	if id, named := f.nodeID(); named && slices.Contains(f.Cluster.Brokers(), int32(id)) {
		wait.Until(ctx, returnTimeout, func() bool { return f.inSync(ctx, int32(id)) })
	}
}

// inSync says that a broker serves, and that none of its replicas of the topic is behind.
func (f *firing) inSync(ctx context.Context, broker int32) bool {
	behind := func(p clusters.Partition) bool {
		return slices.Contains(p.Replicas, broker) && !slices.Contains(p.ISR, broker)
	}
	return f.Cluster.TakesClients(broker) && !slices.ContainsFunc(f.Cluster.Partitions(ctx, f.Topics[0]), behind)
}

// aimAtLive counts a role as vacant while its node is not live, since metadata names a dead leader for some seconds.
// A node that is named by its id is not waited for.
func (f *firing) aimAtLive(ctx context.Context, live func(node int32) bool) ([]int32, error) {
	if _, named := f.nodeID(); named {
		return f.aim(ctx)
	}
	return f.aimWhen(ctx, live)
}

// aimAtPartition is aim for a fault that acts on one partition. It waits for that to have a leader.
func (f *firing) aimAtPartition(ctx context.Context) (p clusters.Partition, targets []int32, err error) {
	f.partitionOnly = true
	found := wait.Until(ctx, aimTimeout, func() (hasLeader bool) {
		p, hasLeader = f.resolvePartition(ctx)
		return hasLeader
	})
	if !found {
		return p, nil, fmt.Errorf("%w: the partition had no leader for %s", errMissed, aimTimeout)
	}
	targets, err = f.aim(ctx)
	return p, targets, err
}

// aimWhen is aim, with the role counting as vacant until one of its nodes is ready.
func (f *firing) aimWhen(ctx context.Context, ready func(node int32) bool) ([]int32, error) {
	var nodes []int32
	var remark string
	found := wait.Until(ctx, aimTimeout, func() bool {
		nodes, remark = f.resolveRole(ctx)
		return slices.ContainsFunc(nodes, func(node int32) bool { return node >= 0 && ready(node) })
	})
	if !found {
		return nil, fmt.Errorf("%w: no %s was found in %s", errMissed, f.role(), aimTimeout)
	}
	f.takeBaseline(ctx, nodes)
	f.beginAt(nodes, remark)
	return nodes, nil
}

// resolveRole returns the nodes that fill the role now, and a remark to follow their names.
func (f *firing) resolveRole(ctx context.Context) (nodes []int32, remark string) {
	if name, named := f.rackName(); named {
		return f.rackNodes(name)
	}
	brokers := f.Cluster.Brokers()
	group, transactionalID := f.Workload.Coordinated()
	switch role := f.role(); role {
	case leader, follower:
		p, hasLeader := f.resolvePartition(ctx)
		if !hasLeader {
			return nil, ""
		}
		remark = fmt.Sprintf(", %s of partition %d", role, p.ID)
		if role == leader {
			return []int32{p.Leader}, remark
		}
		return sample(f.rng, f.standbys(p), 1), remark
	case controller:
		return []int32{f.Cluster.Controller(ctx)}, ", the active controller"
	case zooKeeper:
		return f.Cluster.Controllers(), ""
	case groupCoordinator:
		return []int32{f.Cluster.Coordinator(ctx, group, false)}, ", the group's coordinator"
	case txnCoordinator:
		return []int32{f.Cluster.Coordinator(ctx, transactionalID, true)}, ", a transaction coordinator"
	case random:
		return sample(f.rng, brokers, 1), ""
	case minority:
		return sample(f.rng, brokers, (len(brokers)-1)/2), ""
	case majority:
		return sample(f.rng, brokers, len(brokers)/2+1), ""
	case all:
		return brokers, ""
	default:
		id, _ := f.nodeID()
		return []int32{int32(id)}, ""
	}
}

// resolvePartition returns the current state of the firing's partition, which the first call chooses.
func (f *firing) resolvePartition(ctx context.Context) (p clusters.Partition, hasLeader bool) {
	partitions := f.Cluster.Partitions(ctx, f.Topics[0])
	if len(partitions) == 0 {
		return p, false
	}
	var id int
	switch {
	case f.Partition != nil:
		id = *f.Partition
	case f.chosen != nil:
		id = int(f.chosen.ID)
	default:
		id = f.choosePartition(ctx, partitions)
	}
	if id >= len(partitions) {
		return p, false
	}
	f.chosen = &partitions[id]
	return partitions[id], partitions[id].Leader >= 0
}

// choosePartition is for a fault that names none. Its firings take turns among those that have records.
func (f *firing) choosePartition(ctx context.Context, partitions []clusters.Partition) int {
	var written []clusters.Partition
	wait.Until(ctx, firstRecordTimeout, func() bool {
		written = slices.DeleteFunc(f.notEmpty(ctx, partitions), func(p clusters.Partition) bool {
			return !f.hasRecords(p)
		})
		return len(written) > 0 || f.Progress == nil
	})
	if len(written) == 0 {
		written = partitions
	}
	return int(written[(f.plan.Partition+f.turn)%len(written)].ID)
}

// standbys returns the brokers that could lead the partition in place of its leader.
func (f *firing) standbys(p clusters.Partition) []int32 {
	if !f.Cluster.Host().Has(clusters.Replication) {
		return without(f.Cluster.Brokers(), p.Leader) // they share one log
	}
	return without(p.ISR, p.Leader)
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
