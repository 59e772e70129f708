package application

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ordeal-harness/ordeal/internal/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/rig"
)

const idle = "the application wrote nothing, so it had no work to lose"

// claim takes the instance that was left alone longest, at a moment when outputs are flowing.
// Nothing shows whether it is in the middle of a batch, and that makes it likeliest.
func (a *Application) claim(ctx context.Context, down *time.Duration) (s *seat, p process, label string) {
	before := a.Processed.Load()
	wait.Until(ctx, rig.Patience, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, other := range a.seats {
			if a.Processed.Load() > before && other.current != nil && (s == nil || other.used.Before(s.used)) {
				s = other
			}
		}
		if s != nil {
			p, label, s.current, s.down = s.current, s.label, nil, down
		}
		return s != nil
	})
	return s, p, label
}

// Crash kills an instance, and replaces it after down.
func (a *Application) Crash(ctx context.Context, down time.Duration) (landed bool, measured string) {
	_, p, label := a.claim(ctx, &down)
	if p == nil {
		return false, idle
	}
	p.Kill()
	status := p.Wait()
	wait.For(ctx, down)
	return killed(status), fmt.Sprintf("%s ended (%s) while outputs flowed", label, status)
}

// killed says whether SIGKILL ended a command or a container.
func killed(status string) bool { return status == "signal: killed" || status == "exit status 137" }

// Freeze stops an instance for lasts.
func (a *Application) Freeze(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	s, p, label := a.claim(ctx, nil)
	if p == nil {
		return false, idle
	}
	err := p.Freeze(true)
	if err == nil {
		wait.For(ctx, lasts)
		err = p.Freeze(false)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if s.label == label {
		s.current, s.used = p, time.Now()
	}
	if err != nil {
		return false, fmt.Sprintf("%s could not be frozen and woken: %v", label, err)
	}
	return true, fmt.Sprintf("%s was frozen for %s while outputs flowed", label, lasts)
}

// Scale changes the number of instances, as consume.Group's does that of members.
func (a *Application) Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string) {
	to = cmp.Or(to, a.Application.Count+1)
	from := a.resize(to)
	if from == to {
		to = a.Application.Count
		a.resize(to)
	}
	landed = from != to && wait.Until(ctx, rig.Patience, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.seats[len(a.seats)-1].label != ""
	})
	if lasts > 0 && wait.For(ctx, lasts) {
		a.resize(from)
	}
	return landed, fmt.Sprintf("the application went from %d instances to %d", from, to)
}
