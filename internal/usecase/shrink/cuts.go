package shrink

import (
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// margin is the load that is left before the first fault and after the last.
const margin = 500 * time.Millisecond

// cuts are tried once each, in turn, after the faults.
var cuts = []struct {
	what   string
	change func(*scenarios.Scenario)
}{
	{"less time", func(s *scenarios.Scenario) {
		trimStart(s)
		trimEnd(s)
	}},
	{"half the time", func(s *scenarios.Scenario) {
		s.Duration = max(s.Duration/2, min(s.Duration, 2*time.Second)).Round(time.Millisecond)
	}},
	{"one group", func(s *scenarios.Scenario) {
		s.Workload.Consumers = s.Workload.Consumers[:min(1, len(s.Workload.Consumers))]
	}},
	{"one producer", func(s *scenarios.Scenario) {
		for i := range s.Workload.Producers {
			s.Workload.Producers[i].Count = 1
		}
	}},
	{"one consumer", func(s *scenarios.Scenario) {
		for i := range s.Workload.Application {
			s.Workload.Application[i].Count = 1
		}
		if s.Workload.Application != nil {
			return
		}
		for i := range s.Workload.Consumers {
			s.Workload.Consumers[i].Count = 1
		}
	}},
	{"one partition", func(s *scenarios.Scenario) { s.Topic.Partitions = 1 }},
	{"four keys", keys(4)},
	{"one key", keys(1)},
}

func keys(most int) func(*scenarios.Scenario) {
	return func(s *scenarios.Scenario) {
		resolved, _, _ := s.Workload.Producers.Resolve(nil) // The scenario is valid.
		if resolved.Shared().Keys <= most {
			return
		}
		for i := range s.Workload.Producers {
			p := &s.Workload.Producers[i]
			p.Keys = most
			p.KeyNames, p.KeyWeights = nil, nil
		}
	}
}

// cutProducers tries the scenario without each entry of its producers, from the last to the first.
func (s *search) cutProducers() {
	for i := len(s.best().Workload.Producers) - 1; i >= 0 && len(s.best().Workload.Producers) > 1; i-- {
		s.cut(fmt.Sprintf("without entry %d of the producers", i+1), 3, func(edited *scenarios.Scenario) {
			edited.Workload.Producers = edited.Workload.Producers.Without(i)
		})
	}
}

// trimStart moves the faults towards the start. All have a time of their own by now.
func trimStart(s *scenarios.Scenario) {
	idle := s.Duration
	for _, f := range s.Faults {
		idle = min(idle, *f.At)
	}
	idle -= margin
	if idle <= 0 {
		return
	}
	s.Duration -= idle
	for _, f := range s.Faults {
		*f.At -= idle
	}
}

// trimEnd ends the load soon after the last fault, or a repeating one's third firing.
func trimEnd(s *scenarios.Scenario) {
	end := margin
	for _, f := range s.Faults {
		end = max(end, *f.At+2*f.Every+max(f.For, margin))
	}
	s.Duration = min(s.Duration, (end + margin).Round(100*time.Millisecond))
}

// repeat gives a rare anomaly more chances: all the faults come four times, in the same pattern.
func repeat(s *scenarios.Scenario) {
	if slices.ContainsFunc(s.Faults, func(f nemesis.Fault) bool { return f.Every > 0 }) {
		s.Duration *= 4
		return
	}
	trimStart(s)
	trimEnd(s)
	for i := range s.Faults {
		s.Faults[i].Every = s.Duration
	}
	s.Duration *= 4
}
