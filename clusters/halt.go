package clusters

import (
	"context"
	"fmt"
	"net"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/fleet"
	"github.com/ordeal-harness/ordeal/clusters/internal/wire"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// Halt says how nodes go down. The zero Halt is SIGKILL, and is all that an embedded cluster can do.
type Halt struct {
	// Orderly sends SIGTERM, and waits for Kafka's controlled shutdown.
	Orderly bool
	// LosePercent of each log's unflushed tail is cut off while the node is down.
	LosePercent int
	// Flushed names the topics that Kafka flushes on every append, and that so lose nothing.
	Flushed []string
	// Wipe gives a broker an empty disk.
	Wipe bool
	// Onto is one of the Options' Upgrades, which the node runs from then on.
	Onto string
	// Unflushed names the topics whose own settings leave flushing to the operating system, whatever
	// the brokers' say.
	Unflushed []string
}

// Halt ends nodes, all at once. The repair starts them again.
func (c *Cluster) Halt(ctx context.Context, nodes []int32, how Halt) (*ActiveFault, error) {
	marks := how.LosePercent > 0 || how.Wipe || how.Onto != ""
	if c.docker == nil {
		if marks || how.Orderly || c.fake == nil {
			return nil, errNeedsDocker
		}
		return c.haltEmbedded(ctx, nodes), nil
	}
	c.mu.Lock()
	c.spent, c.wiped = c.spent || marks, c.wiped || how.Wipe
	c.mu.Unlock()
	injury := c.injure(nodes)
	c.down.begin(nodes)
	proof, err := atOnce(nodes, func(id int32) (part, error) { return c.haltNode(ctx, id, how) })
	injury.repair = func(ctx context.Context) (Proof, error) {
		c.down.end(nodes)
		_, err := atOnce(nodes, func(id int32) (part, error) { return part{}, c.docker.Node(id).Resume(ctx) })
		return proof, err
	}
	return injury.orUndo(ctx, err)
}

func (c *Cluster) haltNode(ctx context.Context, id int32, how Halt) (part, error) {
	node := c.docker.Node(id)
	status, already, err := node.Halt(ctx, how.Orderly)
	if err != nil {
		return part{}, err
	}
	proof := Proof{
		Landed:   status == fleet.StatusKilled && !how.Orderly || status == fleet.StatusTerminated && how.Orderly,
		Measured: fmt.Sprintf("%s exited with status %d", node, status),
	}
	if already {
		// Another fault holds it down. Its disk can be wiped, but if it stopped in order it has flushed.
		proof = Proof{Landed: how.Wipe || how.LosePercent > 0 && status == fleet.StatusKilled, Measured: node.String() + " was down already"}
	}
	switch {
	case how.Wipe:
		var bytes int64
		bytes, err = node.Wipe(ctx)
		proof = proof.And(Proof{Landed: bytes > 0, Measured: fmt.Sprintf("%d bytes of its logs were wiped", bytes)})
	case how.LosePercent > 0 && proof.Landed:
		var loss agent.Loss
		loss, err = node.LoseTail(ctx, agent.Tail{
			Percent: how.LosePercent, Flushed: how.Flushed, AllFlushed: Topic{}.Flushing(c.spec) != "never", Unflushed: how.Unflushed,
		})
		proof = proof.And(Proof{
			Landed:   loss.Bytes > 0 || !already && (len(how.Flushed) > 0 || id >= firstController),
			Measured: fmt.Sprintf("%d unflushed bytes were cut from its %d logs", loss.Bytes, loss.Logs),
		})
	case how.Onto != "":
		if next, ready := c.docker.upgrades[how.Onto]; ready {
			err = node.Replace(ctx, next)
		} else {
			err = fmt.Errorf("the cluster was not started with an upgrade to Kafka %s", how.Onto)
		}
	}
	return part{Proof: proof, down: already}, err
}

// dying is how long the sockets of a killed broker take data that nobody will read.
const dying = 100 * time.Millisecond

func (c *Cluster) haltEmbedded(ctx context.Context, nodes []int32) *ActiveFault {
	injury := c.injure(nodes)
	c.down.begin(nodes)
	swallow, cut := &wire.Rule{Action: wire.Swallow, Key: wire.AnyRequest}, &wire.Rule{Action: wire.Cut, Key: wire.AnyRequest}
	swallow.Begin(c.proxiesOf(nodes)...)
	wait.For(ctx, dying)
	cut.Begin(c.proxiesOf(nodes)...)
	swallow.End(ctx)
	moved := c.fake.Down(nodes)
	for _, proxy := range c.proxiesOf(nodes) {
		// A broker that no client uses resets no connection, so the proof makes one.
		if conn, err := net.DialTimeout("tcp", proxy.Addr().String(), time.Second); err == nil {
			_ = conn.SetDeadline(time.Now().Add(time.Second))
			_, _ = conn.Read(make([]byte, 1))
			_ = conn.Close()
		}
	}
	injury.repair = func(ctx context.Context) (Proof, error) {
		c.down.end(nodes)
		c.fake.Up(nodes)
		resets := cut.End(ctx)
		return Proof{Landed: resets > 0, Measured: fmt.Sprintf("%d connections were reset and %d partitions changed leader", resets, moved)}, nil
	}
	return injury
}

// Announced returns the version of Kafka that a node last logged after a time, or "".
func (c *Cluster) Announced(ctx context.Context, node int32, since time.Time) (string, error) {
	if c.docker == nil {
		return "", errNeedsDocker
	}
	return c.docker.Node(node).Version(ctx, since)
}

// Pause freezes nodes, as a long garbage collection would. Their connections stay open.
func (c *Cluster) Pause(ctx context.Context, nodes []int32) (*ActiveFault, error) {
	if c.docker == nil {
		return nil, errNeedsDocker
	}
	injury := c.injure(nodes)
	proof, err := atOnce(nodes, func(id int32) (part, error) {
		frozen, err := c.docker.Node(id).Pause(ctx)
		if !frozen {
			return part{Proof: Proof{Measured: c.Name(id) + " was not running"}, down: true}, err
		}
		return part{Proof: Proof{Landed: true, Measured: "Docker reported " + c.Name(id) + " as paused"}}, err
	})
	injury.repair = func(ctx context.Context) (Proof, error) {
		_, err := atOnce(nodes, func(id int32) (part, error) { return part{}, c.docker.Node(id).Unpause(ctx) })
		return proof, err
	}
	return injury.orUndo(ctx, err)
}
