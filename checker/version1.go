package checker

import (
	"encoding/json"

	"github.com/ordeal-harness/ordeal/history"
)

// UnmarshalJSON reads result.json. One that was written before histories had a version 2 gets the
// fields that it lacks, as its history would.
func (r *Result) UnmarshalJSON(data []byte) error {
	type fields Result // without this method
	if err := json.Unmarshal(data, (*fields)(r)); err != nil || r.HistoryVersion != 0 {
		return err
	}
	h := history.Header{Cluster: r.Cluster, Settings: r.Settings}
	for _, g := range r.Performance.Groups {
		h.Groups = append(h.Groups, history.Group{Name: g.Name, Topics: []string{}})
	}
	h = history.FromVersion1(h)
	r.HistoryVersion = 1
	r.Cluster = h.Cluster
	r.Scopes = h.Scopes
	r.Groups = h.Groups
	upgradeFirings(r.Faults, h)
	return nil
}

// upgradeFirings gives the firings of a version 1 history their traits and brokers.
func upgradeFirings(faults []Fault, h history.Header) {
	for _, fault := range faults {
		for i := range fault.Firings {
			firing := &fault.Firings[i]
			firing.FaultKind = h.FaultKinds[firing.Kind]
			firing.Brokers = history.Version1Brokers(firing.Target)
		}
	}
}
