package clusters

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
)

// SlowDisks adds a latency to each of these nodes' flushes. A write that is not flushed goes to memory, and is as
// quick as ever.
func (c *Cluster) SlowDisks(ctx context.Context, nodes []int32, latency time.Duration) (*ActiveFault, error) {
	if err := c.require(Disks); err != nil {
		return nil, err
	}
	fault := c.beginFault(nil)
	var heals sync.Map
	_, err := atOnce(nodes, func(id int32) (nodeProof, error) {
		heal, err := c.backend.(diskHost).slowSyncs(ctx, id, latency)
		if err == nil {
			heals.Store(id, heal)
		}
		return nodeProof{}, err
	})
	fault.repair = func(ctx context.Context) (Proof, error) {
		return atOnce(nodes, func(id int32) (nodeProof, error) {
			heal, begun := heals.Load(id)
			if !begun {
				return nodeProof{}, nil
			}
			flushes, err := heal.(agent.HealFunc)(ctx)
			measured := fmt.Sprintf("%d flushes of %s took %s longer", flushes, c.Name(id), latency)
			return nodeProof{Proof: Proof{Landed: flushes > 0, Measured: measured}, down: c.Down(id)}, err
		})
	}
	return fault.orUndo(ctx, err)
}

// breakDisk has landed if the node's own log has the error.
func (c *Cluster) breakDisk(ctx context.Context, id int32, fill bool) (nodeProof, error) {
	status, logged, err := c.backend.(diskHost).breakDisk(ctx, id, fill)
	if logged == "" {
		return nodeProof{Proof: Proof{Measured: c.Name(id) + " logged no error of its disk"}}, err
	}
	measured := fmt.Sprintf("%s logged %q, and exited with status %d", c.Name(id), logged, status)
	return nodeProof{Proof: Proof{Landed: true, Measured: measured}}, err
}
