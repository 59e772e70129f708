package fleet

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent"
	"github.com/ordeal-harness/ordeal/clusters/internal/image"
	"github.com/ordeal-harness/ordeal/internal/util/dockerapi"
)

// Exit statuses of a JVM that a signal ended.
const (
	StatusKilled     = 128 + 9
	StatusTerminated = 128 + 15
)

const (
	// stopTimeout is how long an orderly shutdown may take before the node is killed.
	stopTimeout = 30 * time.Second
	// sessionRetries bounds the restarts of a broker that finds its old ZooKeeper session alive.
	sessionRetries = 10
)

// life is one run of a node's JVM.
type life struct {
	// doomed says that its end was asked for.
	doomed atomic.Bool
	status int
	over   chan struct{}
}

// launch starts the JVM and watches it. The caller holds n.mu.
func (n *Node) launch(ctx context.Context, attempt int) error {
	f, id := n.fleet, n.current()
	exit := f.engine.NextExit(f.ctx, id)
	started := time.Now()
	if err := f.engine.Start(ctx, id); err != nil {
		return fmt.Errorf("start %s (its image must have java on the PATH): %w", n, err)
	}
	l := &life{over: make(chan struct{})}
	n.life, n.frozen = l, false
	f.watchers.Go(func() {
		status, err := exit()
		l.status = status
		close(l.over)
		switch {
		case f.ctx.Err() != nil:
		case err != nil:
			f.die(fmt.Errorf("lost sight of %s; did the Docker daemon go away? %w", n, err))
		case l.doomed.Load():
		case n.metOldSession(id, started) && attempt < sessionRetries:
			n.relaunch(l, attempt+1)
		default:
			f.die(fmt.Errorf("%s died by itself with exit status %d. %s", n, status, f.engine.Tail(f.ctx, id)))
		}
	})
	return nil
}

// metOldSession recognises a broker that came back before ZooKeeper had expired its last session.
// That exit is Kafka's way to ask for a later start, and any supervisor would give it one.
func (n *Node) metOldSession(id string, since time.Time) bool {
	var log strings.Builder
	return n.fleet.config.ZooKeeper && n.fleet.engine.Log(n.fleet.ctx, id, since, &log) == nil &&
		strings.Contains(log.String(), "NodeExistsException")
}

func (n *Node) relaunch(ended *life, attempt int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life != ended {
		return
	}
	n.fleet.config.Forced(fmt.Sprintf("Ordeal restarted %s, which exited on finding its old ZooKeeper session", n))
	err := n.launch(n.fleet.ctx, attempt)
	if err == nil {
		err = n.reconcileFreeze(n.fleet.ctx)
	}
	if err != nil && n.fleet.ctx.Err() == nil {
		n.fleet.die(err)
	}
}

// Halt ends the JVM, in an orderly way or at once, and returns its exit status, which is that of
// an earlier Halt if it was down already. The node stays down until every Halt has had its Resume,
// including one that returned an error.
func (n *Node) Halt(ctx context.Context, orderly bool) (status int, already bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.halts++
	l := n.life
	if l == nil {
		return n.status, true, nil
	}
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	l.doomed.Store(true)
	e, id := n.fleet.engine, n.current()
	if orderly {
		if n.frozen {
			err = e.ContainerUnpause(ctx, id)
		}
		err = errors.Join(err, e.ContainerKill(ctx, id, "SIGTERM"))
		select {
		case <-l.over:
		case <-time.After(stopTimeout):
		case <-n.fleet.ctx.Done():
		}
	}
	select {
	case <-l.over:
	default:
		err = e.ContainerKill(ctx, id, "SIGKILL")
	}
	select {
	case <-l.over:
		n.life, n.frozen, n.status = nil, false, l.status
		return l.status, false, nil
	case <-ctx.Done():
		return 0, false, fmt.Errorf("%s did not exit: %w", n, errors.Join(err, ctx.Err()))
	}
}

// Resume takes back one Halt.
func (n *Node) Resume(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.halts--; n.halts > 0 || n.life != nil {
		return nil
	}
	if n.broker {
		if err := n.call(ctx, "Settle", n.dataDir(), nil); err != nil {
			return err
		}
	}
	if err := n.launch(ctx, 0); err != nil {
		return err
	}
	return n.reconcileFreeze(ctx)
}

// Pause freezes the JVM, now or when it next starts, until every Pause has had its Unpause. It says
// whether the daemon reports the container as frozen.
func (n *Node) Pause(ctx context.Context) (frozen bool, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pauses++
	if err := n.reconcileFreeze(ctx); err != nil {
		return false, err
	}
	found, err := n.fleet.engine.ContainerInspect(ctx, n.current())
	return err == nil && found.State.Paused, err
}

// Unpause takes back one Pause.
func (n *Node) Unpause(ctx context.Context) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pauses--
	return n.reconcileFreeze(ctx)
}

func (n *Node) reconcileFreeze(ctx context.Context) error {
	wanted := n.pauses > 0
	if n.life == nil || wanted == n.frozen {
		return nil
	}
	ctx, cancel := dockerapi.Finishing(ctx)
	defer cancel()
	change := n.fleet.engine.ContainerUnpause
	if wanted {
		change = n.fleet.engine.ContainerPause
	}
	if err := change(ctx, n.current()); err != nil {
		return fmt.Errorf("freeze or thaw %s: %w", n, err)
	}
	n.frozen = wanted
	return nil
}

// LoseTail cuts unflushed bytes from the logs of a halted broker.
func (n *Node) LoseTail(ctx context.Context, tail agent.Tail) (agent.Loss, error) {
	var loss agent.Loss
	tail.Dir = n.dataDir()
	if err := n.call(ctx, "LoseTail", tail, &loss); err != nil {
		return agent.Loss{}, fmt.Errorf("cut the logs of %s: %w", n, err)
	}
	return loss, nil
}

// Wipe gives a halted broker an empty disk, and returns the bytes of records that the old one held.
func (n *Node) Wipe(ctx context.Context) (int64, error) {
	var bytes int64
	if err := n.call(ctx, "Wipe", n.dataDir(), &bytes); err != nil {
		return 0, fmt.Errorf("wipe the disk of %s: %w", n, err)
	}
	return bytes, n.call(ctx, "Write", n.files(), nil)
}

// Replace makes a halted node run another image from its next start.
func (n *Node) Replace(ctx context.Context, with image.Image) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.createJVM(ctx, with)
}
