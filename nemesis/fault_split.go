package nemesis

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type split struct {
	Shape string `yaml:"shape" json:"shape,omitempty" default:"halves" enum:"halves,bridge,one-way"`
}

func (s split) kind() kind {
	return kind{
		name:    "split",
		summary: "Partitions the network between nodes.",
		keys: map[string]string{
			"shape": "Two halves, two sides with one node that hears both, or a target that hears nobody.",
		},
		target:   leader,
		duration: 4 * time.Second,
		validate: s.validate,
		needs:    []clusters.Capability{clusters.Network},
		effect:   "split from other nodes",
		evidence: []history.Trait{history.StopsNodes},
		hunt:     Traits{FailsNode: true},
		// The other shapes cut off more nodes than the target.
		skipIdleCheck: s.Shape != "one-way",
		mixable:       true,
		varyInMix:     s.varyInMix,
	}
}

func (s split) validate(_ Fault, setup Setup) error {
	if s.Shape != "one-way" && setup.Cluster.Brokers < 2 {
		return errNoOtherBroker()
	}
	return nil
}

func (split) varyInMix(f Fault, d mixDraw) Fault {
	f.Action = split{Shape: pick(d.rng, []string{"halves", "bridge", "one-way"})}
	return d.aim(f, d.setup.spareRacks()...)
}

func (s split) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.disruptLinks(ctx, clusters.Links{LosePercent: 100}, s.links)
}

func (s split) links(n network) linkSet {
	others := n.others()
	nodes := len(n.everyone())
	if s.Shape == "one-way" {
		return oneWay(others, n.targets)
	}
	if s.Shape == "bridge" {
		// The last node keeps all its links. It is a controller if it can be, which then sees no failure.
		others = others[:max(len(others)-1, 0)]
		nodes--
	}
	side := slices.Concat(n.targets, sample(n.rng, others, max(nodes/2-len(n.targets), 0)))
	return bothWays(side, without(others, side...))
}
