package run

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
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
		gotPlan, wantPlan := decodePlan(t, got), decodePlan(t, want.Plan)
		forgetMixesWithNewKinds(gotPlan, wantPlan, fixture)
		if !reflect.DeepEqual(gotPlan, wantPlan) {
			t.Errorf("%s on %s with seed %d:\n got %s\nwant %s", want.Scenario, want.Cluster, want.Seed, got, want.Plan)
		}
	}
}

type decodedPlan struct {
	Partition int
	Faults    []map[string]any
}

// decodePlan keeps of left_out only that it is there, since its wording may change.
func decodePlan(t *testing.T, encoded []byte) (plan decodedPlan) {
	if err := json.Unmarshal(encoded, &plan); err != nil {
		t.Fatal(err)
	}
	for _, fault := range plan.Faults {
		fault["left_out"] = fault["left_out"] != nil
	}
	return plan
}

// forgetMixesWithNewKinds leaves out the draws of a mix that holds a kind which the first release lacked. A mix
// without `kinds` is meant to take up each new one, and then cannot draw as it did.
func forgetMixesWithNewKinds(got, want decodedPlan, fixture []byte) {
	isNew := func(fault any) bool {
		return !bytes.Contains(fixture, fmt.Appendf(nil, `"kind":%q`, fault.(map[string]any)["kind"]))
	}
	for i := range min(len(got.Faults), len(want.Faults)) {
		if mix, _ := got.Faults[i]["mix"].([]any); slices.ContainsFunc(mix, isNew) {
			got.Faults[i] = nil
			want.Faults[i] = nil
		}
	}
}
