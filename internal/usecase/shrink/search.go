package shrink

import (
	"slices"

	"github.com/ordeal-harness/ordeal/scenarios"
)

const (
	// firstTries is how often the original scenario is run before it counts as not reproducing.
	firstTries = 8
	// finalTries is how many runs measure a result.
	finalTries = 10
	// reliableHits is how many of those must reproduce for the result to be fit for a bug report.
	reliableHits = 8
)

// search holds the logic of shrinking, and knows runs only by whether they reproduce.
type search struct {
	reproduces func(*scenarios.Scenario) bool
	// outOfTime says that no more cuts are to be tried.
	outOfTime func() bool
	// onCut is told of each cut that is kept.
	onCut func(cut string, smaller *scenarios.Scenario)
	// allowedMisses is how many runs without the anomaly a cut may have.
	allowedMisses int
	// kept holds each scenario that has reproduced, the smallest last.
	kept []*scenarios.Scenario
}

// try runs a scenario until it has reproduced so often, or missed more than it may.
func (s *search) try(scenario *scenarios.Scenario, wanted, mayMiss int) (hits, misses int) {
	for hits < wanted && misses <= mayMiss {
		if s.reproduces(scenario) {
			hits++
		} else {
			misses++
		}
	}
	return hits, misses
}

// begin says whether the scenario reproduces at all, and learns how often a cut may miss.
func (s *search) begin(original *scenarios.Scenario) bool {
	hits, misses := s.try(original, 2, firstTries-1)
	s.allowedMisses = 1 + 2*misses
	s.kept = []*scenarios.Scenario{original}
	return hits > 0
}

func (s *search) best() *scenarios.Scenario { return s.kept[len(s.kept)-1] }

// cut keeps a change if the result is a scenario, differs, and reproduces so often.
func (s *search) cut(what string, wanted int, change func(*scenarios.Scenario)) bool {
	smaller, err := s.best().Edit(change)
	if err != nil || slices.Equal(smaller.Source, s.best().Source) || s.outOfTime() {
		return false
	}
	if hits, _ := s.try(smaller, wanted, s.allowedMisses); hits < wanted {
		return false
	}
	s.kept = append(s.kept, smaller)
	s.onCut(what, smaller)
	return true
}

// cutFaults takes out halves of the faults, then quarters, and so on down to each one.
func (s *search) cutFaults() {
	for size := (len(s.best().Faults) + 1) / 2; size > 0; size = min(size-1, (size+1)/2) {
		for end := len(s.best().Faults); end > 0; end -= size {
			s.cut("fewer faults", 2, func(c *scenarios.Scenario) {
				c.Faults = slices.Delete(c.Faults, max(end-size, 0), end)
			})
		}
	}
}

// shrink returns the smallest scenario that reproduces reliably, or else the most reliable, with how
// many of finalTries it reproduced in.
func (s *search) shrink() (best *scenarios.Scenario, hits int) {
	s.cut("less time", 2, trimEnd)
	s.cutFaults()
	if len(s.best().Faults) > 2 { // A cut may have been unlucky.
		s.cutFaults()
	}
	fewest := len(s.kept) - 1
	s.cutProducers()
	for _, c := range cuts {
		s.cut(c.what, 3, c.change)
	}
	candidates := []*scenarios.Scenario{s.best()}
	if repeating, err := s.kept[fewest].Edit(repeat); err == nil {
		candidates = append(candidates, s.kept[fewest], repeating)
	}
	candidates = append(candidates, s.kept[max(fewest-1, 0)])
	candidates = slices.CompactFunc(candidates, func(a, b *scenarios.Scenario) bool {
		return slices.Equal(a.Source, b.Source)
	})
	for _, candidate := range candidates {
		// A few more hits may be luck, and are not worth more faults.
		notWorthIt := hits > finalTries/2 && len(candidate.Faults) > len(best.Faults)
		if hits >= reliableHits || hits > 0 && s.outOfTime() || notWorthIt {
			break
		}
		n := 0
		for range finalTries {
			if s.reproduces(candidate) {
				n++
			}
		}
		if n > hits {
			best, hits = candidate, n
		}
	}
	return best, hits
}
