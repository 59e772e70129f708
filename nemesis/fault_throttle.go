package nemesis

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

type throttle struct {
	Between string `yaml:"between" json:"between,omitempty" enum:"clients,nodes"`
	Rate    int    `yaml:"rate" json:"rate,omitempty" default:"50000" min:"1000"`
}

// ThrottleClients returns a fault that slows the clients' connections, which a mix does not draw.
func ThrottleClients() Fault { return newFault(throttle{Between: "clients"}).withDefaults() }

func (t throttle) kind() kind {
	k := kind{
		name:    "throttle",
		summary: "Limits the bandwidth of a node's links to other nodes, or of its clients' connections.",
		keys: map[string]string{
			"between": "Whether it slows the target's links to nodes, the default, or each client's connection.",
			"rate":    "The bytes a second that pass.",
		},
		target:   leader,
		duration: 3 * time.Second,
		mixable:  true,
	}
	if t.betweenClients() {
		k.target, k.brokersOnly, k.reach = all, true, ownRun
		k.varyInHunt, k.variant = t.varyInHunt, t.Between
		return k
	}
	k.needs = []clusters.Capability{clusters.Network}
	k.cluster.Shaping = true
	k.effect = "throttled"
	k.hunt.FailsNode = true
	return k
}

func (t throttle) betweenClients() bool { return t.Between == "clients" }

func (t throttle) varyInHunt(f Fault, _ Setup, rng *rand.Rand) Fault {
	t.Rate = pick(rng, []int{2000, 20000})
	f.Action, f.For = t, pick(rng, []time.Duration{time.Second, 2 * time.Second})
	return f
}

func (t throttle) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	if t.betweenClients() {
		return f.intercept(ctx, clusters.Interception{Action: clusters.ThrottleConnections, Rate: t.Rate})
	}
	return f.disruptLinks(ctx, clusters.Links{Rate: t.Rate}, targetLinks)
}
