package shrink

import (
	"cmp"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// maxFaults is the most that a scenario may have.
const maxFaults = 100

// asFired returns the stored run as a scenario in which each fault has its time, and each firing of a mix is a fault
// of its own. It names the client that --client chose, since without the flag it could pass on the built-in one.
func (s *Shrinker) asFired() (*scenarios.Scenario, error) {
	fired, err := firings(s.Stored.History())
	if err != nil {
		return nil, err
	}
	var faults []nemesis.Fault
	add := func(f nemesis.Fault, at time.Duration) {
		f.At = new(min(at.Round(time.Millisecond), s.Start.Scenario.Duration-time.Millisecond))
		faults = append(faults, f)
	}
	for i, planned := range s.Stored.Faults {
		switch {
		case len(planned.Mix) > 0:
			for turn, at := range fired[int64(i)] {
				add(planned.Mix[turn%len(planned.Mix)], at)
			}
		case len(planned.Times) > 0:
			add(planned.Fault, planned.Times[0])
		}
	}
	// If there are too many, drop the last: they are the likeliest to have come after the anomaly.
	slices.SortStableFunc(faults, func(a, b nemesis.Fault) int { return cmp.Compare(*a.At, *b.At) })
	return s.Start.Scenario.Edit(func(c *scenarios.Scenario) {
		c.Faults = faults[:min(len(faults), maxFaults)]
		c.Expect = scenarios.Expect{Verdict: checker.Violation, Anomalies: []string{s.Anomaly}}
	})
}

// firings returns when each fault fired, from the start of the load, by the fault's index in the plan.
func firings(path string) (map[int64][]time.Duration, error) {
	reader, err := history.Open(path)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	fired := map[int64][]time.Duration{}
	var loadBegan time.Duration
	for events, err := reader.Next(); err == nil; events, err = reader.Next() {
		for _, e := range events {
			if e.Type == history.Phase && reader.Text(e.Text) == history.PhaseLoad {
				loadBegan = e.Time
			} else if e.Type == history.FaultStart {
				fired[e.Value] = append(fired[e.Value], e.Time-loadBegan)
			}
		}
	}
	return fired, nil
}
