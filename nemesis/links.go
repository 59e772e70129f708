package nemesis

import (
	"context"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
)

// harm is every fault between nodes.
func (f *firing) harm(ctx context.Context) (clusters.Proof, error) {
	targets, err := f.aimAtRunning(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	links := clusters.Links{From: f.harmed(targets, f.Cluster.Brokers(), f.Cluster.Controllers()), LosePercent: f.Percent, Latency: f.Latency, Rate: f.Rate}
	if f.Kind == "isolate" || f.Kind == "split" {
		links.LosePercent = 100
	}
	injury, err := f.Cluster.DisruptLinks(ctx, links)
	return f.hold(ctx, injury, err)
}

// harmed returns, for each node, the nodes whose traffic to it suffers.
func (f *firing) harmed(targets, brokers, controllers []int32) map[int32][]int32 {
	from := map[int32][]int32{}
	deafen := func(these, to []int32) {
		for _, node := range these {
			if peers := without(to, append(from[node], node)...); len(peers) > 0 {
				from[node] = append(from[node], peers...)
			}
		}
	}
	cut := func(a, b []int32) {
		deafen(a, b)
		deafen(b, a)
	}
	everyone := slices.Concat(brokers, controllers)
	others := without(everyone, targets...)
	switch {
	case f.From == "brokers":
		cut(targets, without(brokers, targets...))
	case f.From == "controllers":
		cut(targets, without(controllers, targets...))
	case f.Shape == "one-way":
		deafen(targets, others)
	case f.Shape == "halves":
		side := slices.Concat(targets, f.some(others, max(len(everyone)/2-len(targets), 0)))
		cut(side, without(everyone, side...))
	case f.Shape == "bridge":
		// The bridge hears both sides. It is a controller if it can be, which then sees nothing amiss.
		rest := others[:max(len(others)-1, 0)]
		side := slices.Concat(targets, f.some(rest, max((len(everyone)-1)/2-len(targets), 0)))
		cut(side, without(rest, side...))
	case f.Kind == "isolate":
		cut(targets, others)
	default:
		cut(targets, everyone)
	}
	return from
}
