package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

type packetLoss struct {
	Percent int `yaml:"percent" json:"percent,omitempty" default:"20" min:"1" max:"100"`
}

func (packetLoss) kind() kind {
	return kind{
		name:      "packet-loss",
		summary:   "Drops some of a node's packets to and from other nodes.",
		keys:      map[string]string{"percent": "The share of packets dropped."},
		target:    leader,
		duration:  3 * time.Second,
		needs:     []clusters.Capability{clusters.Network},
		effect:    "losing packets",
		hunt:      Traits{FailsNode: true},
		mixable:   true,
		varyInMix: aimAtAnyRole,
	}
}

func (p packetLoss) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.disruptLinks(ctx, clusters.Links{LosePercent: p.Percent}, targetLinks)
}
