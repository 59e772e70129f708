package nemesis

import (
	"context"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
)

// A fault that lands on an idle target tests nothing: a broker was killed, but it held none of the workload's
// records. This file withdraws the proof of such a firing, so that it cannot count toward a pass.

type partitionID struct {
	topic string
	id    int32
}

func idOf(p clusters.Partition) partitionID { return partitionID{p.Topic, p.ID} }

// notEmpty returns those of these partitions that are not known to be empty. One that has had a record
// is not asked about again, since a fault may destroy its records.
func (n *Nemesis) notEmpty(ctx context.Context, partitions []clusters.Partition) []clusters.Partition {
	unknown := slices.DeleteFunc(slices.Clone(partitions), n.hasRecords)
	empty := map[partitionID]bool{}
	for i, end := range n.Cluster.EndOffsets(ctx, unknown) {
		empty[idOf(unknown[i])] = end == 0
		if end > 0 {
			n.written.Store(idOf(unknown[i]), true)
		}
	}
	return slices.DeleteFunc(slices.Clone(partitions), func(p clusters.Partition) bool {
		return empty[idOf(p)] && !n.hasRecords(p)
	})
}

// hasRecords says whether notEmpty has ever seen a record in the partition.
func (n *Nemesis) hasRecords(p clusters.Partition) bool {
	_, has := n.written.Load(idOf(p))
	return has
}

// baseline is a firing's targets, and the partitions as they were before the fault moved any.
type baseline struct {
	targets    []int32
	partitions []clusters.Partition
}

func (f *firing) takeBaseline(ctx context.Context, targets []int32) {
	if !f.mayBeIdle(ctx, targets) {
		return
	}
	f.baseline = &baseline{targets: targets, partitions: f.Cluster.Partitions(ctx, f.Topics...)}
	f.notEmpty(ctx, f.baseline.partitions)
}

// mayBeIdle is false if the targets are known to matter to the workload, or if partitions cannot show that they
// do not.
func (f *firing) mayBeIdle(ctx context.Context, targets []int32) bool {
	host := f.Cluster.Host()
	switch {
	case f.kind().skipIdleCheck:
		return false
	case f.chosen != nil:
		return !f.hasRecords(*f.chosen)
	case slices.Contains([]string{all, controller, zooKeeper, groupCoordinator, txnCoordinator}, f.role()):
		return false
	case len(without(targets, f.Cluster.Brokers()...)) > 0:
		return false
	case host.Shared() && f.Traits().FailsNode: // any of its brokers may be a controller too
		return false
	case host.ZooKeeper(f.Setup.Cluster) && slices.Contains(targets, f.Cluster.Controller(ctx)):
		return false
	}
	return !f.hasCoordinator(ctx, targets)
}

// hasCoordinator says whether one of these nodes is a coordinator of the workload's.
func (f *firing) hasCoordinator(ctx context.Context, nodes []int32) bool {
	group, transactionalID := f.Workload.Coordinated()
	return slices.ContainsFunc(nodes, f.Cluster.Coordinates) ||
		group != "" && slices.Contains(nodes, f.Cluster.Coordinator(ctx, group, false)) ||
		transactionalID != "" && slices.Contains(nodes, f.Cluster.Coordinator(ctx, transactionalID, true))
}

// affects says whether the firing was aimed at a partition, or hit it in the same way as the chosen one.
func (f *firing) affects(p clusters.Partition) bool {
	switch {
	case f.chosen != nil && idOf(p) == idOf(*f.chosen):
		return true
	case f.partitionOnly:
		return false
	case f.role() == leader:
		return slices.Contains(f.baseline.targets, p.Leader)
	}
	return slices.ContainsFunc(f.baseline.targets, func(node int32) bool {
		return node == p.Leader || slices.Contains(p.Replicas, node)
	})
}

// unlessIdle withdraws a proof if the target is known to have held nothing that the workload used.
func (f *firing) unlessIdle(ctx context.Context, proof clusters.Proof) clusters.Proof {
	if !proof.Landed || f.baseline == nil || len(f.baseline.partitions) == 0 {
		return proof
	}
	before := f.baseline.partitions
	if slices.ContainsFunc(before, func(p clusters.Partition) bool { return f.affects(p) && f.hasRecords(p) }) {
		return proof
	}
	now := f.Cluster.Partitions(ctx, f.Topics...)
	var written []int32
	for _, p := range f.notEmpty(ctx, now) {
		wasAffected := slices.ContainsFunc(before, func(was clusters.Partition) bool {
			return idOf(was) == idOf(p) && f.affects(was)
		})
		if wasAffected || f.chosen == nil && f.affects(p) {
			return proof
		}
		if p.Topic == f.Topics[0] && f.hasRecords(p) {
			written = append(written, p.ID)
		}
	}
	// With no record anywhere, the fault itself may have kept the workload from writing.
	if len(written) == 0 || len(now) < len(before) || f.chosen == nil && f.hasCoordinator(ctx, f.baseline.targets) {
		return proof
	}
	if f.chosen != nil {
		return proof.And(clusters.Proof{Measured: fmt.Sprintf(
			"but partition %d got no records: leave `partition` out, name one that did, such as %d, or use more keys",
			f.chosen.ID, written[0])})
	}
	return proof.And(clusters.Proof{Measured: fmt.Sprintf(
		"but %s held no partition with records and no coordinator of the workload: "+
			"aim at `leader`, or use more partitions and keys", f.names(f.baseline.targets))})
}
