package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type freezeConsumer struct {
	Group       string `yaml:"group" json:"group,omitempty"`
	PastSession bool   `yaml:"past-session" json:"past-session,omitempty"`
}

func (z freezeConsumer) kind() kind {
	duration := 500 * time.Millisecond
	if z.PastSession {
		duration = 5 * time.Second // the other members learn of it with a heartbeat, which by default is 3 s apart
	}
	return kind{
		name:     "freeze-consumer",
		summary:  "Freezes a consumer, heartbeats too, until another has its partition.",
		duration: duration,
		keys: map[string]string{
			"group": groupKey,
			"past-session": "End an application's session as it freezes, so that its partitions move " +
				"however long its time-out is. The default of for is then 5s.",
		},
		reach:        ownRun,
		precondition: func(p Preconditions) error { return p.CheckFreezeConsumer(z.Group) },
		evidence:     []history.Trait{history.FreezesConsumer},
		mixable:      true,
	}
}

func (z freezeConsumer) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin(z.Group)
	return workloadProof(f.Workload.FreezeConsumer(ctx, z.Group, z.PastSession, f.For, f.rng))
}
