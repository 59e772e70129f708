package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

type powerLoss struct {
	Percent int `yaml:"percent" json:"percent,omitempty" default:"50" min:"1" max:"100"`
}

func (p powerLoss) kind() kind {
	return kind{
		name:      "power-loss",
		summary:   "Kills a node, and cuts the unflushed tail of each of its logs.",
		keys:      map[string]string{"percent": "The share of the unflushed tail that is lost."},
		target:    leader,
		duration:  time.Second,
		validate:  p.validate,
		needs:     []clusters.Capability{clusters.Crashes, clusters.Disks},
		effect:    "cut from power",
		evidence:  []history.Trait{history.LosesUnflushed, history.StopsNodes},
		hunt:      Traits{FailsNode: true, LosesDisk: true},
		mixable:   true,
		varyInMix: aimAtAnyReplica,
	}
}

// validate refuses settings under which the fault might cut what Kafka has flushed, which would be a false alarm.
func (powerLoss) validate(_ Fault, s Setup) error {
	if s.Topic.Flushing(s.Cluster) == "sometimes" {
		return keyerr.Errorf("kind", "power-loss cannot tell what Kafka has flushed under these flush settings; "+
			"leave them out, or set flush.messages to 1")
	}
	return nil
}

func (p powerLoss) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	how := clusters.Halt{LosePercent: p.Percent}
	switch f.Setup.Topic.Flushing(f.Setup.Cluster) {
	case "always":
		how.Flushed = f.Topics
	case "never":
		how.Unflushed = f.Topics
	}
	return f.halt(ctx, how)
}
