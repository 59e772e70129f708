package main

import (
	"math"
	"testing"
)

// measuresACut cuts all clients off for 4 s. A client needs a moment to connect again, which its user waits for too.
func measuresACut(t *testing.T, on func(*testing.T, ...string) []string, producers string) {
	t.Helper()
	file := scenario(t, `
claim: {delivery: at-least-once, order: key, max-unavailable: 2s, max-latency: 1s}
duration: 6s
faults: [{kind: cut-clients, target: all, at: 1s, for: 4s}]
producers: `+producers)
	o := expect(t, 1, "acknowledged no send for", on(t, "run", file, "--json")...)
	result := o.result(t)
	firing, stall := result.Faults[0].Firings[0], result.Faults[0].Availability.LongestWriteStall
	t.Logf("a cut of %.3f s is measured as %.3f s: %+v", firing.End-firing.Start, stall, result.Availability)
	if kinds := anomalyKinds(t, o); !kinds["unavailable"] || !kinds["too-slow"] {
		t.Errorf("it found %v", kinds)
	}
	if stall < firing.End-firing.Start-0.5 || math.Abs(stall-result.Availability.LongestWriteStall) > 1e-6 {
		t.Errorf("the fault has %+v, and the run %+v", result.Faults[0].Availability, result.Availability)
	}
}

// With the second, the buffer is full within the cut's first second.
var loadsUnderACut = []string{"{rate: 200}", "{rate: 20000, count: 1}"}

func TestACutIsMeasuredAndBreaksTheBounds(t *testing.T) {
	for _, producers := range loadsUnderACut {
		measuresACut(t, embedded, producers)
	}
}

func TestAStoredRunIsJudgedByNewBounds(t *testing.T) {
	args := embedded(t, "run", scenario(t, "claim: {order: key}\nduration: 3s\nproducers: {rate: 200}\n"+
		"faults: [{kind: cut-clients, target: all, at: 500ms, for: 2s}]"))
	expect(t, 0, "writes stopped for at most", args...)
	dir := args[len(args)-1]
	expect(t, 1, "unavailable", "check", dir, "--max-unavailable", "500ms")
	expect(t, 0, "writes stop for at most 60s", "check", dir, "--max-unavailable", "1m", "--max-latency", "1m")
}

func TestAPlaceholderInASettingIsRefused(t *testing.T) {
	expectRefusal(t, "built-in", `cluster: {config: {broker.rack: "az-{{broker}}"}}`, "nothing fills {{broker}}")
}
