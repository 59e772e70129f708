package application

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/clusters/readers"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

const (
	idle = "the application wrote nothing, so it had no work to lose"
	// hangUp bounds the wait for the connections of a dead instance to close.
	hangUp = 250 * time.Millisecond
	// inFlight is the time in which a proxy has read what an instance sent before it froze.
	inFlight = 100 * time.Millisecond
)

// victim is an instance that a fault has taken.
type victim struct {
	process
	seat  *seat
	label string
	// reading are the connections of all instances that were fetching records. It is empty if there is
	// no doubt whose they are, or no way to know.
	reading []*readers.Conn
}

// search is one firing's way through the instances, to one that is reading a partition.
type search struct {
	*Application
	// down and held are given to the seat of each instance that is taken.
	down  *time.Duration
	held  chan struct{}
	tried []*seat
	// spares are the labels of those that were not reading.
	spares []string
}

// next takes the untried instance that was left alone longest, at a moment when outputs are flowing.
// Nothing shows whether it is in the middle of a batch, and that makes it likeliest.
func (h *search) next(ctx context.Context) (v *victim) {
	before := h.Processed.Load()
	wait.Until(ctx, environment.Patience, func() bool {
		h.mu.Lock()
		defer h.mu.Unlock()
		var s *seat
		untried := slices.DeleteFunc(slices.Clone(h.seats), func(s *seat) bool { return slices.Contains(h.tried, s) })
		for _, other := range untried {
			if h.Processed.Load() > before && other.current != nil && (s == nil || other.used.Before(s.used)) {
				s = other
			}
		}
		var reading []*readers.Conn
		known := h.Readers != nil && len(h.seats) > 1
		if known {
			reading = h.Readers()
		}
		if s == nil || known && len(reading) == 0 {
			return len(untried) == 0
		}
		v = &victim{process: s.current, seat: s, label: s.label, reading: reading}
		s.current, s.down, s.held, h.tried = nil, h.down, h.held, append(h.tried, s)
		return true
	})
	return v
}

// hit completes the proof of a firing that found its instance.
func (h *search) hit(measured string) string {
	if len(h.spares) == 0 {
		return measured
	}
	return fmt.Sprintf("%s; hit before it, and reading no records: %s", measured, strings.Join(h.spares, ", "))
}

// missed is the proof of one that did not.
func (h *search) missed() string {
	if len(h.spares) == 0 {
		return idle
	}
	return fmt.Sprintf("no instance that was hit (%s) was reading records: repeat the fault with `every`, "+
		"or lower application.count", strings.Join(h.spares, ", "))
}

// Crash kills instances until one was reading a partition, and replaces them after down. None is
// replaced sooner, since its joining would take the partitions from the one that is sought.
func (a *Application) Crash(ctx context.Context, down time.Duration) (landed bool, measured string) {
	h := search{Application: a, down: &down, held: make(chan struct{})}
	defer func() {
		if close(h.held); len(h.tried) > 0 {
			wait.For(ctx, down)
		}
	}()
	for v := h.next(ctx); v != nil; v = h.next(ctx) {
		v.Kill()
		status := v.Wait()
		if len(v.reading) == 0 || wait.Until(ctx, hangUp, func() bool {
			return slices.ContainsFunc(v.reading, func(c *readers.Conn) bool { return c.HungUp.Load() })
		}) {
			return killed(status), h.hit(fmt.Sprintf("%s ended (%s) while outputs flowed", v.label, status))
		}
		h.spares = append(h.spares, v.label)
	}
	return false, h.missed()
}

// killed says whether SIGKILL ended a command or a container.
func killed(status string) bool { return status == "signal: killed" || status == "exit status 137" }

// Freeze stops an instance that is reading a partition for lasts. One that is not is woken early.
func (a *Application) Freeze(ctx context.Context, lasts time.Duration) (landed bool, measured string) {
	h := search{Application: a}
	for v := h.next(ctx); v != nil; v = h.next(ctx) {
		spare, err := false, v.Freeze(true)
		if err == nil {
			spare = fetchOn(ctx, v.reading, lasts)
			err = v.Freeze(false)
		}
		a.mu.Lock()
		if v.seat.label == v.label {
			v.seat.current, v.seat.used = v.process, time.Now()
		}
		a.mu.Unlock()
		if err != nil {
			return false, fmt.Sprintf("%s could not be frozen and woken: %v", v.label, err)
		}
		if !spare {
			return true, h.hit(fmt.Sprintf("%s was frozen for %s while outputs flowed", v.label, lasts))
		}
		h.spares = append(h.spares, v.label)
	}
	return false, h.missed()
}

// fetchOn waits for lasts, unless it sees that all these connections still fetch, and says whether they do.
func fetchOn(ctx context.Context, conns []*readers.Conn, lasts time.Duration) bool {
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

// Scale changes the number of instances, as consume.Group's does that of members.
func (a *Application) Scale(ctx context.Context, to int, lasts time.Duration) (landed bool, measured string) {
	to = cmp.Or(to, a.Application.Count+1)
	from := a.resize(to)
	if from == to {
		to = a.Application.Count
		a.resize(to)
	}
	landed = from != to && wait.Until(ctx, environment.Patience, func() bool {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.seats[len(a.seats)-1].label != ""
	})
	if lasts > 0 && wait.For(ctx, lasts) {
		a.resize(from)
	}
	return landed, fmt.Sprintf("the application went from %d instances to %d", from, to)
}
