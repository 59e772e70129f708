package clusters

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// recoverySteps holds what Ordeal did so that the cluster would recover.
type recoverySteps struct {
	// mu is held during a step, so that whoever sees its effect finds the step too.
	mu    sync.Mutex
	steps []string
}

// try takes a step, and keeps it if act says that it had an effect.
func (r *recoverySteps) try(step string, act func() bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if act() && !slices.Contains(r.steps, step) {
		r.steps = append(r.steps, step)
	}
}

func (r *recoverySteps) add(step string) { r.try(step, func() bool { return true }) }

// RecoverySteps returns what Ordeal has done since the last call, beyond the repairs of faults, to make
// the cluster recover.
func (c *Cluster) RecoverySteps() (steps []string) {
	c.recovery.mu.Lock()
	defer c.recovery.mu.Unlock()
	steps = c.recovery.steps
	c.recovery.steps = nil
	return steps
}

// electAfterWipe ends a wait that Kafka would end only at its next check of leader balance, up to five
// minutes on. If a broker with a new disk is unfenced before it has told the controller where its
// replicas now are, the controller passes it over as their leader, and holds no second election.
func (c *Cluster) electAfterWipe(ctx context.Context) {
	c.mu.Lock()
	wiped := c.wiped
	c.mu.Unlock()
	if !wiped {
		return
	}
	for _, p := range c.admin.Metadata(ctx, c.Brokers()).Newest() {
		if p.Leader >= 0 {
			continue
		}
		step := fmt.Sprintf("Ordeal forced an election for partition %d of %s, which had no leader", p.ID, p.Topic)
		c.recovery.try(step, func() bool {
			elected, _ := c.admin.ElectPreferred(ctx, p.Topic, p.ID) // Healthy reports what a refusal leaves
			return elected
		})
	}
}
