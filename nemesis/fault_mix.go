package nemesis

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// mix stands for many faults, which fire one at a time, each after the cluster is healthy again.
type mix struct {
	Kinds []string `yaml:"kinds" json:"kinds,omitempty"`
}

// DrawMix returns the faults that a mix with no keys would fire.
func DrawMix(s Setup, h clusters.Host, seed int64) ([]Fault, error) {
	plan, err := NewPlan([]Fault{newFault(mix{})}, s, h, seed)
	if err != nil {
		return nil, err
	}
	return plan.Faults[0].Mix, nil
}

func (m mix) kind() kind {
	return kind{
		name:    "mix",
		summary: "Fires other kinds in a seeded order, one at a time, each when the cluster is healthy again.",
		reach:   ownRun, // each fault that it fires has a reach of its own
		keys: map[string]string{
			"kinds": "The kinds to draw from. The default is all that the set-up should survive.",
		},
		moreDefaults: m.moreDefaults,
		validate:     m.validate,
		evidence:     []history.Trait{history.Mixes},
		hunt:         Traits{FailsNode: true},
		expand:       m.expand,
	}
}

func mixableKinds() []string {
	var names []string
	for _, action := range actions() {
		if k := action.kind(); k.mixable {
			names = append(names, k.name)
		}
	}
	return names
}

func (mix) moreDefaults(f Fault) Fault {
	f.Every = cmp.Or(f.Every, time.Second)
	return f
}

func (m mix) validate(_ Fault, s Setup) error {
	for i, name := range m.Kinds {
		key := fmt.Sprintf("kinds.%d", i)
		member := Fault{Kind: name}
		if !member.Mixable() {
			return keyerr.Under(key, unknownName(name, "kind that a mix can draw", mixableKinds()))
		}
		if err := member.validate(s); err != nil {
			_, cause := keyerr.Split(err) // the member has only its defaults, so its key is not in the file
			return keyerr.Under(key, cause)
		}
	}
	return nil
}

// expand leaves out the kinds that do not apply, unless the scenario lists them.
func (m mix) expand(f Fault, d mixDraw) (faults []Fault, unsupported string) {
	listed := len(m.Kinds) > 0
	names := m.Kinds
	if !listed {
		names = mixableKinds()
	}
	for _, name := range names {
		if k := (Fault{Kind: name}).kind(); !listed && k.altersHardware() && !d.host.Has(k.needs...) {
			continue // without a draw, so that a seed's plan for such a cluster does not depend on these kinds
		}
		member := drawMember(name, f.For, d)
		why := member.unsupported(d.host, d.setup)
		if listed && why != "" {
			return nil, why
		}
		if listed || why == "" && shouldSurvive(member, d.setup) {
			faults = append(faults, member)
		}
	}
	d.rng.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults, ""
}

// drawMember returns one fault of a mix. The mix's duration replaces only a default one.
func drawMember(name string, duration time.Duration, d mixDraw) Fault {
	f := Fault{Kind: name}
	k := f.kind()
	if k.duration > 0 {
		f.For = duration
	}
	if k.varyInMix != nil {
		f = k.varyInMix(f, d)
	}
	return f.withDefaults()
}

// shouldSurvive says whether a fault applies to the setup, and would lose no acknowledged write in a correct Kafka.
func shouldSurvive(f Fault, s Setup) bool {
	if f.Traits().LosesDisk && s.minISR() < 2 {
		return false // that disk may hold a write's only copy
	}
	if f.kind().skew > 0 && s.Topic.Removes(s.Cluster) {
		return false // its records would seem old
	}
	return f.validate(s) == nil
}

// fire is reached only if the mix has no members, since they fire in its place.
func (mix) fire(context.Context, *firing) (clusters.Proof, error) {
	return clusters.Proof{}, fmt.Errorf("%w: no kind of fault applies", errMissed)
}
