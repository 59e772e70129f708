package nemesis

import (
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
)

// mixDraw is what a mix draws its faults from.
type mixDraw struct {
	host  clusters.Host
	setup Setup
	rng   *rand.Rand
}

// aim draws a fault's target from the leader, which counts twice, and these roles. Each is a single node, or a
// rack that can be spared, since replication promises to survive no more.
// A role that the setup lacks falls back to the leader.
func (d mixDraw) aim(f Fault, otherRoles ...string) Fault {
	f.Target = pick(d.rng, append([]string{leader, leader}, otherRoles...))
	if f.validateTarget(d.setup) != nil {
		f.Target = leader
	}
	return f
}

// aimAtAnyRole is the varyInMix of a fault that any node can suffer.
func aimAtAnyRole(f Fault, d mixDraw) Fault {
	if d.host.Has(clusters.Replication, clusters.Controllers) {
		return d.aim(f, append([]string{groupCoordinator, follower, controller}, d.setup.spareRacks()...)...)
	}
	return d.aim(f, groupCoordinator)
}

// aimAtAnyReplica is the varyInMix of a fault that matters only to a node with a partition's log.
func aimAtAnyReplica(f Fault, d mixDraw) Fault { return d.aim(f, follower) }

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

// sample draws up to count nodes, and returns them in order.
func sample(rng *rand.Rand, from []int32, count int) []int32 {
	drawn := slices.Clone(from)
	rng.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return slices.Sorted(slices.Values(drawn[:min(count, len(drawn))]))
}
