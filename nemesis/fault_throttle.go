package nemesis

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

type throttle struct {
	Rate int `yaml:"rate" json:"rate,omitempty" default:"50000" min:"1000"`
}

func (throttle) kind() kind {
	return kind{
		name:     "throttle",
		summary:  "Limits the bandwidth of a node's links to other nodes.",
		keys:     map[string]string{"rate": "The bytes a second that pass."},
		target:   leader,
		duration: 3 * time.Second,
		needs:    []clusters.Capability{clusters.Network},
		cluster:  clusters.Options{Shaping: true},
		effect:   "throttled",
		hunt:     Traits{FailsNode: true},
		mixable:  true,
	}
}

func (t throttle) fire(ctx context.Context, f *firing) (clusters.Proof, error) {
	return f.disruptLinks(ctx, clusters.Links{Rate: t.Rate}, targetLinks)
}
