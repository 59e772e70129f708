package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
)

type isolate struct {
	From string `yaml:"from" json:"from,omitempty" default:"all" enum:"all,brokers,controllers"`
}

func (i isolate) kind() kind {
	return kind{
		name:      "isolate",
		summary:   "Cuts a node off from other nodes. Clients still reach it.",
		keys:      map[string]string{"from": "The nodes that the target is cut from."},
		target:    leader,
		duration:  4 * time.Second,
		validate:  i.validate,
		needs:     []clusters.Capability{clusters.Network},
		effect:    "isolated",
		evidence:  []history.Trait{history.StopsNodes},
		hunt:      Traits{FailsNode: true},
		mixable:   true,
		varyInMix: aimAtAnyRole,
	}
}

func (i isolate) validate(f Fault, _ Setup) error {
	if i.From == "brokers" && f.Target == all {
		return errNoOtherBroker()
	}
	return nil
}

func (i isolate) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.disruptLinks(ctx, clusters.Links{LosePercent: 100}, i.links)
}

func (i isolate) links(n network) linkSet {
	peers := n.everyone()
	switch i.From {
	case "brokers":
		peers = n.brokers
	case "controllers":
		peers = n.controllers
	}
	return bothWays(n.targets, without(peers, n.targets...))
}
