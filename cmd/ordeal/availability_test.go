package main

import (
	"math"
	"testing"
)

// measuresACut cuts all clients off for 4 s. A client needs a moment to connect again, which its user waits for too.
func measuresACut(t *testing.T, on func(*testing.T, ...string) []string, producers string) (dir string) {
	t.Helper()
	file := scenario(t, `
claim: {delivery: at-least-once, order: key, max-unavailable: 2s, max-latency: 1s}
duration: 6s
faults: [{kind: cut-clients, target: all, at: 1s, for: 4s}]
producers: `+producers)
	args := on(t, "run", file, "--json")
	o := expect(t, 1, "acknowledged no send for", args...)
	result := o.result(t)
	firing, stall := result.Faults[0].Firings[0], result.Faults[0].Availability.LongestWriteStall
	t.Logf("a cut of %.3f s is measured as %.3f s: %+v", firing.End-firing.Start, stall, result.Availability)
	if kinds := anomalyKinds(t, o); !kinds["unavailable"] || !kinds["too-slow"] {
		t.Errorf("it found %v", kinds)
	}
	if stall < firing.End-firing.Start-0.5 || math.Abs(stall-result.Availability.LongestWriteStall) > 1e-6 {
		t.Errorf("the fault has %+v, and the run %+v", result.Faults[0].Availability, result.Availability)
	}
	return args[len(args)-1]
}

func TestACutIsMeasuredAndBreaksTheBounds(t *testing.T) { measuresACut(t, embedded, "{rate: 200}") }

func TestAStoredRunIsJudgedByNewBounds(t *testing.T) {
	args := embedded(t, "run", scenario(t, "claim: {order: key}\nduration: 3s\nproducers: {rate: 200}\n"+
		"faults: [{kind: cut-clients, target: all, at: 500ms, for: 2s}]"))
	expect(t, 0, "writes stopped for at most", args...)
	dir := args[len(args)-1]
	expect(t, 1, "unavailable", "check", dir, "--max-unavailable", "500ms")
	expect(t, 2, "must be above 0", "check", dir, "--max-unavailable", "0")
	expect(t, 0, "writes stop for at most 60s", "check", dir, "--max-unavailable", "1m", "--max-latency", "1m")
}

func TestAPlaceholderInASettingIsRefused(t *testing.T) {
	expectRefusal(t, "built-in", `cluster: {config: {broker.rack: "az-{{broker}}"}}`, "cluster.racks")
}

func TestRacksAndRestartsThatCannotBeAreRefusedBeforeTheStart(t *testing.T) {
	const racks = "cluster: {racks: [a, b, c]}\n"
	for section, words := range map[string]string{
		racks:                                             "cluster.racks needs real Kafka",
		"cluster: {racks: [a, b, c, d]}":                  "4 racks need as many brokers",
		"cluster: {racks: [a, A]}":                        "listed twice",
		`cluster: {racks: ["az-{{broker}}"]}`:             "not the name of a rack",
		"cluster: {racks: [a], config: {broker.rack: a}}": "leave this out",

		racks + `faults: [{kind: kill, target: "rack:d"}]`: "cluster.racks has a, b, c",
		`faults: [{kind: kill, target: "rack:a"}]`:         "list the racks under cluster.racks",
		racks + "consumers: {config: {client.rack: A}}":    "cluster.racks has a, b, c",
		"consumers: {config: {client.rack: a}}":            "the cluster has no racks",

		"faults: [{kind: rolling-restart, config: {node.id: 9}}]":              "cannot change it",
		"faults: [{kind: rolling-restart, config: {num.replica.fetcher: 4}}]":  "num.replica.fetchers",
		`faults: [{kind: rolling-restart, config: {num.io.threads: "{{n}}"}}]`: "nothing fills",
	} {
		expectRefusal(t, "built-in", section, words)
	}
}
