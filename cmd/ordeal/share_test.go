package main

import (
	"fmt"
	"testing"

	"github.com/ordeal-harness/ordeal/checker/causes"
)

// queueService is a scenario for the service in testdata/queue.
func queueService(t *testing.T, habit string) string {
	t.Helper()
	return scenario(t, fmt.Sprintf(`
claim: {delivery: at-least-once, order: none}
duration: 5s
topic: {partitions: 1}
producers: {rate: 200}
application: {command: [%q, %s], count: 2, group-type: share, patience: 5s}
faults: [{kind: crash-consumer, at: 500ms, every: 1500ms}]`, build(t, "cmd/ordeal/testdata/queue"), habit))
}

func TestAServiceInAShareGroup(t *testing.T) {
	wantCause(t, queueService(t, "accepts-first"), causes.AcceptedUnprocessed)
	expect(t, 0, "crash-consumer landed", embedded(t, "run", queueService(t, "accepts-last"))...)
}

func TestARecordThatAShareGroupArchivesIsNamedAsThat(t *testing.T) {
	const poisoned = `
claim: {delivery: at-least-once, order: none}
duration: 2s
topic: {partitions: 1}
producers: {rate: 100}
faults: [{kind: poison, at: 500ms}]
consumers: {group-type: share, count: 2, on-failure: `
	wantCause(t, scenario(t, poisoned+"skip}"), causes.Rejected)
	wantCause(t, scenario(t, poisoned+"release}"), causes.DeliveryLimit)
}

func TestJavaInAShareGroup(t *testing.T) {
	needClient(t, "java")
	file := scenario(t, `
claim: {delivery: at-least-once, order: none}
duration: 3s
topic: {partitions: 1}
producers: {rate: 200}
consumers: {group-type: share, count: 2, work: 1ms}
faults: [{kind: crash-consumer, at: 1s}]`)
	o := expect(t, 0, "", embedded(t, "run", file, "--client", "java", "--json")...)
	if !anomalyKinds(t, o)["redelivery"] {
		t.Error("what the crashed member held did not come again")
	}
}
