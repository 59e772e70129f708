package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type wipeDisk struct{}

func (wipeDisk) kind() kind {
	return kind{
		name:        "wipe-disk",
		summary:     "Kills a broker, and restarts it with an empty disk.",
		target:      leader,
		duration:    time.Second,
		needs:       []clusters.Capability{clusters.Crashes, clusters.Disks},
		brokersOnly: true,
		effect:      "wiped",
		evidence:    []history.Trait{history.WipesDisk, history.StopsNodes},
		hunt:        Traits{FailsNode: true, LosesDisk: true},
		mixable:     true,
		varyInMix:   aimAtAnyReplica,
	}
}

func (wipeDisk) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.halt(ctx, clusters.Halt{Wipe: true})
}
