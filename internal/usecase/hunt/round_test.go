package hunt

import (
	"bytes"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// rounds returns the first so many of a hunt in which every run reaches something new.
func rounds(t *testing.T, limits run.Limits, count int) (all [][]*run.Job) {
	t.Helper()
	g := generatorFor(t, scenarios.Options{})
	for range count {
		jobs, err := g.round(limits.AtOnce)
		if err != nil {
			t.Fatal(err)
		}
		for _, job := range jobs {
			g.keep(job, 1)
		}
		all = append(all, jobs)
	}
	return all
}

func samePlan(a, b *run.Job) bool {
	return a.Seed == b.Seed && bytes.Equal(a.Scenario.Source, b.Scenario.Source)
}

func TestRoundsFillOneClusterAndLeaveNodeFaultsTheirTurns(t *testing.T) {
	limits := run.Limits{Runs: 8, Nodes: 4}
	all := rounds(t, limits, 20)
	sizes := map[int]int{}
	for _, jobs := range all[1:] {
		sizes[len(jobs)]++
		if !limits.AtOnce(jobs) {
			t.Errorf("%d jobs cannot run at once", len(jobs))
		}
	}
	if len(all[0]) != 1 || len(sizes) != 2 || sizes[1] < 3 || sizes[8] < 3 {
		t.Errorf("the first round has %d runs, and the others %v", len(all[0]), sizes)
	}
	if !slices.EqualFunc(slices.Concat(all...), slices.Concat(rounds(t, limits, 20)...), samePlan) {
		t.Error("one seed gave two hunts")
	}
}

func TestWithOneJobEachRoundIsTheNextDraw(t *testing.T) {
	g := generatorFor(t, scenarios.Options{})
	for _, jobs := range rounds(t, run.Limits{}, 10) {
		want, err := g.next()
		if err != nil || len(jobs) != 1 || !samePlan(jobs[0], want) {
			t.Fatalf("%d jobs, %v", len(jobs), err)
		}
		g.keep(want, 1)
	}
}
