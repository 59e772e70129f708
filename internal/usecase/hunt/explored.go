package hunt

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports"
)

// addExplored adds what the latest run tried to the totals. Its result may be nil.
func (s *Summary) addExplored(r *checker.Result, newStates int) {
	s.States += newStates
	if newStates > 0 {
		s.LastNewState = s.Runs
	}
	if r == nil {
		return
	}
	s.Host = r.Cluster
	s.Acked += r.Counts.Acked
	if len(s.Risks) == 0 {
		s.Risks = r.Risks
	}
	seen := map[string]bool{}
	for _, f := range r.Faults {
		total := s.fault(f.Kind)
		if !seen[f.Kind] {
			seen[f.Kind] = true
			total.Runs++
		}
		total.Fired += f.Fired
		total.Landings += f.Landings
		total.Exposed += f.Exposed
	}
}

// fault returns the totals of a kind, which it adds if they are new.
func (s *Summary) fault(kind string) *reports.HuntedFault {
	at, known := slices.BinarySearchFunc(s.Faults, kind, func(f reports.HuntedFault, kind string) int {
		return cmp.Compare(f.Kind, kind)
	})
	if !known {
		s.Faults = slices.Insert(s.Faults, at, reports.HuntedFault{Kind: kind})
	}
	return &s.Faults[at]
}
