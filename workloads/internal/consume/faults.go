package consume

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/spec"
)

// Crash waits until a member is in the middle of a batch, kills it, and replaces it after down.
func (g *Group) Crash(ctx context.Context, down time.Duration) (landed bool, measured string) {
	// The first turn tries what the library is known for, since a short run may have no second.
	repeats := g.Spec.Client.Manifest().Consumer.AutoCommit == drivers.CommitsProcessed
	landed, measured = g.arm(ctx, &trigger{lasts: down, slowBatch: g.crashes.Add(1)%2 == 1 != repeats})
	if landed {
		wait.For(ctx, down)
	}
	return landed, measured
}

// Freeze stops a member that holds records until another has taken over, and for lasts more.
func (g *Group) Freeze(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	return g.arm(ctx, &trigger{freeze: true, lasts: lasts})
}

// arm sets a trigger, and waits for its result.
func (g *Group) arm(ctx context.Context, t *trigger) (landed bool, measured string) {
	missed := "no member of " + g.Spec.Name + " was in the middle of a batch"
	t.result = make(chan proof, 1)
	set := func() bool { return g.trigger.CompareAndSwap(nil, t) }
	if !wait.Until(ctx, environment.FaultTimeout+g.takeoverTimeout(), set) {
		return false, missed
	}
	wait.Until(ctx, environment.FaultTimeout, func() bool { return g.trigger.Load() != t })
	if g.trigger.CompareAndSwap(t, nil) { // no member took it
		return false, missed
	}
	select {
	case p := <-t.result:
		return p.landed, p.measured
	case <-time.After(g.takeoverTimeout() + t.lasts + environment.FaultTimeout):
	case <-ctx.Done():
	}
	return false, "the member that woke tried no effect"
}

// takeoverTimeout bounds the wait for a partition to go to another member.
func (g *Group) takeoverTimeout() time.Duration {
	return environment.FaultTimeout + spec.Millis(g.Spec.Config.SessionTimeout)
}

// Scale changes the number of members, and changes it back after lasts, unless that is zero. If to is zero it is one
// more than at the start. A group that already has that many goes back to its size at the start.
func (g *Group) Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string) {
	from := len(g.currentSlots())
	to = cmp.Or(to, g.Spec.Count+1)
	if to == from {
		to = g.Spec.Count
	}
	landed = to != from && g.awaitSlots(ctx, g.resize(to))
	if lasts > 0 && wait.For(ctx, lasts) {
		g.awaitSlots(ctx, g.resize(from))
	}
	return landed, fmt.Sprintf("%s went from %d members to %d", g.Spec.Name, from, to)
}

// WhileDown shuts all members down, calls act, and starts new ones after down.
func (g *Group) WhileDown(ctx context.Context, down time.Duration, act func()) {
	count := len(g.currentSlots())
	g.awaitSlots(ctx, g.resize(0))
	act()
	wait.For(ctx, down)
	g.awaitSlots(ctx, g.resize(max(count, g.Spec.Count)))
}

// driverStart is how much longer a new member may take to join if it is a process, such as a JVM on a busy machine.
const driverStart = 30 * time.Second

// awaitSlots waits until the members of these slots have joined or left.
func (g *Group) awaitSlots(ctx context.Context, slots []*slot) bool {
	changing := func(s *slot) bool {
		select {
		case <-s.left:
			return false
		default:
			return s.leaving.Load() || !s.joined()
		}
	}
	limit := g.takeoverTimeout()
	if g.Spec.Client.Driven() {
		limit += driverStart
	}
	return wait.Until(ctx, limit, func() bool { return !slices.ContainsFunc(slots, changing) })
}

// FailSink takes the sink down until it has refused an effect, and for lasts more.
func (g *Group) FailSink(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	refused, up := g.sink.Down()
	defer up()
	if wait.Until(ctx, environment.FaultTimeout, func() bool { return refused() > 0 }) {
		wait.For(ctx, lasts)
	}
	return refused() > 0, fmt.Sprintf("the sink of %s refused %d attempts", g.Spec.Name, refused())
}
