package clusters

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/readers"
)

// Readers returns the open connections of the workload's clients that got records within a second of the
// last that any got. So a slow consumer is among them, and one that has lost its partitions is not.
func (c *Cluster) Readers() (conns []*readers.Conn) {
	var last time.Time
	for _, proxy := range c.proxies {
		if at := proxy.LastRecords(); at.After(last) {
			last = at
		}
	}
	for _, proxy := range c.proxies {
		conns = append(conns, proxy.ReadersSince(last.Add(-time.Second))...)
	}
	return conns
}

// Coordinates says whether a client of the workload has used a broker as the coordinator of a group or a
// transaction, since topics were last created.
func (c *Cluster) Coordinates(broker int32) bool {
	return c.proxies[broker] != nil && c.proxies[broker].Coordinates.Load()
}

// EndOffsets returns the log end offset of each of these partitions, or -1 where its leader does not say.
func (c *Cluster) EndOffsets(ctx context.Context, partitions []Partition) []int64 {
	ends := make([]int64, len(partitions))
	answering := c.answering()
	for i, p := range partitions {
		ends[i] = -1
		if !slices.Contains(answering, p.Leader) {
			continue
		}
		end, answered := c.admin.EndOffset(ctx, p.Leader, p.Topic, p.ID)
		ends[i] = end
		if !answered {
			answering = slices.DeleteFunc(answering, func(id int32) bool { return id == p.Leader })
		}
	}
	return ends
}
