package nodes

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
	"github.com/ordeal-harness/ordeal/clusters/internal/nodeconfig"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// failureTimeout is how long a node whose disk is broken gets to exit by itself. It may be starting.
const failureTimeout = 20 * time.Second

// GateFile is the copy of the agent that starts a node's JVM under Config.Syncs.
func GateFile(n nodeconfig.Node) string { return faultsDir(n) + "/agent" }

// SlowSyncs adds a latency to each of the node's flushes.
func (n *Node) SlowSyncs(ctx context.Context, latency time.Duration) (agent.HealFunc, error) {
	return n.agent.DisruptSyncs(ctx, protocol.SyncFault{Latency: latency})
}

// BreakDisk fails the node's flushes, or fills its disk, until the JVM exits, and then mends the disk. It kills one
// that does not exit, and counts as a Halt. logged is the system's error, if the node's log has it.
func (n *Node) BreakDisk(ctx context.Context, fill bool) (status int, logged string, err error) {
	began := time.Now()
	n.mu.Lock()
	n.halts++ // so that no other fault starts it on the broken disk
	p := n.process
	n.mu.Unlock()
	symptoms := []string{"Input/output error", "sync failed"} // Java words it in the second way for a checkpoint
	mend := func(ctx context.Context) (int64, error) { return 0, n.agent.Free(ctx, n.Name()) }
	if p != nil {
		p.stopping.Store(true)
		if fill {
			symptoms = []string{"No space left on device"}
			err = n.agent.Fill(ctx, n.Name())
		} else {
			mend, err = n.agent.DisruptSyncs(ctx, protocol.SyncFault{Fail: true})
		}
	}
	if p != nil && err == nil {
		wait.Closed(ctx, p.exited, failureTimeout)
	}
	status, _, haltErr := n.Halt(ctx, false)
	n.mu.Lock()
	n.halts--
	n.mu.Unlock()
	if mend != nil {
		_, mendErr := mend(ctx)
		err = errors.Join(err, mendErr)
	}
	var log strings.Builder
	err = errors.Join(err, haltErr, n.Log(ctx, began, &log))
	if i := slices.IndexFunc(symptoms, func(s string) bool { return strings.Contains(log.String(), s) }); i >= 0 {
		logged = symptoms[i]
	}
	return status, logged, err
}
