package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type diskError struct{}

func (diskError) kind() kind {
	return kind{
		name:        "disk-error",
		summary:     "Fails a broker's flushes to disk with an I/O error until it exits, and restarts it.",
		target:      leader,
		duration:    time.Second,
		needs:       []clusters.Capability{clusters.Crashes, clusters.Disks},
		brokersOnly: true,
		cluster:     clusters.Options{Syncs: true},
		effect:      "stopped by a disk error",
		evidence:    []history.Trait{history.StopsNodes},
		hunt:        Traits{FailsNode: true, Causes: OnElection},
		mixable:     true,
		varyInMix:   aimAtAnyReplica,
	}
}

func (diskError) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.haltByDisk(ctx, clusters.Halt{FailDisk: true})
}
