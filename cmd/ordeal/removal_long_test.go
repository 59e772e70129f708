//go:build long

package main

import (
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

// A leader that is cut off acknowledges records alone, and dies with them.
func TestALossIsFoundInALogThatRemovesRecords(t *testing.T) {
	daemon(t)
	const loss = `
claim: {delivery: at-least-once, order: key}
duration: 14s
producers: {rate: 1000, keys: 4000, config: {acks: 1, enable.idempotence: false}}
faults:
  - {kind: isolate, target: leader, from: brokers, at: 9s, for: 3s}
  - {kind: kill, target: leader, at: 10s, for: 4s}
topic:
  partitions: 1
  config: `
	for config, removed := range map[string]func(checker.Counts) int64{
		"{cleanup.policy: compact}": func(c checker.Counts) int64 { return c.Compacted },
		"{retention.ms: 15000}":     func(c checker.Counts) int64 { return c.Expired },
	} {
		result := expect(t, 1, "lost-write", onDocker(t, "run", scenario(t, loss+config), "--json")...).result(t)
		if removed(result.Counts) == 0 {
			t.Errorf("with %s nothing was removed: %+v", config, result.Counts)
		}
		t.Logf("%s: %+v, and %d of %s", config, result.Counts, result.Anomalies[0].Count, result.Anomalies[0].Kind)
	}
}

// Nothing is flushed so early, and the other broker is down when its turn comes.
func TestAFaultOfADiskOrClockThatMissesIsInconclusive(t *testing.T) {
	daemon(t)
	file := scenario(t, `
claim: {order: key}
duration: 3s
faults:
  - {kind: slow-disk, target: 1, at: 1s, for: 1ms}
  - {kind: kill, target: 2, at: 0s, for: 20s}
  - {kind: clock-skew, target: 2, at: 1s, for: 1s}`)
	for i, fault := range expect(t, 3, "did not land", onDocker(t, "run", file, "--json")...).result(t).Faults {
		if fault.Landed != (i == 1) {
			t.Errorf("%+v", fault)
		}
	}
}

func TestOperatorsAndAShareGroupsServiceOnRealKafka(t *testing.T) {
	daemon(t)
	for file, cause := range map[string]string{
		"testdata/removal/trim-log.yaml":       "log-trimmed",
		"testdata/removal/delete-offsets.yaml": "offsets-deleted",
		"testdata/removal/recreate-topic.yaml": "topic-recreated",
		queueService(t, "accepts-first"):       "accepted-unprocessed",
	} {
		expect(t, 1, `"code": "`+cause, onDocker(t, "run", file, "--json")...)
	}
	expect(t, 0, "crash-consumer landed", onDocker(t, "run", queueService(t, "accepts-last"))...)
}
