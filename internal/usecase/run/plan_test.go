package run

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// The fixture holds the plans that the first release made, for each scenario of its catalogue. A
// plan is null where that cluster could not run the scenario.
func TestASeedGivesThePlanThatItAlwaysGave(t *testing.T) {
	fixture, err := os.ReadFile("testdata/v1/plans.jsonl")
	if err != nil || len(fixture) == 0 {
		t.Fatalf("no plans to compare with: %v", err)
	}
	for line := range bytes.Lines(fixture) {
		var want struct {
			Scenario, Cluster string
			Seed              int64
			Plan              json.RawMessage
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		scenario, err := scenarios.Load(want.Scenario, scenarios.Options{})
		if err != nil {
			t.Fatal(err)
		}
		got := []byte("null")
		if job, err := NewJob(scenario, scenarios.Options{}, clusters.Host{Kind: want.Cluster}, want.Seed); err == nil {
			got, _ = json.Marshal(job.plan)
		}
		if !reflect.DeepEqual(withoutWording(t, got), withoutWording(t, want.Plan)) {
			t.Errorf("%s on %s with seed %d:\n got %s\nwant %s", want.Scenario, want.Cluster, want.Seed, got, want.Plan)
		}
	}
}

// withoutWording decodes a plan, and keeps of left_out only that it is there.
func withoutWording(t *testing.T, encoded []byte) any {
	var plan *struct {
		Partition int
		Faults    []map[string]any
	}
	if err := json.Unmarshal(encoded, &plan); err != nil {
		t.Fatal(err)
	}
	if plan != nil {
		for _, fault := range plan.Faults {
			fault["left_out"] = fault["left_out"] != nil
		}
	}
	return plan
}
