package hunt

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

const (
	maxFaults = 6
	// maxDraws bounds the search for a mutation that is a valid scenario.
	maxDraws = 200
)

// generator makes each run's scenario by mutating an earlier one.
type generator struct {
	base *scenarios.Scenario
	// clients are those of --client, which take turns. They stay out of the scenarios, so that a finding can be
	// replayed with another.
	clients []string
	host    clusters.Host
	rng     *rand.Rand
	// turn counts the scenarios that it has returned. Each client's first is the base scenario unchanged.
	turn   int
	corpus []*corpusEntry
	// tried counts the uses of each variant of a fault.
	tried map[string]int
	// seen holds the states of the runs that it has learned from.
	seen map[string]bool
	// ownRunOnly leaves out the faults that another run on the cluster could notice.
	ownRunOnly bool
}

// corpusEntry is a scenario whose run was the first to reach some states.
type corpusEntry struct {
	scenario             *scenarios.Scenario
	newStates, mutations int
}

func newGenerator(start *run.Job, otherClients ...string) *generator {
	return &generator{
		base:    start.WithoutClientFlag(),
		clients: append([]string{start.Options.Client}, otherClients...),
		host:    start.Host,
		rng:     rand.New(rand.NewPCG(uint64(start.Seed), 0)),
		tried:   map[string]int{},
		seen:    map[string]bool{},
	}
}

func (g *generator) started() bool { return g.turn >= len(g.clients) }

// learn takes in the states that a job's run reached, and returns how many of them are new.
func (g *generator) learn(job *run.Job, reached map[string]bool, wentWell bool) (newStates int) {
	before := len(g.seen)
	maps.Copy(g.seen, reached)
	newStates = len(g.seen) - before
	if wentWell {
		g.keep(job, newStates)
	}
	return newStates
}

// keep adds a job's scenario to the corpus, if its run reached any new state.
func (g *generator) keep(job *run.Job, newStates int) {
	if newStates > 0 {
		g.corpus = append(g.corpus, &corpusEntry{scenario: job.WithoutClientFlag(), newStates: newStates})
	}
}

// choose favours the entries that reached most and have been mutated least. A third of the time it returns nil, which
// means starting again from the base scenario.
func (g *generator) choose() (chosen *corpusEntry) {
	if g.rng.IntN(3) == 0 {
		return nil
	}
	total := 0.0
	for _, e := range g.corpus {
		weight := float64(min(e.newStates, 10)) / float64(1+e.mutations*e.mutations)
		total += weight
		if g.rng.Float64()*total < weight {
			chosen = e
		}
	}
	return chosen
}

// next returns the base scenario as it is, and after that mutations.
func (g *generator) next() (*run.Job, error) {
	changes := 1 + g.rng.IntN(3)
	parent := g.base
	entry := g.choose()
	if entry != nil && g.started() {
		parent = entry.scenario
		entry.mutations++
	}
	edit := func(s *scenarios.Scenario) {
		s.Expect = scenarios.Expect{Verdict: checker.Pass}
		if g.started() {
			g.mutate(s, entry == nil, changes)
		}
	}
	var invalid error
	for range maxDraws {
		job, err := g.newJob(parent, edit)
		if err == nil {
			g.turn++
			return job, nil
		}
		invalid = err
	}
	return nil, fmt.Errorf("no variation of %s can run: %w", g.base.Name, invalid)
}

func (g *generator) newJob(parent *scenarios.Scenario, edit func(*scenarios.Scenario)) (*run.Job, error) {
	s, err := parent.Edit(edit, "A plan that `ordeal hunt` made.")
	if err != nil {
		return nil, err
	}
	options := scenarios.Options{Client: g.clients[g.turn%len(g.clients)]}
	return run.NewJob(s, options, g.host, 1+g.rng.Int64N(999_999))
}

// mutate makes so many changes. A scenario that starts from scratch loses its faults first, and gets one change more.
func (g *generator) mutate(s *scenarios.Scenario, fromScratch bool, changes int) {
	if fromScratch {
		s.Faults = nil
		changes++
	}
	s.Faults = slices.DeleteFunc(s.Faults, g.leavesOut)
	if fromScratch && g.rng.IntN(3) > 0 || g.rng.IntN(8) == 0 {
		g.addLatency(s)
	}
	for range changes {
		switch choice := g.rng.IntN(8); {
		case choice == 0:
			g.mutateLoad(s)
		case len(s.Faults) > 0 && (choice < 3 || len(s.Faults) >= maxFaults):
			at := g.rng.IntN(len(s.Faults))
			removed := s.Faults[at]
			s.Faults = slices.Delete(s.Faults, at, at+1)
			if choice == 1 {
				g.schedule(s, removed)
			}
		default:
			g.addFault(s)
		}
	}
	if g.ownRunOnly {
		s.Faults = withoutOrphans(s.Faults)
	}
	if len(s.Faults) == 0 {
		g.addFault(s)
	}
	g.provoke(s)
}

// mutateLoad leaves alone the settings, which are under test, and the keys that a total order depends on.
func (g *generator) mutateLoad(s *scenarios.Scenario) {
	entry := 0
	if count := len(s.Workload.Producers); count > 1 {
		entry = g.rng.IntN(count)
	}
	producers := &s.Workload.Producers[entry]
	switch g.rng.IntN(4) {
	case 0:
		if rate := g.base.Workload.Producers[entry].Rate; rate > 0 {
			producers.Rate = max(pick(g.rng, rate/8, rate/2, rate, rate*3), 1)
		}
	case 1:
		if s.Claim.Order != history.TotalOrder {
			keys := pick(g.rng, 8, 64, 1000)
			for i := range s.Workload.Producers { // The entries must agree.
				s.Workload.Producers[i].Keys = keys
			}
		}
	case 2:
		producers.Count = 1 + g.rng.IntN(4)
	default:
		if groups := s.Workload.Consumers; len(groups) > 0 {
			groups[g.rng.IntN(len(groups))].Count = 1 + g.rng.IntN(4)
		}
	}
}

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }
