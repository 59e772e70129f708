package checker

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/risk"
	"github.com/ordeal-harness/ordeal/history"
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

// header has the result's settings, and whose they are.
func (r *Result) header() history.Header {
	return history.Header{Settings: r.Settings, Scopes: r.Scopes}
}

// ProducerSetting returns a setting of one producer, or "".
func (r *Result) ProducerSetting(client, name string) string {
	return r.header().ProducerSetting(client, name)
}

// Partitioner returns the one that a producer starts with, which may be its library's. It is "" if that is unknown.
func (r *Result) Partitioner(client string) string { return risk.Partitioner(r.header(), client) }

// ProducerEntry returns the index of a producer's entry in the scenario, or -1 if all producers are alike.
func (r *Result) ProducerEntry(client string) int {
	return slices.Index(r.header().ProducerEntries(), r.header().ProducerEntry(client))
}

// ProducerOfEachEntry returns the name of one producer for each entry, or none if all producers are alike.
func (r *Result) ProducerOfEachEntry() (clients []string) {
	for _, scope := range r.header().ProducerEntries() {
		clients = append(clients, r.Scopes[scope].Clients[0])
	}
	return clients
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
