package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type sinkOutage struct {
	Group string `yaml:"group" json:"group,omitempty"`
}

func (s sinkOutage) kind() kind {
	return kind{
		name:         "sink-outage",
		summary:      "Makes a group's sink refuse every write.",
		reach:        ownRun,
		duration:     time.Second,
		keys:         map[string]string{"group": groupKey},
		precondition: func(p Preconditions) error { return p.CheckFailSink(s.Group) },
		evidence:     []history.Trait{history.FailsProcessing, history.StopsConsumers},
		mixable:      true,
	}
}

func (s sinkOutage) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin(s.Group)
	return workloadProof(f.Workload.FailSink(ctx, s.Group, f.For, f.rng))
}
