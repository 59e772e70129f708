package main

import (
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/causes"
)

func hasIncident(r checker.Result, kind string) bool {
	return slices.ContainsFunc(r.Incidents, func(i checker.Incident) bool { return i.Kind == kind })
}

func TestWhatAnOperatorDeletesIsNamedAsTheCause(t *testing.T) {
	for fault, cause := range map[string]causes.Code{
		"trim-log": causes.LogTrimmed, "delete-offsets": causes.OffsetsDeleted, "recreate-topic": causes.TopicRecreated,
	} {
		t.Run(fault, func(t *testing.T) { wantCause(t, "testdata/removal/"+fault+".yaml", cause) })
	}
}

// The embedded cluster moves the start of a log that it has compacted.
func TestCompactionIsNoTrimming(t *testing.T) {
	file := scenario(t, "claim: {order: key}\nduration: 2s\ntopic: {config: {cleanup.policy: compact}}")
	result := expect(t, 0, "", embedded(t, "run", file, "--json")...).result(t)
	if result.Counts.Compacted == 0 || result.Counts.Expired != 0 || hasIncident(result, "log-trimmed") {
		t.Errorf("%+v with the incidents %+v", result.Counts, result.Incidents)
	}
}

func TestWhatAClusterOrClientCannotProvideIsRefusedBeforeTheStart(t *testing.T) {
	for _, fault := range []string{"slow-disk", "disk-error", "disk-full", "clock-skew"} {
		expectRefusal(t, "built-in", "faults: [{kind: "+fault+", at: 0s}]", fault+" needs real Kafka in Docker")
	}
	expectRefusal(t, "built-in", "topic: {config: {cleanup.policy: compact}}\nproducers: {transactions: {}}",
		"transactions on a compacted topic need real Kafka")
	for _, section := range []string{
		"consumers: {group-type: share, config: {share.delivery.count.limit: 2}}",
		"application: {command: [true], group-type: share, group-config: {share.delivery.count.limit: 2}}",
		"consumers: {group-type: share}\ntopic: {config: {cleanup.policy: compact}}",
		"consumers: {group-type: share}\nfaults: [{kind: trim-log, at: 0s}]",
	} {
		expectRefusal(t, "built-in", section, "needs real Kafka")
	}
	expectRefusal(t, "sarama", "consumers: {group-type: share}", "does not support share-group")
	expectRefusal(t, "built-in", "producers: {delete-percent: 10, record-key: none}", "delete-percent")
}

func TestShareGroupsAreRefusedOnAnOlderKafka(t *testing.T) {
	daemon(t)
	file := scenario(t, "claim: {order: none}\nconsumers: {group-type: share}")
	expect(t, 2, "share groups need Kafka 4.2 or later", onDocker(t, "run", file, "--kafka", "3.9.1")...)
}

// Its successor never got the record that it holds, so that is no repeat.
func TestAMemberThatWakesOnACompactedTopicIsNoPass(t *testing.T) {
	neverPasses(t, scenario(t, "claim: {order: key}\nduration: 2s\ntopic: {config: {cleanup.policy: compact}}\n"+
		"faults: [{kind: freeze-consumer, at: 500ms, for: 500ms}]"), "key-reorder")
}
