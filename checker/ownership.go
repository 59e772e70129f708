package checker

import (
	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// ownership: in one generation of a group, a partition has one owner.
//
// The evidence is a member that is given a partition which another holds in the same generation.
// A frozen member still holds its partitions in an older one, and a static member that replaces a
// crashed one takes over its generation.
func (c *check) ownership() {
	type lease struct {
		group      history.Name
		partition  int
		generation int64
	}
	holders := map[lease]*facts.Event{}
	leases := map[history.Name]map[int]lease{} // by client and partition
	release := func(client history.Name, partition int) {
		if held, ok := leases[client][partition]; ok && holders[held] != nil && holders[held].Client == client {
			delete(holders, held)
		}
		delete(leases[client], partition)
	}
	for i := range c.Others {
		switch e := &c.Others[i]; e.Type {
		case history.Crash:
			for partition := range leases[e.Client] {
				release(e.Client, partition)
			}
		case history.Revoke:
			release(e.Client, c.PartitionOf(e))
		case history.Assign, history.Keep:
			held := lease{e.Group, c.PartitionOf(e), e.Value}
			release(e.Client, held.partition)
			if held.generation <= 0 {
				continue
			}
			c.examined++
			if other := holders[held]; other != nil {
				c.addAnomaly(anomaly.DualOwner, false, func() evidence { return c.twoOwners(other, e) })
				continue
			}
			if leases[e.Client] == nil {
				leases[e.Client] = map[int]lease{}
			}
			holders[held] = e
			leases[e.Client][held.partition] = held
		}
	}
	c.wireOwnership()
	if c.examined == 0 {
		c.notApplicable = "the history has no assignment with a generation"
	}
}
