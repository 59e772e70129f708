package application

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// Restart replaces the instances one at a time, as a rolling deploy does. Each gets SIGTERM, and SIGKILL after grace.
// Its replacement starts after down, and must be ready before the next one stops. The first is one that is working. It
// has landed if all were replaced.
func (in *Instances) Restart(ctx context.Context, grace, down time.Duration) (landed bool, measured string) {
	var steps []string
	replace := func(t *target, end *ending) (ready bool) {
		wasReady := t.slot.ready()
		steps = append(steps, t.shutDown(grace, end))
		t.slot.tap.Expire(ctx) // a program with no handler for SIGTERM has not left its group
		end.replaceAfter(ctx, down)
		if ready = in.awaitReplacement(ctx, t, wasReady); !ready {
			steps = append(steps, fmt.Sprintf("its replacement was not ready after %s", in.spec.StartTimeout))
		}
		return ready
	}
	end := newEnding()
	first := in.takeWorker(ctx, end)
	if first == nil {
		return false, in.missed()
	}
	others := slices.DeleteFunc(slices.Clone(in.currentSlots()), func(s *slot) bool { return s == first.slot })
	landed = replace(first, end)
	for i := 0; landed && i < len(others); i++ {
		if !in.awaitTurn(ctx, in.watchWork()) {
			return false, strings.Join(append(steps, in.missed()), "; ")
		}
		end := newEnding()
		if t := in.takeSlot(ctx, others[i], end); t != nil { // another fault may have scaled it away
			landed = replace(t, end)
		}
	}
	return landed, strings.Join(steps, "; ")
}

// takeSlot waits until the slot has an instance that no other fault holds.
func (in *Instances) takeSlot(ctx context.Context, s *slot, end *ending) (taken *target) {
	in.awaitTurn(ctx, func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		if s.current != nil {
			taken = s.take(end)
		}
		return taken != nil || s.ctx.Err() != nil
	})
	return taken
}

// ready says that the instance takes requests, or is in a group, or reads without one.
func (s *slot) ready() bool {
	if s.url != "" {
		return s.serving.Load()
	}
	return s.tap.Joined() || !s.tap.LastRecords().IsZero()
}

// shutDown returns when the instance has ended, and says how.
func (t *target) shutDown(grace time.Duration, end *ending) string {
	began := time.Now()
	end.graceful.Store(true)
	t.slot.serving.Store(false)
	t.slot.tap.Terminating()
	t.Terminate()
	overdue := time.AfterFunc(grace, func() {
		end.graceful.Store(false)
		t.Kill()
	})
	status := t.Wait()
	if !overdue.Stop() {
		return fmt.Sprintf("%s was killed %s after SIGTERM", t.label, grace)
	}
	return fmt.Sprintf("%s ended (%s) %s after SIGTERM", t.label, status, time.Since(began).Round(time.Millisecond))
}

// awaitReplacement waits until a new instance runs in the slot of old, and is ready if that was.
func (in *Instances) awaitReplacement(ctx context.Context, old *target, wasReady bool) bool {
	s := old.slot
	return wait.Until(ctx, in.spec.StartTimeout, func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		replaced := s.label != "" && s.label != old.label
		return replaced && (!wasReady || s.ready()) || s.ctx.Err() != nil
	})
}
