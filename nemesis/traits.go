package nemesis

import (
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
)

// Traits are what a search needs to know about a kind of fault to combine it with others.
type Traits struct {
	// FailsNode says that it takes a node, or its links to other nodes, out of service, or may do so.
	FailsNode bool
	// LosesDisk says that it destroys data on a node's disk. Such a fault also has FailsNode.
	LosesDisk bool
	// Causes is the moment that it brings about, such as OnElection, or "".
	Causes string
	// Needs is the kind of fault that must fire meanwhile for it to have anything to hit, or "".
	Needs string
	// Favoured says that a hunt draws it often, however much it has been tried, since most known bugs need one.
	Favoured bool
	// UserDefined says that only a scenario's author can write one, so a search reuses the scenario's own.
	UserDefined bool
}

// Traits returns those of the fault's kind.
func (f Fault) Traits() Traits { return f.kind().hunt }

// Mixable says whether a mix can draw the fault's kind.
func (f Fault) Mixable() bool { return f.kind().mixable }

// Variant is equal for two faults that a hunt counts as the same thing to try.
func (f Fault) Variant() string { return f.Kind + " " + f.Target + " " + f.kind().variant }

// Vary draws the keys that a hunt explores beyond those that a mix draws. Most kinds have none, and draw nothing.
func (f Fault) Vary(s Setup, rng *rand.Rand) Fault {
	if vary := f.kind().varyInHunt; vary != nil {
		return vary(f, s, rng)
	}
	return f
}

// Program is a program of the user's choice that a fault executes, with its arguments.
type Program struct {
	Run []string
	// Repair undoes Run. It may be empty.
	Repair []string
}

// Programs returns all that the fault would execute.
func (f Fault) Programs() []Program { return f.kind().programs }

// MapPrograms returns the fault with each command line of its Programs replaced by what change makes of it.
// change never gets an empty one.
func (f Fault) MapPrograms(change func(argv []string) []string) Fault {
	k := f.kind()
	if len(k.programs) == 0 {
		return f
	}
	programs := slices.Clone(k.programs)
	for i, p := range programs {
		if len(p.Run) > 0 {
			programs[i].Run = change(p.Run)
		}
		if len(p.Repair) > 0 {
			programs[i].Repair = change(p.Repair)
		}
	}
	f.Action = k.withPrograms(programs)
	return f
}

// BrokerConfig returns the broker settings that the fault changes.
func (f Fault) BrokerConfig() map[string]string { return f.kind().config }

// Shows says whether the fault's kind has a trait in a history.
func (f Fault) Shows(trait history.Trait) bool { return slices.Contains(f.kind().evidence, trait) }
