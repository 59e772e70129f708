package hunt

import (
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// addFault adds the least tried of a few faults that a mix would deal, or of the scenario's own commands.
func (b *breeder) addFault(s *scenarios.Scenario) {
	plan, err := nemesis.NewPlan([]nemesis.Fault{{Kind: "mix"}}, s.Setup(), b.host, b.rng.Int64())
	if err != nil {
		return
	}
	hand := append(plan.Faults[0].Mix, slices.DeleteFunc(slices.Clone(b.base.Faults), func(f nemesis.Fault) bool { return f.Kind != "command" })...)
	var best nemesis.Fault
	for range 8 {
		if f := b.aim(s, pick(b.rng, hand...)); best.Kind == "" || b.drawn[sortOf(f)] < b.drawn[sortOf(best)] {
			best = f
		}
	}
	b.drawn[sortOf(best)]++
	b.place(s, best)
}

// addDistance slows every answer for the whole run. On loopback a request is answered before the
// next is sent, so nothing is ever in flight when a fault comes.
func (b *breeder) addDistance(s *scenarios.Scenario) {
	far := nemesis.Fault{Kind: "delay", At: new(time.Duration), For: min(s.Duration, 10*time.Minute), Latency: pick[time.Duration](b.rng, 10, 30, 60) * time.Millisecond}
	s.Faults = append(slices.DeleteFunc(s.Faults, func(f nemesis.Fault) bool { return f.Kind == far.Kind && f.For == far.For }), far)
}

func sortOf(f nemesis.Fault) string { return fmt.Sprint(f.Kind, f.Target, f.Request, f.Error) }

// errorsOf holds errors that a broker really gives to a request which it has not acted on, and that
// a client must outlast.
var errorsOf = map[string][]string{
	"Produce":      {"NOT_ENOUGH_REPLICAS", "NOT_LEADER_OR_FOLLOWER", "REQUEST_TIMED_OUT", "KAFKA_STORAGE_ERROR"},
	"Fetch":        {"NOT_LEADER_OR_FOLLOWER", "KAFKA_STORAGE_ERROR"},
	"OffsetCommit": {"COORDINATOR_NOT_AVAILABLE", "NOT_COORDINATOR", "COORDINATOR_LOAD_IN_PROGRESS"},
	"EndTxn":       {"COORDINATOR_NOT_AVAILABLE", "NOT_COORDINATOR", "CONCURRENT_TRANSACTIONS"},
}

// aim draws what a fault on the wire hits.
func (b *breeder) aim(s *scenarios.Scenario, f nemesis.Fault) nemesis.Fault {
	if f.Request == "" {
		return f
	}
	requests := []string{"Produce", "Produce", "Produce", "Fetch", "OffsetCommit"}
	if s.Workload.Cannot("transaction-coordinator") == "" {
		requests = append(requests, "EndTxn", "EndTxn")
	}
	f.Request, f.Count, f.For = pick(b.rng, requests...), pick(b.rng, 1, 1, 3), pick(b.rng, 500*time.Millisecond, time.Second)
	if f.Kind == "inject-error" {
		f.Error = pick(b.rng, errorsOf[f.Request]...)
	}
	return f
}

func losesDisk(f nemesis.Fault) bool { return f.Kind == "power-loss" || f.Kind == "wipe-disk" }

func hurtsNode(f nemesis.Fault) bool {
	return losesDisk(f) || slices.Contains([]string{"kill", "stop", "pause", "rolling-restart", "isolate", "split", "packet-loss", "throttle", "command", "mix"}, f.Kind)
}

// place gives a fault a time or a moment, and takes out those that replication need not survive
// together with it: one node is hurt at a time, and a lost disk is the only hurt of its run.
func (b *breeder) place(s *scenarios.Scenario, f nemesis.Fault) {
	at := (s.Duration/20 + time.Duration(b.rng.Int64N(int64(s.Duration)*2/3))).Round(time.Millisecond)
	f.At, f.Every, f.When = &at, 0, ""
	moments := []string{"", "", "", "commit"}
	for _, other := range s.Faults {
		moment := map[string]string{"kill": "election", "move-leader": "election", "crash-consumer": "rebalance", "scale-consumers": "rebalance", "drop-ack": "repair"}[other.Kind]
		if moment != "" && other.When == "" && other.At != nil && !hurtsNode(f) && b.rng.IntN(2) == 0 {
			f.At, moments = new(max(*other.At-100*time.Millisecond, 0)), []string{moment}
		}
	}
	if f.When = pick(b.rng, moments...); !hurtsNode(f) && f.When == "" && b.rng.IntN(2) == 0 {
		f.Every = f.For + pick(b.rng, 300*time.Millisecond, time.Second)
	}
	s.Faults = append(slices.DeleteFunc(s.Faults, func(other nemesis.Fault) bool {
		apart := other.At != nil && other.Every == 0 && (*other.At+lasts(other) < *f.At || *f.At+lasts(f) < *other.At)
		return hurtsNode(f) && hurtsNode(other) && (!apart || losesDisk(f) || losesDisk(other))
	}), f)
}

// lasts allows for a default, and for a node's start.
func lasts(f nemesis.Fault) time.Duration {
	if f.For == 0 {
		return time.Hour
	}
	return f.For + time.Second
}
