package nemesis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

// The moments that a fault's When can name.
const (
	OnElection  = "election"
	OnRebalance = "rebalance"
	OnCommit    = "commit"
	OnRepair    = "repair"
)

// Traits are what a search needs to know about a kind of fault to combine it with others.
type Traits struct {
	// FailsNode says that it takes a node, or its links to other nodes, out of service, or may do so.
	FailsNode bool
	// LosesDisk says that it destroys data on a node's disk. It implies FailsNode.
	LosesDisk bool
	// Causes is the moment that it brings about, such as OnElection, or "".
	Causes string
	// UserDefined says that only a scenario's author can write one, so a search reuses the scenario's own.
	UserDefined bool
}

// Traits returns those of the fault's kind.
func (f Fault) Traits() Traits {
	disk := f.Kind == "power-loss" || f.Kind == "wipe-disk"
	return Traits{
		LosesDisk: disk, UserDefined: f.Kind == "command",
		FailsNode: disk || slices.Contains([]string{
			"kill", "stop", "pause", "rolling-restart", "isolate", "split", "packet-loss", "throttle", "command", mix,
		}, f.Kind),
		Causes: map[string]string{
			"kill": OnElection, "move-leader": OnElection, "crash-consumer": OnRebalance,
			"scale-consumers": OnRebalance, "drop-ack": OnRepair,
		}[f.Kind],
	}
}

// Mixable says whether a mix can draw the fault's kind.
func (f Fault) Mixable() bool { return slices.Contains(mixable(), f.Kind) }

// Variant is equal for two faults that differ only in timing and strength.
func (f Fault) Variant() string { return fmt.Sprint(f.Kind, f.Target, f.Request, f.Error) }

// Vary draws the keys that a hunt explores beyond those that a mix draws.
func (f Fault) Vary(s Setup, rng *rand.Rand) Fault {
	if f.Request == "" {
		return f
	}
	requests := []string{"Produce", "Produce", "Produce", "Fetch", "OffsetCommit"}
	if s.Cannot(txnCoordinator) == "" {
		requests = append(requests, "EndTxn", "EndTxn")
	}
	f.Request = pick(rng, requests)
	f.Count = pick(rng, []int{1, 1, 3})
	f.For = pick(rng, []time.Duration{500 * time.Millisecond, time.Second})
	if f.Kind == "inject-error" {
		f.Error = pick(rng, map[string][]string{
			"Produce":      {"NOT_ENOUGH_REPLICAS", "NOT_LEADER_OR_FOLLOWER", "REQUEST_TIMED_OUT", "KAFKA_STORAGE_ERROR"},
			"Fetch":        {"NOT_LEADER_OR_FOLLOWER", "KAFKA_STORAGE_ERROR"},
			"OffsetCommit": {"COORDINATOR_NOT_AVAILABLE", "NOT_COORDINATOR", "COORDINATOR_LOAD_IN_PROGRESS"},
			"EndTxn":       {"COORDINATOR_NOT_AVAILABLE", "NOT_COORDINATOR", "CONCURRENT_TRANSACTIONS"},
		}[f.Request])
	}
	return f
}

// DrawMix returns the faults that a mix with no keys would fire.
func DrawMix(s Setup, h clusters.Host, seed int64) ([]Fault, error) {
	plan, err := NewPlan([]Fault{{Kind: mix}}, s, h, seed)
	if err != nil {
		return nil, err
	}
	return plan.Faults[0].Mix, nil
}

// DelayResponses returns a fault that adds latency to every response from the start of the load.
func DelayResponses(length, latency time.Duration) Fault {
	return Fault{Kind: "delay", At: new(time.Duration), For: length, Latency: latency}
}

// Program is a program of the user's choice that a fault executes, with its arguments.
type Program struct {
	Run []string
	// Repair undoes Run. It may be empty.
	Repair []string
}

// Programs returns all that the fault would execute.
func (f Fault) Programs() []Program {
	if f.Command == nil && f.Repair == nil {
		return nil
	}
	return []Program{{Run: f.Command, Repair: f.Repair}}
}

// MapPrograms returns the fault with each command line of its Programs replaced by what change makes of it.
func (f Fault) MapPrograms(change func(argv []string) []string) Fault {
	for _, argv := range []*[]string{&f.Command, &f.Repair} {
		if len(*argv) > 0 {
			*argv = change(*argv)
		}
	}
	return f
}
