package nemesis

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
)

// halt takes the target down in the given way, and starts it again after the fault's time.
func (f *firing) halt(ctx context.Context, how clusters.Halt) (clusters.Proof, error) {
	return f.haltAimed(ctx, f.aim, how)
}

// haltByDisk is halt for a broker that exits when a write fails.
func (f *firing) haltByDisk(ctx context.Context, how clusters.Halt) (clusters.Proof, error) {
	return f.haltAimed(ctx, f.aimAtInSync, how)
}

func (f *firing) haltAimed(
	ctx context.Context, aim func(context.Context) ([]int32, error), how clusters.Halt,
) (clusters.Proof, error) {
	nodes, err := aim(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	active, err := f.Cluster.Halt(ctx, nodes, how)
	if err != nil {
		return clusters.Proof{}, err
	}
	return f.hold(ctx, active)
}
