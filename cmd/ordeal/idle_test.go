package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFaultFindsTheInstanceThatReads(t *testing.T) {
	// The standby has been left alone longer than the worker at one of the two firings, whichever started first.
	const text = `
duration: 1500ms
claim: {delivery: at-least-once, order: key}
application:
  command: [sh, -c, 'test $ORDEAL_INSTANCE = 1 && exec %s -fixed; exec sleep 60']
  count: 2
  env:
    KAFKA_BROKERS: "{{bootstrap}}"
    KAFKA_GROUP: "{{group}}"
    ORDERS_TOPIC: "{{input}}"
    ENRICHED_TOPIC: "{{output}}"
  record: '{"id": "order-{{id}}", "account": "{{key}}", "cents": {{amount}}}'
  id-path: $.order.id
  patience: 1s
faults: [{kind: %[2]s, at: 200ms, for: 1s}, {kind: %[2]s, when: repair, at: 200ms, for: 1s}]`
	program := build(t, "examples/enricher")
	for kind, verb := range map[string]string{"crash-consumer": "ended", "freeze-consumer": "was frozen"} {
		o := expect(t, 0, "PASS", embedded(t, "run", scenario(t, fmt.Sprintf(text, program, kind)))...)
		if said := o.stdout + o.stderr; strings.Contains(said, "landed: application 2.") ||
			!strings.Contains(said, "application 1.1 "+verb) {
			t.Errorf("%s hit the standby, and not the worker:\n%s", kind, said)
		}
	}
}

// oneKey writes only to partition 1, which broker 2 leads.
const oneKey = "duration: 600ms\nclaim: {delivery: at-least-once, order: key}\nproducers: {key-names: [a]}\n"

const oneReplica = "topic: {partitions: 1, replicas: 1, config: {flush.messages: 1}}\ncluster: {brokers: 5}\n"

func TestAFaultOnAnIdleTargetHasNotLanded(t *testing.T) {
	const spare = oneReplica + "consumers: []\n"
	for text, words := range map[string]string{
		"faults: [{kind: move-leader, partition: 0}]":           "partition 0 got no records",
		"faults: [{kind: kill, partition: 0, for: 100ms}]":      "partition 0 got no records",
		spare + "faults: [{kind: kill, target: 4, for: 100ms}]": "broker 4 held no partition with records",
	} {
		expect(t, 3, words, embedded(t, "run", scenario(t, oneKey+text))...)
	}
}

func TestARoleMeansAPartitionWithRecords(t *testing.T) {
	file := scenario(t, oneKey+"faults: [{kind: move-leader, at: 0s, every: 150ms}]")
	o := expect(t, 0, "partition 1 went", embedded(t, "run", file)...)
	if said := o.stdout + o.stderr; strings.Contains(said, "partition 0 went") ||
		strings.Contains(said, "partition 2 went") {
		t.Errorf("an empty partition was moved:\n%s", said)
	}
}

func TestAFaultOnAFollowerOrACoordinatorLands(t *testing.T) {
	for _, text := range []string{
		"faults: [{kind: kill, target: follower, at: 0s, for: 100ms}]",
		"topic: {partitions: 1}\nfaults: [{kind: kill, target: 3, at: 0s, for: 100ms}]",
		oneReplica + "faults: [{kind: cut-clients, target: group-coordinator, for: 100ms}]",
	} {
		expect(t, 0, "PASS", embedded(t, "run", scenario(t, oneKey+text))...)
	}
}
