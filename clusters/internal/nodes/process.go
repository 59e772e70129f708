package nodes

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/image"
)

const (
	// stopTimeout is how long an orderly shutdown may take before the node is killed.
	stopTimeout = 30 * time.Second
	// sessionRetries bounds the restarts of a broker that finds its old ZooKeeper session alive.
	sessionRetries = 10
)

// process is one run of a node's JVM.
type process struct {
	// stopping says that its end was asked for.
	stopping atomic.Bool
	status   int
	exited   chan struct{}
}

// finishing returns a context for a change that must be known to have happened or not, even after an interrupt.
func finishing(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 2*stopTimeout)
}

// launch starts the JVM and watches it. The caller holds n.mu.
func (n *Node) launch(ctx context.Context, attempt int) error {
	c := n.cluster
	program := n.current()
	started := time.Now()
	exit, err := program.Start(ctx, c.ctx)
	if err != nil {
		return fmt.Errorf("start %s (its image must have java on the PATH): %w", n, err)
	}
	p := &process{exited: make(chan struct{})}
	n.process = p
	n.frozen = false
	c.watchers.Go(func() {
		status, err := exit()
		p.status = status
		close(p.exited)
		switch {
		case c.ctx.Err() != nil:
		case err != nil:
			c.die(fmt.Errorf("cannot watch %s any more; %w", n, err))
		case p.stopping.Load():
		case n.foundOldSession(program, started) && attempt < sessionRetries:
			n.relaunch(p, attempt+1)
		default:
			c.die(fmt.Errorf("%s died by itself with exit status %d. %s", n, status, program.Tail(c.ctx)))
		}
	})
	return nil
}

// foundOldSession recognises a broker that came back before ZooKeeper had expired its last session.
// That exit is Kafka's way to ask for a later start, and any supervisor would give it one.
func (n *Node) foundOldSession(program Program, since time.Time) bool {
	var log strings.Builder
	return n.cluster.config.ZooKeeper && program.Log(n.cluster.ctx, since, &log) == nil &&
		strings.Contains(log.String(), "NodeExistsException")
}

func (n *Node) relaunch(ended *process, attempt int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process != ended {
		return
	}
	n.cluster.config.Restarted(fmt.Sprintf("Ordeal restarted %s, which exited on finding its old ZooKeeper session", n))
	err := n.launch(n.cluster.ctx, attempt)
	if err == nil {
		err = n.applyPauses(n.cluster.ctx)
	}
	if err != nil && n.cluster.ctx.Err() == nil {
		n.cluster.die(err)
	}
}

// Halt ends the JVM, in an orderly way or at once, and returns its exit status, which is that of
// an earlier Halt if it was down already. The node stays down until every Halt has had its Resume,
// including one that returned an error.
func (n *Node) Halt(ctx context.Context, orderly bool) (status int, already bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.halts++
	p := n.process
	if p == nil {
		return n.status, true, nil
	}
	ctx, cancel := finishing(ctx)
	defer cancel()
	p.stopping.Store(true)
	program := n.current()
	if orderly {
		if n.frozen {
			err = program.Freeze(ctx, false)
		}
		err = errors.Join(err, program.Signal(ctx, "SIGTERM"))
		select {
		case <-p.exited:
		case <-time.After(stopTimeout):
		case <-n.cluster.ctx.Done():
		}
	}
	select {
	case <-p.exited:
	default:
		err = program.Signal(ctx, "SIGKILL")
	}
	select {
	case <-p.exited:
		n.process = nil
		n.frozen = false
		n.status = p.status
		return p.status, false, nil
	case <-ctx.Done():
		return 0, false, fmt.Errorf("%s did not exit: %w", n, errors.Join(err, ctx.Err()))
	}
}

// Resume takes back one Halt.
func (n *Node) Resume(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.halts--
	if n.halts > 0 || n.process != nil {
		return nil
	}
	if n.isBroker() {
		if err := n.agent.MarkFlushed(ctx, n.config.DataDir()); err != nil {
			return err
		}
	}
	if err := n.launch(ctx, 0); err != nil {
		return err
	}
	return n.applyPauses(ctx)
}

// Pause freezes the JVM, now or when it next starts, until every Pause has had its Unpause. It says
// whether the runtime reports it as frozen.
func (n *Node) Pause(ctx context.Context) (frozen bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pauses++
	if err := n.applyPauses(ctx); err != nil {
		return false, err
	}
	return n.current().Frozen(ctx)
}

// Unpause takes back one Pause.
func (n *Node) Unpause(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pauses--
	return n.applyPauses(ctx)
}

// applyPauses pauses or unpauses the JVM, as the faults in force want. The caller holds n.mu.
func (n *Node) applyPauses(ctx context.Context) error {
	wanted := n.pauses > 0
	if n.process == nil || wanted == n.frozen {
		return nil
	}
	ctx, cancel := finishing(ctx)
	defer cancel()
	if err := n.current().Freeze(ctx, wanted); err != nil {
		return fmt.Errorf("pause or unpause %s: %w", n, err)
	}
	n.frozen = wanted
	return nil
}

// Replace makes a halted node run another image from its next start.
func (n *Node) Replace(ctx context.Context, with image.Image) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.createJVM(ctx, with)
}
