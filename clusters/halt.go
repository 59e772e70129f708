package clusters

import (
	"context"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

// The exit statuses of a JVM that a signal ended.
const (
	statusKilled     = 128 + 9
	statusTerminated = 128 + 15
)

// Halt says how nodes go down. The zero Halt is SIGKILL, and needs only the capability Crashes.
type Halt struct {
	// Orderly sends SIGTERM, and waits for Kafka's controlled shutdown.
	Orderly bool
	// LosePercent of each log's unflushed tail is cut off while the node is down.
	LosePercent int
	// Flushed names the topics that Kafka flushes on every append, and that so lose nothing.
	Flushed []string
	// Wipe gives a broker an empty disk.
	Wipe bool
	// FailDisk and FillDisk break the running node's disk, so that it exits by itself.
	FailDisk, FillDisk bool
	// Onto is one of the Options' Upgrades, which the node runs from then on.
	Onto string
	// Config holds broker settings that the node has from then on.
	Config map[string]string
	// Unflushed names the topics whose own settings leave flushing to the operating system, whatever
	// the brokers' say.
	Unflushed []string
}

func (h Halt) changesDisk() bool { return h.LosePercent > 0 || h.Wipe }

func (h Halt) changesStart() bool { return h.Onto != "" || len(h.Config) > 0 }

func (h Halt) needs() []Capability {
	needed := []Capability{Crashes}
	if h.Orderly || h.changesStart() {
		needed = append(needed, Processes)
	}
	if h.changesDisk() || h.FailDisk || h.FillDisk {
		needed = append(needed, Disks)
	}
	return needed
}

// Halt ends nodes, all at once. The repair starts them again.
func (c *Cluster) Halt(ctx context.Context, nodes []int32, how Halt) (*ActiveFault, error) {
	if err := c.require(how.needs()...); err != nil {
		return nil, err
	}
	c.mu.Lock()
	c.altered = c.altered || how.changesDisk() || how.changesStart()
	c.wiped = c.wiped || how.Wipe
	c.mu.Unlock()
	fault := c.beginFault(nodes)
	c.down.begin(nodes)
	restart, err := c.haltNodes(ctx, nodes, how)
	fault.repair = func(ctx context.Context) (Proof, error) {
		c.down.end(nodes)
		return restart(ctx)
	}
	return fault.orUndo(ctx, err)
}

// haltNodes returns the way to start them again, also beside an error.
func (c *Cluster) haltNodes(ctx context.Context, nodes []int32, how Halt) (repairFunc, error) {
	processes, ok := c.backend.(processHost)
	if !ok {
		return c.backend.(crashSimulator).crash(ctx, nodes), nil
	}
	proof, err := atOnce(nodes, func(id int32) (nodeProof, error) { return c.haltProcess(ctx, id, how) })
	return repairEach(nodes, proof, processes.restart), err
}

func (c *Cluster) haltProcess(ctx context.Context, id int32, how Halt) (nodeProof, error) {
	if how.FailDisk || how.FillDisk {
		return c.breakDisk(ctx, id, how.FillDisk)
	}
	status, already, err := c.backend.(processHost).stop(ctx, id, how.Orderly)
	if err != nil {
		return nodeProof{}, err
	}
	proof := Proof{
		Landed:   status == statusKilled && !how.Orderly || status == statusTerminated && how.Orderly,
		Measured: fmt.Sprintf("%s exited with status %d", c.Name(id), status),
	}
	if already {
		// Another fault holds it down. Its disk can be wiped, but if it stopped in order it has flushed.
		proof.Landed = how.Wipe || how.LosePercent > 0 && status == statusKilled
		proof.Measured = c.Name(id) + " was down already"
	}
	switch {
	case how.Wipe:
		var bytes int64
		bytes, err = c.backend.(diskHost).wipe(ctx, id)
		proof = proof.And(Proof{Landed: bytes > 0, Measured: fmt.Sprintf("%d bytes of its logs were wiped", bytes)})
	case how.LosePercent > 0 && proof.Landed:
		var loss protocol.Loss
		loss, err = c.backend.(diskHost).loseTail(ctx, id, protocol.Tail{
			Percent: how.LosePercent, Flushed: how.Flushed,
			AllFlushed: Topic{}.Flushing(c.spec) != "never", Unflushed: how.Unflushed,
		})
		nothingToLose := len(how.Flushed) > 0 || id >= firstController
		proof = proof.And(Proof{
			Landed:   loss.Bytes > 0 || !already && nothingToLose,
			Measured: fmt.Sprintf("%d unflushed bytes were cut from its %d logs", loss.Bytes, loss.Logs),
		})
	case how.Onto != "":
		err = c.backend.(versionHost).upgrade(ctx, id, how.Onto)
	}
	if err == nil && len(how.Config) > 0 {
		err = c.backend.(processHost).reconfigure(ctx, id, how.Config)
	}
	return nodeProof{Proof: proof, down: already}, err
}

// LoggedVersion returns the version of Kafka that a node last logged after a time, or "".
func (c *Cluster) LoggedVersion(ctx context.Context, node int32, since time.Time) (string, error) {
	if err := c.require(Processes); err != nil {
		return "", err
	}
	return c.backend.(versionHost).loggedVersion(ctx, node, since)
}

// Pause freezes nodes, as a long garbage collection would. Their connections stay open.
func (c *Cluster) Pause(ctx context.Context, nodes []int32) (*ActiveFault, error) {
	if err := c.require(Processes); err != nil {
		return nil, err
	}
	processes := c.backend.(processHost)
	fault := c.beginFault(nodes)
	proof, err := atOnce(nodes, func(id int32) (nodeProof, error) {
		proof, err := processes.pause(ctx, id)
		return nodeProof{Proof: proof, down: !proof.Landed}, err
	})
	fault.repair = repairEach(nodes, proof, processes.unpause)
	return fault.orUndo(ctx, err)
}
