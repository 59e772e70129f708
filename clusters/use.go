package clusters

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/readers"
)

// Readers returns the open connections of clients on trial that got records within a second of the
// last that any got. So a slow consumer is among them, and one that has lost its partitions is not.
func (c *Cluster) Readers() (conns []*readers.Conn) {
	var last time.Time
	for _, proxy := range c.proxies {
		if fed := proxy.LastFed(); fed.After(last) {
			last = fed
		}
	}
	for _, proxy := range c.proxies {
		conns = append(conns, proxy.FedSince(last.Add(-time.Second))...)
	}
	return conns
}

// Coordinates says whether a client on trial has used a broker as the coordinator of a group or a
// transaction, since topics were last created.
func (c *Cluster) Coordinates(broker int32) bool {
	return c.proxies[broker] != nil && c.proxies[broker].Coordinates.Load()
}

// Ends returns the log end offset of each of these partitions, or -1 where its leader does not say.
func (c *Cluster) Ends(ctx context.Context, partitions []Partition) []int64 {
	ends, answering := make([]int64, len(partitions)), c.answering()
	for i, p := range partitions {
		if ends[i] = -1; !slices.Contains(answering, p.Leader) {
			continue
		}
		var answered bool
		if ends[i], answered = c.admin.End(ctx, p.Leader, p.Topic, p.ID); !answered {
			answering = slices.DeleteFunc(answering, func(id int32) bool { return id == p.Leader })
		}
	}
	return ends
}
