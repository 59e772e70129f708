package nemesis

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/keyerr"
)

// linkSet lists, for each node, the nodes whose traffic to it is disrupted.
type linkSet map[int32][]int32

// oneWay returns the links that carry traffic from senders to receivers.
func oneWay(senders, receivers []int32) linkSet {
	links := linkSet{}
	links.add(senders, receivers)
	return links
}

// bothWays returns the links between two sets of nodes, which may overlap.
func bothWays(a, b []int32) linkSet {
	links := oneWay(b, a)
	links.add(a, b)
	return links
}

func (l linkSet) add(senders, receivers []int32) {
	for _, node := range receivers {
		added := without(without(senders, node), l[node]...)
		if len(added) > 0 {
			l[node] = append(l[node], added...)
		}
	}
}

// network is the nodes of a cluster, and those of them that a firing is aimed at.
type network struct {
	targets, brokers, controllers []int32
	rng                           *rand.Rand
}

func (n network) everyone() []int32 { return slices.Concat(n.brokers, n.controllers) }

func (n network) others() []int32 { return without(n.everyone(), n.targets...) }

// targetLinks returns every link that a target is at one end of.
func targetLinks(n network) linkSet { return bothWays(n.targets, n.everyone()) }

// disruptLinks applies an effect to the links that choose returns, for the fault's time.
func (f *firing) disruptLinks(
	ctx context.Context, effect clusters.Links, choose func(network) linkSet,
) (clusters.Proof, error) {
	targets, err := f.aimAtRunning(ctx)
	if err != nil {
		return clusters.Proof{}, err
	}
	effect.From = choose(network{
		targets: targets, brokers: f.Cluster.Brokers(), controllers: f.Cluster.Controllers(), rng: f.rng,
	})
	active, err := f.Cluster.DisruptLinks(ctx, effect)
	if err != nil {
		return clusters.Proof{}, err
	}
	return f.hold(ctx, active)
}

// errNoOtherBroker refuses a network partition that would leave every broker on one side.
func errNoOtherBroker() error {
	return keyerr.Errorf("kind", "there is no other broker to be cut from; add brokers, or aim at fewer")
}
