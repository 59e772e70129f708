package scenarios

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/nemesis"
)

func risksOf(s *Scenario) (kinds []string) {
	topic := s.Topic.On(s.Cluster)
	topic.Config["partitions"] = fmt.Sprint(topic.Partitions)
	topic.Config["replicas"] = fmt.Sprint(topic.Replicas)
	var plan nemesis.Plan
	for _, f := range s.Faults {
		plan.Faults = append(plan.Faults, nemesis.Planned{Fault: f})
	}
	h := s.Workload.Header("t")
	h.Claim = s.Claim
	h.Racks = s.Cluster.Layout()
	h.Settings["broker"] = s.Cluster.Config
	h.Settings["topic"] = topic.Config
	h.Faults = plan.Describe()
	h.FaultKinds = plan.Kinds()
	for _, r := range checker.Risks(h) {
		kinds = append(kinds, r.Anomaly)
	}
	return kinds
}

// The catalogue's runs are the evidence for the rules: what a scenario is known to break must be a
// risk of its settings, and what is known to hold must have none.
func TestTheRulesOfRiskAgreeWithTheCatalogue(t *testing.T) {
	all, err := Catalogue()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		risks := risksOf(s)
		for _, kind := range s.Expect.Anomalies {
			if !slices.Contains(risks, kind) {
				t.Errorf("%s shows %s, and its risks are %v", s.Name, kind, risks)
			}
		}
		if safe, err := Load(s.Name, Options{Fixed: s.HasFix}); err != nil || len(risksOf(safe)) > 0 {
			t.Errorf("%s is safe, or has been fixed, and has the risks %v (%v)", s.Name, risksOf(safe), err)
		}
	}
}

func TestTheManualsScenariosCanPass(t *testing.T) {
	for pattern, fixed := range map[string]bool{
		"../docs/price/*":             false,
		"../docs/track-record/*":      true,
		"../examples/enricher/*.yaml": false,
	} {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			t.Error("nothing is at", pattern)
		}
		for _, path := range paths {
			if s, err := Load(path, Options{Fixed: fixed}); err != nil {
				t.Error(err)
			} else if risks := risksOf(s); len(risks) > 0 {
				t.Errorf("%s has the risks %v", path, risks)
			}
		}
	}
}
