package application

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/readers"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const (
	// hangUpTimeout bounds the wait for the connections of a dead instance to close.
	hangUpTimeout = 250 * time.Millisecond
	// inFlight is the time in which a proxy has read what an instance sent before it froze.
	inFlight = 100 * time.Millisecond
)

// Crash kills instances until one was reading a partition, and replaces them after down. None is replaced sooner,
// since its joining would take the partitions from the one that is sought.
func (in *Instances) Crash(ctx context.Context, down time.Duration) (landed bool, measured string) {
	s := search{instances: in, crash: &crash{released: make(chan struct{}), down: down}}
	defer func() {
		close(s.crash.released)
		if len(s.tried) > 0 {
			wait.For(ctx, down)
		}
	}()
	for t := s.next(ctx); t != nil; t = s.next(ctx) {
		t.Kill()
		status := t.Wait()
		if len(t.fetching) == 0 || anyHangsUp(ctx, t.fetching) {
			return t.Killed(), s.found(fmt.Sprintf("%s ended (%s) while outputs flowed", t.label, status))
		}
		s.standbys = append(s.standbys, t.label)
	}
	return false, s.missed()
}

func anyHangsUp(ctx context.Context, conns []*readers.Conn) bool {
	return wait.Until(ctx, hangUpTimeout, func() bool {
		return slices.ContainsFunc(conns, func(c *readers.Conn) bool { return c.HungUp.Load() })
	})
}

// Freeze stops an instance that is reading a partition for lasts. One that is not is woken early.
func (in *Instances) Freeze(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	s := search{instances: in}
	for t := s.next(ctx); t != nil; t = s.next(ctx) {
		standby, err := freeze(ctx, t, lasts)
		in.putBack(t)
		if err != nil {
			return false, fmt.Sprintf("%s could not be frozen and woken: %v", t.label, err)
		}
		if !standby {
			return true, s.found(fmt.Sprintf("%s was frozen for %s while outputs flowed", t.label, lasts))
		}
		s.standbys = append(s.standbys, t.label)
	}
	return false, s.missed()
}

func freeze(ctx context.Context, t *target, lasts time.Duration) (standby bool, err error) {
	if err := t.Freeze(true); err != nil {
		return false, err
	}
	standby = allKeepFetching(ctx, t.fetching, lasts)
	return standby, t.Freeze(false)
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

// allKeepFetching waits for lasts, unless it sees that all these connections still fetch, and says whether they do.
func allKeepFetching(ctx context.Context, conns []*readers.Conn, lasts time.Duration) bool {
	if len(conns) == 0 || lasts <= inFlight {
		wait.For(ctx, lasts)
		return false
	}
	wait.For(ctx, inFlight)
	before := map[*readers.Conn]int64{}
	for _, c := range conns {
		before[c] = c.Fetches.Load()
	}
	return wait.Until(ctx, lasts-inFlight, func() bool {
		return !slices.ContainsFunc(conns, func(c *readers.Conn) bool { return c.Fetches.Load() == before[c] })
	})
}

// Scale changes the number of instances, and changes it back after lasts, unless that is zero. If to is zero it is one
// more than at the start. If there are that many already, it goes back to the number at the start.
func (in *Instances) Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string) {
	to = cmp.Or(to, in.spec.Count+1)
	from := in.resize(to)
	if from == to {
		to = in.spec.Count
		in.resize(to)
	}
	landed = from != to && wait.Until(ctx, environment.FaultTimeout, in.newestRuns)
	if lasts > 0 && wait.For(ctx, lasts) {
		in.resize(from)
	}
	return landed, fmt.Sprintf("the application went from %d instances to %d", from, to)
}

func (in *Instances) newestRuns() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.slots[len(in.slots)-1].label != ""
}
