package application

import (
	"context"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

const (
	// takeoverTimeout bounds the wait for a stage to work again. By default a group waits 45 s for a dead member.
	takeoverTimeout = time.Minute
	// readingWindow is how far an instance's last records may lie behind the stage's, for it to count as reading.
	readingWindow = time.Second
)

// target is an instance that a fault has taken. No other fault can, until it has ended or is put back.
type target struct {
	process
	slot  *slot
	label string
}

// takeWorker waits until the stage is at work, and takes the working instance that was left alone longest. It returns
// nil if there is none. end is nil unless the caller will end the instance.
func (in *Instances) takeWorker(ctx context.Context, end *ending) (taken *target) {
	atWork := in.watchWork()
	in.awaitTurn(ctx, func() bool {
		if !atWork() {
			return false
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		idle := func(s *slot) bool { return s.current == nil || !in.working(s) }
		if workers := slices.DeleteFunc(slices.Clone(in.slots), idle); len(workers) > 0 {
			byLastTouch := func(a, b *slot) int { return a.lastTouched.Compare(b.lastTouched) }
			taken = slices.MinFunc(workers, byLastTouch).take(end)
		}
		return taken != nil
	})
	return taken
}

// awaitTurn waits until a fault can go on. The time in which another fault holds an instance does not count, since
// that may wait a minute for a commit.
func (in *Instances) awaitTurn(ctx context.Context, can func() bool) (did bool) {
	for wasHeld := true; wasHeld && !did && ctx.Err() == nil; {
		wasHeld = false
		did = wait.Until(ctx, takeoverTimeout, func() bool {
			wasHeld = wasHeld || in.anyHeld()
			return can()
		})
	}
	return did
}

func (in *Instances) anyHeld() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.ContainsFunc(in.slots, func(s *slot) bool { return s.label != "" && s.current == nil })
}

// watchWork returns what says whether the stage has fetched records, or shown other work, since this call.
func (in *Instances) watchWork() func() bool {
	began := time.Now()
	work := in.spec.Work()
	return func() bool { return in.spec.Work() > work || in.LastRecords().After(began) }
}

// working says whether an instance has a share of the stage's work, unlike a standby, a member without partitions or
// one that is starting. The caller holds in.mu.
func (in *Instances) working(s *slot) bool {
	if in.spec.Drive != nil {
		return s.serving.Load()
	}
	own := s.tap.LastRecords()
	return !own.IsZero() && lastRecords(in.slots).Sub(own) < readingWindow
}

// take needs a current instance. The caller holds Instances.mu.
func (s *slot) take(end *ending) *target {
	taken := &target{process: s.current, slot: s, label: s.label}
	s.current = nil
	s.ending = end
	return taken
}

// putBack offers an instance to faults again, unless it has ended meanwhile.
func (in *Instances) putBack(t *target) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if t.slot.label == t.label {
		t.slot.current = t.process
		t.slot.lastTouched = time.Now()
	}
}

// missed is the proof of a fault that found no worker.
func (in *Instances) missed() string {
	return "no instance of " + in.spec.Label() + " was at work, so none had any to lose"
}
