package hunt

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/scenarios"
)

func TestPlansVaryAndStayInsideTheClaim(t *testing.T) {
	base, err := scenarios.Load("one-in-flight", scenarios.Options{})
	if err != nil {
		t.Fatal(err)
	}
	b := newBreeder(base, clusters.Host{Kind: clusters.Docker}, rand.New(rand.NewPCG(1, 0)))
	kinds, moments := map[string]bool{}, map[string]bool{}
	for range 400 {
		job, err := b.next()
		if err != nil {
			t.Fatal(err)
		}
		s := job.Scenario
		b.keep(s, 1)
		if !reflect.DeepEqual([]any{s.Claim, s.Topic, s.Workload.Producers.Config}, []any{base.Claim, base.Topic, base.Workload.Producers.Config}) {
			t.Fatalf("a setting has changed:\n%s", s.Source)
		}
		for i, f := range s.Faults {
			kinds[f.Kind], moments[f.When] = true, true
			for _, other := range s.Faults[:i] {
				overlap := *f.At <= *other.At+other.For && *other.At <= *f.At+f.For
				if hurtsNode(f) && hurtsNode(other) && (overlap || losesDisk(f) || losesDisk(other)) {
					t.Fatalf("two nodes are hurt at once:\n%s", s.Source)
				}
			}
		}
	}
	if len(kinds) < 20 || len(moments) < 5 || kinds["add-partitions"] || kinds["poison"] {
		t.Error(kinds, moments)
	}
}
