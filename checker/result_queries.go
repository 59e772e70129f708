package checker

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
)

// Breaks says whether an anomaly proves the claim broken. One that is not allowed may still prove nothing: an unseen
// record only leaves a run inconclusive, unless the claim forbids it by name.
func (r *Result) Breaks(a Anomaly) bool {
	return !a.Allowed && (a.Kind != anomaly.Unseen.String() || slices.Contains(r.Claim.Forbid, a.Kind))
}

// Allows returns the kinds of anomaly that cannot break the claim, whether or not the history has any.
func (r *Result) Allows() (kinds []Anomaly) {
	p := newPolicy(r.Claim, r.Groups)
	for kind := range anomaly.Count {
		if !p.forbids(kind, false) {
			kinds = append(kinds, Anomaly{Kind: kind.String(), Allowed: true, Meaning: kind.Meaning()})
		}
	}
	return kinds
}

// FiringsDuring returns the firings that landed and were on at some time in a span, by their start.
func (r *Result) FiringsDuring(from, to float64) (found []Firing) {
	for _, fault := range r.Faults {
		for _, f := range fault.Firings {
			if f.Landed && f.Start <= to && from <= f.End {
				found = append(found, f)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Firing) int { return cmp.Compare(a.Start, b.Start) })
	return found
}
