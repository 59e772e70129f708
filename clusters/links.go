package clusters

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// Links is a fault in the traffic between nodes. Exactly one of LosePercent, Latency and Rate is set;
// the last two need the Options' Shaping.
type Links struct {
	// From lists, for each node, the nodes whose traffic to it is affected.
	From        map[int32][]int32
	LosePercent int
	// Latency is added in each direction.
	Latency time.Duration
	// Rate is the bytes a second that pass.
	Rate int
}

// DisruptLinks starts a fault in the links between nodes. Clients' connections are not touched.
func (c *Cluster) DisruptLinks(ctx context.Context, links Links) (*ActiveFault, error) {
	if err := c.require(Network); err != nil {
		return nil, err
	}
	if links.LosePercent == 0 && !c.options.Shaping {
		return nil, errors.New("the cluster was not started for shaping its links")
	}
	fault := c.beginFault(nil)
	wasUp := c.down.watch()
	var heals []agent.HealFunc
	fault.repair = func(ctx context.Context) (_ Proof, err error) {
		var total int64
		for _, heal := range heals {
			count, healErr := heal(ctx)
			total += count
			err = errors.Join(err, healErr)
		}
		return links.proof(total, wasUp), err
	}
	link := protocol.Link{Loss: links.LosePercent, Latency: links.Latency, Rate: int64(links.Rate)}
	for _, id := range slices.Sorted(maps.Keys(links.From)) {
		heal, err := c.backend.(networkHost).disruptLinks(ctx, id, links.From[id], link)
		if err != nil {
			return fault.orUndo(ctx, err)
		}
		heals = append(heals, heal)
	}
	return fault, nil
}

// proof is that of a fault which dropped count packets, or held up count bytes.
func (l Links) proof(count int64, wasUp func(node int32) bool) Proof {
	proof := Proof{Landed: count > 0, Measured: fmt.Sprintf("%d bytes were held up", count)}
	if l.LosePercent > 0 {
		proof.Measured = fmt.Sprintf("%d packets were dropped", count)
	}
	someLinkWasUp := len(l.From) == 0
	for node, peers := range l.From {
		someLinkWasUp = someLinkWasUp || wasUp(node) && slices.ContainsFunc(peers, wasUp)
	}
	return unlessDown(someLinkWasUp, proof)
}
