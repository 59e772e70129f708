package nemesis

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/creasty/defaults"

	"github.com/ordeal-harness/ordeal/clusters"
)

// Fault is one entry of a scenario's `faults`: the keys that kinds share, and an Action with those of its own kind.
type Fault struct {
	Kind string `yaml:"kind" json:"kind" required:"true"`
	// Target is a role or a node id.
	Target string `yaml:"target" json:"target,omitempty"`
	// At counts from the start of the load.
	At    *time.Duration `yaml:"at" json:"at,omitempty"`
	Every time.Duration  `yaml:"every" json:"every,omitempty" min:"100ms"`
	// For is how long each firing lasts before it is repaired.
	For time.Duration `yaml:"for" json:"for,omitempty" min:"1ms" max:"10m"`
	// When is a moment that each firing waits for, such as OnElection.
	When     string `yaml:"when" json:"when,omitempty" enum:"election,rebalance,commit,repair"`
	Optional bool   `yaml:"optional" json:"optional,omitempty"`
	// Partition is the one that the target's role refers to. If it is nil, the seed chooses.
	Partition *int `yaml:"partition" json:"partition,omitempty" min:"0"`

	// Action is nil, which leaves all of the kind's own keys out, or the Action of Kind.
	Action Action `json:"-"`

	// foreignKey is a key of some other kind that the fault's JSON had. Validate refuses it.
	foreignKey string
}

func newFault(a Action) Fault { return Fault{Kind: a.kind().name, Action: a} }

// action returns an Action whose kind has no name if f.Kind is not in the list.
func (f Fault) action() Action {
	if f.Action != nil {
		return f.Action
	}
	if action, listed := actionsByName()[f.Kind]; listed {
		return action
	}
	return unknownKind{}
}

func (f Fault) kind() kind { return f.action().kind() }

// role is the target in the spelling of the role constants.
func (f Fault) role() string { return strings.ToLower(strings.TrimSpace(f.Target)) }

// withDefaults fills in the keys that were left out.
func (f Fault) withDefaults() Fault {
	keys := addressable(f.action())
	defaults.MustSet(keys.Interface())
	f.Action = keys.Elem().Interface().(Action)

	k := f.kind()
	f.Target = cmp.Or(f.Target, k.target)
	f.For = cmp.Or(f.For, k.duration)
	if k.moreDefaults != nil {
		return k.moreDefaults(f)
	}
	return f
}

// addressable returns a pointer to a copy of an Action's struct.
func addressable(a Action) reflect.Value {
	pointer := reflect.New(reflect.TypeOf(a))
	pointer.Elem().Set(reflect.ValueOf(a))
	return pointer
}

// unknownKind stands in for a kind that is not in the list, until Validate refuses it.
type unknownKind struct{}

func (unknownKind) kind() kind { return kind{} }

func (unknownKind) fire(_ context.Context, f *firing) (clusters.Proof, error) {
	return clusters.Proof{}, fmt.Errorf("%q is not a kind of fault", f.Kind)
}
