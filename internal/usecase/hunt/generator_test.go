package hunt

import (
	"reflect"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestPlansVaryAndStayInsideTheClaim(t *testing.T) {
	base, err := scenarios.Load("one-in-flight", scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	settings := func(s *scenarios.Scenario) []any { return []any{s.Claim, s.Topic, s.Workload.Producers.Config} }
	g := newGenerator(base, clusters.Host{Kind: "docker"}, 1)
	kinds := map[string]bool{}
	moments := map[string]bool{}
	for range 400 {
		job, err := g.next()
		if err != nil {
			t.Fatal(err)
		}
		s := job.Scenario
		g.keep(s, 1)
		if !reflect.DeepEqual(settings(s), settings(base)) {
			t.Fatalf("a setting has changed:\n%s", s.Source)
		}
		for i, f := range s.Faults {
			kinds[f.Kind] = true
			moments[f.When] = true
			if slices.ContainsFunc(s.Faults[:i], func(other nemesis.Fault) bool { return failTwoNodes(f, other) }) {
				t.Fatalf("two nodes fail at once:\n%s", s.Source)
			}
		}
	}
	if len(kinds) < 20 || len(moments) < 5 || kinds["add-partitions"] || kinds["poison"] {
		t.Error(kinds, moments)
	}
}

func failTwoNodes(a, b nemesis.Fault) bool {
	overlap := *a.At <= *b.At+b.For && *b.At <= *a.At+a.For
	losesDisk := a.Traits().LosesDisk || b.Traits().LosesDisk
	return a.Traits().FailsNode && b.Traits().FailsNode && (overlap || losesDisk)
}
