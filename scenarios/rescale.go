package scenarios

import (
	"cmp"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/nemesis"
)

// minEvery is the least interval that a fault may be given.
const minEvery = 100 * time.Millisecond

// rescale gives s a new duration, and each fault the same share of it before its first firing.
//
// A longer run keeps overlapping faults together. If a leader is isolated at 2s for 3s and killed at
// 4s, the point is that it dies while isolated; at 20s and 40s that would be another scenario.
func (s *Scenario) rescale(to time.Duration) {
	from := s.Duration
	scale := func(d time.Duration) time.Duration {
		return time.Duration(float64(d) * float64(to) / float64(from)).Round(time.Microsecond)
	}
	s.Duration = to
	for i := range s.Workload.Consumers {
		s.Workload.Consumers[i].StartAt = scale(s.Workload.Consumers[i].StartAt)
	}
	var timed []*nemesis.Fault
	for i := range s.Faults {
		f := &s.Faults[i]
		switch {
		case f.At != nil:
			timed = append(timed, f)
		case f.Every >= to:
			// With no time of its own, it first fires somewhere in its first interval.
			f.Every = max(scale(f.Every), minEvery)
		}
	}
	slices.SortStableFunc(timed, func(a, b *nemesis.Fault) int { return cmp.Compare(*a.At, *b.At) })
	var shift, activeUntil time.Duration
	for _, f := range timed {
		at := *f.At
		if to < from || at >= activeUntil {
			shift = scale(at) - at
		}
		activeUntil = max(activeUntil, at+f.For)
		f.At = new(at + shift)
	}
}
