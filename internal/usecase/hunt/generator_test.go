package hunt

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/nemesis"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func generatorFor(t *testing.T, o scenarios.Options) *generator {
	t.Helper()
	base, err := scenarios.Load("one-in-flight", o)
	if err != nil {
		t.Fatal(err)
	}
	start, err := run.NewJob(base, o, clusters.Host{Kind: "docker"}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return newGenerator(start)
}

func TestTheClientFlagAppliesToEveryRunAndIsInNoScenarioFile(t *testing.T) {
	const client = "sarama@v1.47.0"
	g := generatorFor(t, scenarios.Options{Client: client})
	for range 20 {
		job, err := g.next()
		if err != nil {
			t.Fatal(err)
		}
		g.keep(job, 1)
		s := job.Scenario
		if job.Options.Client != client || s.Workload.Producers[0].Client != client {
			t.Fatalf("the flag is %q, and the producers use %q", job.Options.Client, s.Workload.Producers[0].Client)
		}
		if bytes.Contains(s.Source, []byte(client)) {
			t.Fatalf("the file would override a replay's --client:\n%s", s.Source)
		}
	}
}

func TestPlansVaryAndStayInsideTheClaim(t *testing.T) {
	settings := func(s *scenarios.Scenario) []any { return []any{s.Claim, s.Topic, s.Workload.Producers[0].Config} }
	g := generatorFor(t, scenarios.Options{})
	kinds := map[string]bool{}
	moments := map[string]bool{}
	for range 400 {
		job, err := g.next()
		if err != nil {
			t.Fatal(err)
		}
		s := job.Scenario
		g.keep(job, 1)
		if !reflect.DeepEqual(settings(s), settings(g.base)) {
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

func TestClientsTakeTurnsAndEachRunsTheScenarioAsItIs(t *testing.T) {
	g := generatorFor(t, scenarios.Options{Client: "sarama"})
	g.clients = append(g.clients, "java@3.9.1")
	for turn := range 8 {
		job, err := g.next()
		if err != nil {
			t.Fatal(err)
		}
		g.keep(job, 1)
		unchanged := reflect.DeepEqual(job.Scenario.Faults, g.base.Faults)
		if job.Options.Client != g.clients[turn%2] || turn < 2 && !unchanged {
			t.Errorf("run %d has %s:\n%s", turn+1, job.Options.Client, job.Scenario.Source)
		}
	}
}

func TestAFaultOnARareRequestComesWithOneThatBringsItAbout(t *testing.T) {
	g := generatorFor(t, scenarios.Options{})
	needs := map[string]bool{}
	for range 400 {
		job, err := g.next()
		if err != nil {
			t.Fatal(err)
		}
		g.keep(job, 1)
		faults := job.Scenario.Faults
		for _, f := range faults {
			needed := f.Traits().Needs
			needs[needed] = true
			repeats := func(other nemesis.Fault) bool { return other.Kind == needed && other.Every > 0 }
			if needed != "" && !slices.ContainsFunc(faults, repeats) {
				t.Fatalf("%s has nothing to hit:\n%s", f.Variant(), job.Scenario.Source)
			}
		}
	}
	if !needs["scale-consumers"] || !needs["crash-producer"] {
		t.Errorf("the faults needed only %v", needs)
	}
}

func TestTheLoadOfEachEntryVariesAndItsSettingsStay(t *testing.T) {
	base, err := scenarios.Parse("list", []byte("claim: {order: key}\nproducers: [{keys: 5}, {partitioner: crc32}]"),
		scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	start, err := run.NewJob(base, scenarios.Options{}, clusters.Host{Kind: "docker"}, 1)
	if err != nil {
		t.Fatal(err)
	}
	g := newGenerator(start)
	varied := map[[2]int]bool{}
	for range 100 {
		s, err := base.Edit(g.mutateLoad)
		if err != nil {
			t.Fatal(err)
		}
		for i, p := range s.Workload.Producers {
			was := base.Workload.Producers[i]
			if p.Partitioner != was.Partitioner {
				t.Fatalf("a setting has changed:\n%s", s.Source)
			}
			for what, differs := range []bool{p.Rate != was.Rate, p.Count != was.Count, p.Keys != was.Keys} {
				if differs {
					varied[[2]int{i, what}] = true
				}
			}
		}
	}
	if len(varied) != 6 {
		t.Errorf("of each entry's rate, count and keys, only these varied: %v", varied)
	}
}
