package nemesis

import (
	"context"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

type scaleConsumers struct {
	To    int    `yaml:"to" json:"to,omitempty" min:"1" max:"64"`
	Group string `yaml:"group" json:"group,omitempty"`
}

func (s scaleConsumers) kind() kind {
	return kind{
		name:         "scale-consumers",
		summary:      "Changes the number of a group's members, and changes it back.",
		keys:         map[string]string{"to": "The number of members. The default is one more.", "group": groupKey},
		validate:     s.validate,
		reach:        ownRun,
		precondition: func(p Preconditions) error { return p.CheckScaleConsumers(s.Group) },
		hunt:         Traits{Causes: OnRebalance},
		awaitsSend:   true,
		mixable:      true,
	}
}

// validate repeats the tag's bound for a stored plan, which does not pass through the loader.
func (s scaleConsumers) validate(Fault, Setup) error {
	if s.To > 64 {
		return keyerr.Errorf("to", "the limit is 64 members")
	}
	return nil
}

func (s scaleConsumers) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	f.begin(s.Group)
	return workloadProof(f.Workload.ScaleConsumers(ctx, s.Group, s.To, f.For, f.rng))
}
