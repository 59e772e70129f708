package hunt

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// rounds returns the first so many of a hunt in which a run reaches one state for each variant of fault that it has.
func rounds(t *testing.T, seed int64, limits run.Limits, count int) (all [][]draw) {
	t.Helper()
	base, err := scenarios.Load("keyed", scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	start, err := run.NewJob(base, scenarios.Options{}, clusters.Host{Kind: clusters.Embedded}, seed)
	if err != nil {
		t.Fatal(err)
	}
	p := newPlanner(start, limits)
	for range count {
		draws, err := p.round()
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range draws {
			reached := map[string]bool{}
			for _, f := range d.Scenario.Faults {
				reached[fmt.Sprint(f.Variant(), f.When)] = true
			}
			p.learn(d, reached, true)
		}
		all = append(all, draws)
	}
	return all
}

func samePlan(a, b draw) bool {
	return a.Seed == b.Seed && bytes.Equal(a.Scenario.Source, b.Scenario.Source)
}

func TestExtraRunsFillAClusterAndChangeNoMainRun(t *testing.T) {
	limits := run.Limits{Runs: 8, Nodes: 4}
	alone, filled := rounds(t, 1, run.Limits{}, 8), rounds(t, 1, limits, 8)
	sizes := map[int]int{}
	for i, draws := range filled {
		sizes[len(draws)]++
		if len(alone[i]) != 1 || !samePlan(alone[i][0], draws[0]) {
			t.Errorf("round %d begins otherwise than with one job", i)
		}
		var jobs []*run.Job
		for _, d := range draws {
			jobs = append(jobs, d.Job)
		}
		if !limits.AtOnce(jobs) {
			t.Errorf("the runs of round %d cannot be made at once", i)
		}
	}
	if len(filled[0]) != 1 || len(sizes) != 2 || sizes[8] == 0 {
		t.Errorf("the first round has %d runs; rounds by size: %v", len(filled[0]), sizes)
	}
	if !slices.EqualFunc(slices.Concat(filled...), slices.Concat(rounds(t, 1, limits, 8)...), samePlan) {
		t.Error("one seed gave two hunts")
	}
}

func TestEachClusterGetsAMainRun(t *testing.T) {
	second := rounds(t, 1, run.Limits{Runs: 3, Nodes: 16}, 2)[1]
	if len(second) != 3 || slices.ContainsFunc(second, func(d draw) bool { return !d.isMain }) {
		t.Errorf("%+v", second)
	}
}
