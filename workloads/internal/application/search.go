package application

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/clusters/readers"
	"github.com/ordeal-harness/ordeal/internal/util/wait"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// target is an instance that a fault has taken.
type target struct {
	process
	slot  *slot
	label string
	// fetching are the connections of all instances that were fetching records. It is empty if there is only one
	// instance, or no way to know.
	fetching []*readers.Conn
}

// search takes a fault through the instances, until it has hit one that is reading a partition.
type search struct {
	instances *Instances
	// crash, if set, is given to the slot of each instance that is taken.
	crash *crash
	tried []*slot
	// standbys are the labels of those that were not reading.
	standbys []string
}

// next takes the untried instance that was left alone longest, at a moment when effects are flowing. Nothing shows
// whether it is in the middle of a batch, and that makes it likeliest. It returns nil if there is none.
func (s *search) next(ctx context.Context) (taken *target) {
	in := s.instances
	processed := in.env.Processed.Load()
	tried := func(sl *slot) bool { return slices.Contains(s.tried, sl) }
	wait.Until(ctx, environment.FaultTimeout, func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		untried := slices.DeleteFunc(slices.Clone(in.slots), tried)
		if in.env.Processed.Load() > processed {
			taken = s.take(untried)
		}
		return taken != nil || len(untried) == 0
	})
	return taken
}

// take returns nil if none of the slots can be hit now. The caller holds Instances.mu.
func (s *search) take(slots []*slot) *target {
	running := slices.DeleteFunc(slices.Clone(slots), func(sl *slot) bool { return sl.current == nil })
	if len(running) == 0 {
		return nil
	}
	chosen := slices.MinFunc(running, func(a, b *slot) int { return a.lastTouched.Compare(b.lastTouched) })
	taken := &target{process: chosen.current, slot: chosen, label: chosen.label}
	if in := s.instances; in.env.Readers != nil && len(in.slots) > 1 {
		taken.fetching = in.env.Readers()
		if len(taken.fetching) == 0 {
			return nil
		}
	}
	chosen.current = nil
	chosen.crash = s.crash
	s.tried = append(s.tried, chosen)
	return taken
}

// found completes the proof of a search that hit a reading instance.
func (s *search) found(measured string) string {
	if len(s.standbys) == 0 {
		return measured
	}
	return fmt.Sprintf("%s; hit before it, and reading no records: %s", measured, strings.Join(s.standbys, ", "))
}

// missed is the proof of one that did not.
func (s *search) missed() string {
	if len(s.standbys) == 0 {
		return "the application wrote nothing, so it had no work to lose"
	}
	return fmt.Sprintf("no instance that was hit (%s) was reading records: repeat the fault with `every`, "+
		"or lower application.count", strings.Join(s.standbys, ", "))
}
