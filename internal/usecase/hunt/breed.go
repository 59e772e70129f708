package hunt

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

const (
	maxFaults = 6
	// maxDraws bounds the search for a variation that is a valid scenario.
	maxDraws = 200
)

// breeder makes each run's plan from one that went before.
type breeder struct {
	base    *scenarios.Scenario
	host    clusters.Host
	rng     *rand.Rand
	started bool
	parents []*parent
	// drawn counts how often each sort of fault has been tried.
	drawn map[string]int
}

// parent is a plan whose run was the first to reach some states.
type parent struct {
	scenario        *scenarios.Scenario
	fresh, children int
}

func newBreeder(base *scenarios.Scenario, host clusters.Host, rng *rand.Rand) *breeder {
	return &breeder{base: base, host: host, rng: rng, drawn: map[string]int{}}
}

func (b *breeder) keep(s *scenarios.Scenario, fresh int) {
	if fresh > 0 {
		b.parents = append(b.parents, &parent{scenario: s, fresh: fresh})
	}
}

// choose favours the parents that found most and have been varied least. A third of the time it
// returns nil, for a new start.
func (b *breeder) choose() (chosen *parent) {
	if b.rng.IntN(3) == 0 {
		return nil
	}
	total := 0.0
	for _, p := range b.parents {
		weight := float64(min(p.fresh, 10)) / float64(1+p.children*p.children)
		if total += weight; b.rng.Float64()*total < weight {
			chosen = p
		}
	}
	return chosen
}

// next returns the scenario as it is, and after that its variations.
func (b *breeder) next() (job *run.Job, err error) {
	from, changes := b.base, 1+b.rng.IntN(3)
	p := b.choose()
	if p != nil {
		from, p.children = p.scenario, p.children+1
	}
	for range maxDraws {
		var s *scenarios.Scenario
		s, err = from.Edit(func(s *scenarios.Scenario) {
			if s.Expect = (scenarios.Expect{Verdict: checker.Pass}); b.started {
				b.vary(s, p == nil, changes)
			}
		}, "A plan that `ordeal hunt` made.")
		if err == nil {
			job, err = run.NewJob(s, scenarios.Options{}, b.host, 1+b.rng.Int64N(999_999))
		}
		if err == nil {
			b.started = true
			return job, nil
		}
	}
	return nil, fmt.Errorf("no variation of %s can run: %w", b.base.Name, err)
}

func (b *breeder) vary(s *scenarios.Scenario, anew bool, changes int) {
	if anew {
		s.Faults, changes = nil, changes+1
	}
	if anew && b.rng.IntN(3) > 0 || b.rng.IntN(8) == 0 {
		b.addDistance(s)
	}
	for range changes {
		switch choice := b.rng.IntN(8); {
		case choice == 0:
			b.varyLoad(s)
		case len(s.Faults) > 0 && (choice < 3 || len(s.Faults) >= maxFaults):
			at := b.rng.IntN(len(s.Faults))
			f := s.Faults[at]
			if s.Faults = slices.Delete(s.Faults, at, at+1); choice == 1 {
				b.place(s, f)
			}
		default:
			b.addFault(s)
		}
	}
	if len(s.Faults) == 0 {
		b.addFault(s)
	}
}

// varyLoad leaves alone the settings, which are on trial, and what an order rests on.
func (b *breeder) varyLoad(s *scenarios.Scenario) {
	p, base := &s.Workload.Producers, b.base.Workload.Producers
	switch b.rng.IntN(4) {
	case 0:
		if base.Rate > 0 {
			p.Rate = max(pick(b.rng, base.Rate/8, base.Rate/2, base.Rate, base.Rate*3), 1)
		}
	case 1:
		if s.Claim.Order != "total" {
			p.Keys = pick(b.rng, 8, 64, 1000)
		}
	case 2:
		p.Count = 1 + b.rng.IntN(4)
	default:
		if groups := s.Workload.Consumers; len(groups) > 0 {
			groups[b.rng.IntN(len(groups))].Count = 1 + b.rng.IntN(4)
		}
	}
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }
