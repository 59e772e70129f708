package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// leastSkew can still be told from the time that a reading of the clock takes.
const leastSkew = time.Second

type clockSkew struct {
	By time.Duration `yaml:"by" json:"by,omitempty" default:"5m" min:"-87600h" max:"87600h"`
}

func (c clockSkew) kind() kind {
	return kind{
		name:        "clock-skew",
		summary:     "Steps a broker's clock, and steps it back.",
		keys:        map[string]string{"by": "How far ahead. A negative time, such as -5m, sets the clock back."},
		target:      leader,
		duration:    3 * time.Second,
		validate:    c.validate,
		needs:       []clusters.Capability{clusters.Clocks},
		brokersOnly: true,
		cluster:     clusters.Options{Clocks: true},
		evidence:    []history.Trait{history.SkewsClock},
		skew:        c.By,
		hunt:        Traits{FailsNode: true},
		mixable:     true,
		varyInMix:   c.vary,
	}
}

func (c clockSkew) validate(Fault, Setup) error {
	if c.By.Abs() < leastSkew {
		return keyerr.Errorf("by", "a skew of less than %s cannot be confirmed; raise it", leastSkew)
	}
	return nil
}

func (clockSkew) vary(f Fault, d mixDraw) Fault {
	f.Action = clockSkew{By: pick(d.rng, []time.Duration{-5 * time.Minute, -time.Minute, time.Minute, 5 * time.Minute})}
	return d.aim(f, follower, groupCoordinator, txnCoordinator)
}

func (c clockSkew) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	brokers, err := f.aimAtServing(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	active, err := f.Cluster.SkewClocks(ctx, brokers, c.By)
	if err != nil {
		return clusters.Proof{}, err
	}
	return f.hold(ctx, active)
}
