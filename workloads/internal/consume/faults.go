package consume

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// moment is a point in a member's turn.
type moment int

const (
	beforeEffects moment = iota
	afterEffects
	afterCommit
)

// ambush is a crash or a freeze that waits for its moment. One at a random moment mostly hits nothing.
type ambush struct {
	// slow is for ambushGuest.
	freeze, slow bool
	lasts        time.Duration
	// taken are the partitions that went to others during a freeze.
	taken  []Place
	story  string
	result chan outcome
}

type outcome struct {
	landed   bool
	measured string
}

// Crash waits until a member is in the middle of a batch, kills it, and replaces it after down.
func (g *Group) Crash(ctx context.Context, down time.Duration) (landed bool, measured string) {
	landed, measured = g.lieInWait(ctx, &ambush{lasts: down, slow: g.crashes.Add(1)%2 == 1})
	if landed {
		wait.For(ctx, down)
	}
	return landed, measured
}

// Freeze stops a member that holds records until another has taken over, and for lasts more.
func (g *Group) Freeze(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	return g.lieInWait(ctx, &ambush{freeze: true, lasts: lasts})
}

func (g *Group) lieInWait(ctx context.Context, a *ambush) (landed bool, measured string) {
	a.result = make(chan outcome, 1)
	set := wait.Until(ctx, environment.Patience+g.takeoverLimit(), func() bool { return g.ambush.CompareAndSwap(nil, a) })
	if !set || !wait.Until(ctx, environment.Patience, func() bool { return g.ambush.Load() != a }) && g.ambush.CompareAndSwap(a, nil) {
		return false, "no member of " + g.Spec.Name + " was in the middle of a batch"
	}
	select {
	case o := <-a.result:
		return o.landed, o.measured
	case <-time.After(g.takeoverLimit() + a.lasts + environment.Patience):
	case <-ctx.Done():
	}
	return false, "the member that woke tried no effect"
}

func (g *Group) takeoverLimit() time.Duration {
	return environment.Patience + spec.Millis(g.Spec.Config.SessionTimeout)
}

// checkpoint springs the ambush if this is its moment. The caller holds m.state.
func (m *member) checkpoint(now moment) {
	a := m.ambush.Load()
	if a == nil || m.life.Err() != nil || m.seat.leaving.Load() {
		return
	}
	var held []Place
	var unprocessed, uncommitted, overcommitted int64
	for _, p := range m.sorted() {
		if m.ready(p, 0) > 0 && !p.dropped {
			held = append(held, p.Place)
		}
		unprocessed += int64(len(p.queue))
		uncommitted += max(p.finished.Offset-p.committed, 0)
		overcommitted += max(p.committed-p.finished.Offset, 0)
	}
	var how string
	var delay time.Duration
	switch commit := m.Spec.Commit; {
	case a.freeze:
		if now == beforeEffects && len(held) > 0 && m.ambush.CompareAndSwap(a, nil) {
			m.freeze(a, held)
		}
	case m.guest != nil && commit == spec.Auto:
		how, delay = m.ambushGuest(a, now, unprocessed, uncommitted)
	case now == afterCommit && overcommitted > 0:
		how = fmt.Sprintf("%d offsets committed and not processed", overcommitted)
	case commit == spec.InSink: // effect and commit are one, so the middle is between poll and effect
		if unprocessed > 0 {
			how = fmt.Sprintf("%d records polled and not processed", unprocessed)
		}
	case now != afterEffects || commit == spec.Auto && m.lanes != nil:
	case uncommitted > 0:
		how = fmt.Sprintf("%d offsets processed and not committed", uncommitted)
	}
	if how != "" && m.ambush.CompareAndSwap(a, nil) {
		wait.For(m.life, delay)
		m.crash(a.lasts, "")
		a.result <- outcome{true, m.label + " died with " + how}
	}
}

func (m *member) freeze(a *ambush, held []Place) {
	thaw, began := m.life.Freeze(), time.Now()
	defer thaw()
	taken := wait.Until(m.life, m.takeoverLimit(), func() bool {
		m.mu.Lock()
		defer m.mu.Unlock()
		a.taken = slices.DeleteFunc(slices.Clone(held), func(place Place) bool {
			p := m.owners[place]
			return p == nil || p.owner == m || p.reached.Load() < 0
		})
		return len(a.taken) > 0
	})
	if !taken {
		a.result <- outcome{false, "nobody took a partition from " + m.label + " while it was frozen"}
		return
	}
	wait.For(m.life, a.lasts)
	a.story = fmt.Sprintf("%s was frozen for %s", m.label, time.Since(began).Round(100*time.Millisecond))
	m.woken = a
}

// noteAttempt completes the proof of a freeze. The caller holds m.state.
func (m *member) noteAttempt(p *partition) {
	if a := m.woken; a != nil && slices.Contains(a.taken, p.Place) {
		m.woken = nil
		a.result <- outcome{true, fmt.Sprintf("%s, lost partition %d, and then tried its effect there", a.story, p.Partition)}
	}
}

// Scale changes the number of members, and changes it back after lasts, unless that is zero. If
// to is zero it is one more than at the start. A group that has that many goes back.
func (g *Group) Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string) {
	g.mu.Lock()
	from := len(g.seats)
	g.mu.Unlock()
	if to == 0 {
		to = g.Spec.Count + 1
	}
	if to == from {
		to = g.Spec.Count
	}
	landed = to != from && g.settle(ctx, g.resize(to))
	if lasts > 0 && wait.For(ctx, lasts) {
		g.settle(ctx, g.resize(from))
	}
	return landed, fmt.Sprintf("%s went from %d members to %d", g.Spec.Name, from, to)
}

// settle waits until seats have joined or left.
func (g *Group) settle(ctx context.Context, seats []*seat) bool {
	return wait.Until(ctx, g.takeoverLimit(), func() bool {
		return !slices.ContainsFunc(seats, func(s *seat) bool {
			select {
			case <-s.left:
				return false
			default:
				return s.leaving.Load() || !s.joined()
			}
		})
	})
}

// FailSink takes the sink down until it has refused an effect, and for lasts more.
func (g *Group) FailSink(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	refused, up := g.sink.Down()
	defer up()
	if wait.Until(ctx, environment.Patience, func() bool { return refused() > 0 }) {
		wait.For(ctx, lasts)
	}
	return refused() > 0, fmt.Sprintf("the sink of %s refused %d attempts", g.Spec.Name, refused())
}

// Met says whether a member has failed to decode this record.
func (g *Group) Met(id uint64) bool {
	_, met := g.undecodable.Load(id)
	return met
}
