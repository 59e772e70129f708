package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type diskFull struct{}

func (d diskFull) kind() kind {
	return kind{
		name:        "disk-full",
		summary:     "Fills a broker's disk until it exits, makes room, and restarts it.",
		target:      leader,
		duration:    time.Second,
		unsupported: d.unsupported,
		needs:       []clusters.Capability{clusters.Crashes, clusters.Disks},
		brokersOnly: true,
		cluster:     clusters.Options{SmallDisks: true},
		effect:      "stopped by a full disk",
		evidence:    []history.Trait{history.StopsNodes},
		hunt:        Traits{FailsNode: true, Causes: OnElection},
		mixable:     true,
		varyInMix:   aimAtAnyReplica,
	}
}

// unsupported leaves room for a load that faults prolong, since a disk that fills by itself would end the run.
func (diskFull) unsupported(_ clusters.Host, s Setup) string {
	if err := s.Workload.CheckWritesAtMost(clusters.SmallDiskBytes/4, s.Duration); err != nil {
		return "disk-full gives each broker a small disk, and " + err.Error()
	}
	return ""
}

func (diskFull) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.haltByDisk(ctx, clusters.Halt{FillDisk: true})
}
