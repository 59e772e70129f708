package nemesis

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/clusters"
)

func TestAMixDrawsOnlyTheRacksThatTheClusterCanLose(t *testing.T) {
	for _, test := range []struct {
		cluster clusters.Spec
		want    string
	}{
		{clusters.Spec{Brokers: 6, Controllers: 3, Racks: []string{"a", "b", "c"}}, "rack:a rack:b rack:c"},
		{clusters.Spec{Brokers: 3, Controllers: 1, Racks: []string{"a", "b", "c"}}, "rack:b rack:c"},
		{clusters.Spec{Brokers: 3, Controllers: 3, Racks: []string{"a", "b"}}, "rack:b"},
		{clusters.Spec{Brokers: 4, Controllers: 3, Racks: []string{"a", "b"}}, ""},
		{clusters.Spec{Brokers: 3, Controllers: 3}, ""},
	} {
		s := defaultSetup
		s.Cluster, s.Duration = test.cluster, time.Minute
		drawn := map[string]bool{}
		for seed := range int64(50) {
			faults, err := DrawMix(s, docker, seed)
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range faults {
				if _, named := f.rackName(); named {
					drawn[f.Target] = true
					if f.Traits().LosesDisk {
						t.Errorf("%s is aimed at %s", f.Kind, f.Target)
					}
				}
			}
		}
		if got := strings.Join(slices.Sorted(maps.Keys(drawn)), " "); got != test.want {
			t.Errorf("%+v: drew %q, want %q", test.cluster, got, test.want)
		}
	}
}
