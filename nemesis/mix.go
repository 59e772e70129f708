package nemesis

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters"
)

// mix is the kind that stands for many: one at a time, each after the cluster is whole again.
const mix = "mix"

// mixable are the kinds that a safe set-up should survive. Added partitions move keys, and a
// poisoned record needs a plan of its own, so those two are missing.
func mixable() []string {
	return []string{
		"kill", "stop", "pause", "rolling-restart", "power-loss", "wipe-disk", "isolate", "split", "packet-loss", "delay",
		"throttle", "cut-clients", "reset-connections", "drop-ack", "late-request", "inject-error", "move-leader",
		"reassign", "crash-consumer", "freeze-consumer", "crash-producer", "scale-consumers", "sink-outage",
	}
}

func (f Fault) checkMix(s Setup) error {
	for i, name := range f.Kinds {
		if !slices.Contains(mixable(), name) {
			return fmt.Errorf("kinds.%d: %w", i, unknown(name, "kind that a mix can draw", mixable()))
		}
		if err := (Fault{Kind: name}).withDefaults().check(s, s.Topic.Partitions); err != nil {
			return fmt.Errorf("kinds.%d: %s", i, strings.TrimPrefix(err.Error(), "kind: "))
		}
	}
	return nil
}

// deal returns the faults of a mix in the order in which they fire, or says why it cannot be done.
func (f Fault) deal(h clusters.Host, s Setup, rng *rand.Rand) (hand []Fault, cannot string) {
	kinds := f.Kinds
	if len(kinds) == 0 {
		kinds = mixable()
	}
	topic := s.Topic.On(s.Cluster)
	minISR, _ := strconv.Atoi(topic.Config["min.insync.replicas"])
	for _, name := range kinds {
		one := Fault{Kind: name}
		if kindOf(name).lasts > 0 {
			one.For = f.For
		}
		one = one.vary(h, s, rng).withDefaults()
		why := one.cannot(h, s)
		if why != "" && len(f.Kinds) > 0 {
			return nil, why
		}
		// Losing a disk is survived only if every write is on a second one.
		fragile := minISR < 2 && (name == "power-loss" || name == "wipe-disk")
		if len(f.Kinds) > 0 || why == "" && !fragile && one.check(s, s.Topic.Partitions) == nil {
			hand = append(hand, one)
		}
	}
	rng.Shuffle(len(hand), func(i, j int) { hand[i], hand[j] = hand[j], hand[i] })
	return hand, ""
}

// vary draws a fault's target, which is always one node, and its shape.
func (f Fault) vary(h clusters.Host, s Setup, rng *rand.Rand) Fault {
	docker := h.Kind == clusters.Docker
	roles := []string{leader, leader}
	switch f.Kind {
	case "kill", "stop", "pause", "isolate", "packet-loss":
		roles = append(roles, groupCoordinator)
		if docker {
			roles = append(roles, follower, controller)
		}
	case "power-loss", "wipe-disk":
		roles = append(roles, follower)
	case "split":
		f.Shape = pick(rng, []string{"halves", "bridge", "one-way"})
	case "delay":
		if docker {
			f.Between = pick(rng, []string{"clients", "nodes"})
		}
	default:
		return f
	}
	if f.Target = pick(rng, roles); f.checkTarget(s) != nil {
		f.Target = leader
	}
	return f
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }
