package hunt

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/nemesis"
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
	filled := rounds(t, 1, limits, 7)
	for i, draws := range filled {
		var jobs []*run.Job
		for _, d := range draws {
			jobs = append(jobs, d.Job)
		}
		if !limits.AtOnce(jobs) || i == 0 && len(jobs) != 1 {
			t.Errorf("round %d must not have its %d runs", i, len(jobs))
		}
	}
	all := slices.Concat(filled...)
	mains := slices.DeleteFunc(slices.Clone(all), func(d draw) bool { return !d.isMain })
	if len(mains) < 5 || len(all) < 3*len(filled) {
		t.Errorf("%d rounds have %d runs, of which %d are main ones", len(filled), len(all), len(mains))
	}
	if !slices.EqualFunc(mains, slices.Concat(rounds(t, 1, run.Limits{}, len(mains))...), samePlan) {
		t.Error("the main runs are not those of a hunt with one job")
	}
	if !slices.EqualFunc(slices.Concat(filled[:3]...), slices.Concat(rounds(t, 1, limits, 3)...), samePlan) {
		t.Error("one seed gave two hunts")
	}
}

func TestAnExtraRunWaitsForNoMomentThatCannotCome(t *testing.T) {
	at := func(kind, when string, at time.Duration) nemesis.Fault {
		return nemesis.Fault{Kind: kind, When: when, At: &at}
	}
	faults := []nemesis.Fault{
		at("move-leader", "", 2), at("delay", nemesis.OnElection, 1), at("delay", nemesis.OnCommit, 1),
		at("delay", nemesis.OnElection, 3), at("delay", nemesis.OnRebalance, 1),
	}
	if kept := withoutOrphans(faults); !reflect.DeepEqual(kept, faults[:3]) {
		t.Errorf("%+v", kept)
	}
}

func TestEachClusterGetsAMainRun(t *testing.T) {
	second := rounds(t, 1, run.Limits{Runs: 3, Nodes: 16}, 2)[1]
	if len(second) != 3 || slices.ContainsFunc(second, func(d draw) bool { return !d.isMain }) {
		t.Errorf("%+v", second)
	}
}
