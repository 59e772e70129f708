package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/causes"
)

func TestInitWritesAScenarioOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, 0, "ordeal run ordeal.yaml", "init")
	expect(t, 2, "give command or image", "run", "ordeal.yaml")
	write(t, "ordeal.yaml", "mine")
	expect(t, 2, "is left as it is", "init")
	if contents(t, "ordeal.yaml") != "mine" {
		t.Error("the file was overwritten")
	}
	expect(t, 2, "no such file", "init", "missing/ordeal.yaml")
}

func TestAServiceThatDoesNotWaitIsCaughtWithItsCause(t *testing.T) {
	file := scenario(t, fmt.Sprintf(`
claim: {delivery: at-least-once, order: key}
duration: 1s
producers: {rate: 100}
application: {command: [%q, does-not-wait], count: 1, patience: 1s}
faults: [{kind: crash-consumer, aim: after-commit, at: 300ms}]`, build(t, "cmd/ordeal/testdata/habits")))
	wantCause(t, file, causes.SendNotAwaited)
}

// wantCause runs a scenario, which must be a violation with some of these causes and no other, or a pass
// if there are none.
func wantCause(t *testing.T, file string, want ...causes.Code) {
	t.Helper()
	o := invoke(t.Context(), embedded(t, "run", file, "--json")...)
	result := o.result(t)
	found := map[causes.Code]string{}
	for _, a := range result.Anomalies {
		for _, e := range a.Examples {
			if e.Cause != nil {
				found[e.Cause.Code] = e.Cause.Summary
			}
		}
	}
	wrong := slices.DeleteFunc(slices.Collect(maps.Keys(found)), func(c causes.Code) bool {
		return slices.Contains(want, c)
	})
	passes := result.Verdict == checker.Pass
	if passes != (len(want) == 0) || !passes && len(found) == 0 || len(wrong) > 0 {
		t.Errorf("%s %q with the causes %v, want %v\n%s", result.Verdict, result.Reasons, found, want, o.stderr)
	}
	t.Log(strings.Join(slices.Collect(maps.Values(found)), "\n"))
}
