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

// firstRecord bounds the wait of an early firing for the record that shows where the workload writes.
const firstRecord = 2 * time.Second

type place struct {
	topic string
	id    int32
}

// used returns those of these partitions that are not known to be empty. One that has had a record
// is not asked about again, since a fault may take its records.
func (n *Nemesis) used(ctx context.Context, partitions []clusters.Partition) []clusters.Partition {
	open := slices.DeleteFunc(slices.Clone(partitions), n.hasRecords)
	empty := map[place]bool{}
	for i, end := range n.Cluster.Ends(ctx, open) {
		at := place{open[i].Topic, open[i].ID}
		if empty[at] = end == 0; end > 0 {
			n.written.Store(at, true)
		}
	}
	return slices.DeleteFunc(slices.Clone(partitions), func(p clusters.Partition) bool {
		return empty[place{p.Topic, p.ID}] && !n.hasRecords(p)
	})
}

func (n *Nemesis) hasRecords(p clusters.Partition) bool {
	_, has := n.written.Load(place{p.Topic, p.ID})
	return has
}

// choose returns the partition of a firing that names none: the next of those that have records.
func (f *firing) choose(ctx context.Context, partitions []clusters.Partition) int {
	var used []clusters.Partition
	wait.Until(ctx, firstRecord, func() bool {
		used = slices.DeleteFunc(f.used(ctx, partitions), func(p clusters.Partition) bool { return !f.hasRecords(p) })
		return len(used) > 0 || f.Progress == nil
	})
	if len(used) == 0 {
		used = partitions
	}
	return int(used[(f.plan.Partition+f.turn)%len(used)].ID)
}

// noteTarget notes what the nodes hold before the fault moves it away. It notes nothing where the
// firing needs no such proof, or where none can be had.
func (f *firing) noteTarget(ctx context.Context, nodes []int32) {
	host := f.Cluster.Host()
	switch {
	case f.Shape == "halves" || f.Shape == "bridge": // they cut off other nodes too
		return
	case f.Request != "":
		// A request of the workload's own is hit, and only these two can be about an empty partition.
		if !strings.EqualFold(f.Request, "Fetch") && !strings.EqualFold(f.Request, "ListOffsets") {
			return
		}
	}
	if f.meant != nil {
		if f.hasRecords(*f.meant) {
			return
		}
	} else if slices.Contains([]string{all, controller, zooKeeper, groupCoordinator, txnCoordinator}, f.role()) ||
		len(without(nodes, f.Cluster.Brokers()...)) > 0 ||
		host.Kind == clusters.External && f.Kind == "command" || // any of its brokers may be a controller
		host.ZooKeeper(f.Setup.Cluster) && slices.Contains(nodes, f.Cluster.Controller(ctx)) ||
		f.coordinates(ctx, nodes) {
		return
	}
	f.targets, f.before = nodes, f.Cluster.Partitions(ctx, f.Topics...)
	f.used(ctx, f.before)
}

// coordinates says whether one of these nodes is a coordinator of the workload's.
func (f *firing) coordinates(ctx context.Context, nodes []int32) bool {
	group, transactionalID := f.Application.Coordinated()
	return slices.ContainsFunc(nodes, f.Cluster.Coordinates) ||
		group != "" && slices.Contains(nodes, f.Cluster.Coordinator(ctx, group, false)) ||
		transactionalID != "" && slices.Contains(nodes, f.Cluster.Coordinator(ctx, transactionalID, true))
}

// holds says whether the firing was aimed at a partition, or hit it in the same way as the one meant.
func (f *firing) holds(p clusters.Partition) bool {
	switch {
	case f.meant != nil && p.Topic == f.meant.Topic && p.ID == f.meant.ID:
		return true
	case f.Kind == "move-leader" || f.Kind == "reassign":
		return false
	case f.role() == leader:
		return slices.Contains(f.targets, p.Leader)
	}
	return len(without(f.targets, append(slices.Clone(p.Replicas), p.Leader)...)) < len(f.targets)
}

// unlessIdle withdraws a proof if the target is known to have held nothing that the workload used.
func (f *firing) unlessIdle(ctx context.Context, proof clusters.Proof) clusters.Proof {
	busy := func(p clusters.Partition) bool { return f.holds(p) && f.hasRecords(p) }
	if !proof.Landed || len(f.before) == 0 || slices.ContainsFunc(f.before, busy) {
		return proof
	}
	now := f.Cluster.Partitions(ctx, f.Topics...)
	used := f.used(ctx, now)
	var written []int32
	for _, p := range used {
		same := func(was clusters.Partition) bool { return was.Topic == p.Topic && was.ID == p.ID && f.holds(was) }
		if f.meant == nil && f.holds(p) || slices.ContainsFunc(f.before, same) {
			return proof
		}
		if p.Topic == f.Topics[0] && f.hasRecords(p) {
			written = append(written, p.ID)
		}
	}
	// With no record anywhere, the fault itself may have kept the workload from writing.
	if len(written) == 0 || len(now) < len(f.before) || f.meant == nil && f.coordinates(ctx, f.targets) {
		return proof
	}
	if f.meant != nil {
		return proof.And(clusters.Proof{Measured: fmt.Sprintf(
			"but partition %d got no records: leave `partition` out, name one that did, such as %d, or use more keys",
			f.meant.ID, written[0])})
	}
	return proof.And(clusters.Proof{Measured: fmt.Sprintf(
		"but %s held no partition with records and no coordinator of the workload: "+
			"aim at `leader`, or use more partitions and keys", f.names(f.targets))})
}
