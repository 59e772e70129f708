package consume

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// shutdown is what SIGTERM is to a program: the member finishes its poll, closes its client, and is replaced.
type shutdown struct {
	down time.Duration
	// overdue says that it was killed for taking too long.
	overdue atomic.Bool
	ended   chan struct{}
}

// Restart replaces the members one at a time, as a rolling deploy does. One that has not ended after grace is killed.
// Its replacement starts after down, and must join before the next one stops. It has landed if all were replaced, and
// one owned a partition while the group was processing.
func (g *Group) Restart(ctx context.Context, grace, down time.Duration) (landed bool, measured string) {
	var steps []string
	for _, s := range g.currentSlots() {
		processed := g.processed.Len()
		atWork := wait.Until(ctx, environment.FaultTimeout, func() bool { return g.processed.Len() > processed })
		end := &shutdown{down: down, ended: make(chan struct{})}
		m := g.takeMember(ctx, s, end)
		if m == nil {
			continue // another fault has scaled it away
		}
		landed = landed || atWork && g.ownsAny(m)
		steps = append(steps, m.shutDown(grace, end))
		replaced := func() bool { return s.leaving.Load() || s.current.Load() != m && s.joined() }
		if !wait.Until(ctx, down+g.takeoverTimeout(), replaced) {
			return false, strings.Join(append(steps, "its replacement did not join"), "; ")
		}
	}
	if !landed {
		steps = append(steps, "no member of "+g.Spec.Name+" had records to process")
	}
	return landed, strings.Join(steps, "; ")
}

// takeMember waits until the slot has a member that is not already on its way out.
func (g *Group) takeMember(ctx context.Context, s *slot, end *shutdown) (taken *member) {
	wait.Until(ctx, g.takeoverTimeout(), func() bool {
		if m := s.current.Load(); m != nil && m.alive() && m.shutdown.CompareAndSwap(nil, end) {
			taken = m
		}
		return taken != nil || s.leaving.Load()
	})
	return taken
}

func (g *Group) ownsAny(m *member) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, p := range g.owners {
		if p.owner == m {
			return true
		}
	}
	return false
}

// shutDown returns when the member has ended, and says how.
func (m *member) shutDown(grace time.Duration, end *shutdown) string {
	m.stopping.Store(true)
	killer := time.AfterFunc(grace, func() {
		end.overdue.Store(true)
		m.lifetime.Kill()
	})
	<-end.ended
	if !killer.Stop() {
		return fmt.Sprintf("%s was killed %s after it was told to stop", m.label, grace)
	}
	return m.label + " shut down"
}

// completeShutdown follows the member's end, and lets no later restart take it.
func (m *member) completeShutdown() {
	end := m.shutdown.Swap(&shutdown{})
	if end == nil {
		return
	}
	if end.overdue.Load() {
		m.record(history.Event{Type: history.Crash, Client: m.name})
	}
	m.restartAfter = max(m.restartAfter, end.down)
	close(end.ended)
}
