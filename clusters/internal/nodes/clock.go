package nodes

import (
	"context"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/jvm"
)

func (n *Node) hasOwnClock() bool { return n.cluster.config.Clocks && n.isBroker() }

// clockFiles are those that the node's own clock needs at its start, if it has one.
func (n *Node) clockFiles() protocol.Files {
	if !n.hasOwnClock() {
		return nil
	}
	return jvm.ClockFiles(faultsDir(n.config))
}

// ShiftClock moves a broker's clock, and returns how far it is then ahead.
func (n *Node) ShiftClock(ctx context.Context, by time.Duration) (time.Duration, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.skew += by
	return n.skew, n.agent.Write(ctx, jvm.SkewFile(faultsDir(n.config), n.skew))
}
