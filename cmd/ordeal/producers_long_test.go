//go:build long

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/drivers"
)

func TestADrainKeepsKeyOrderWithEveryDriver(t *testing.T) {
	// Long-lived metadata would let a producer move its keys only after the drain, when the consumers lag again.
	const text = `
claim: {order: key}
duration: 5s
topic: {partitions: 3}
producers: {count: 1, rate: 2000, on-add-partitions: MODE}
consumers: {client: built-in, work: 3ms}
faults: [{kind: add-partitions, at: 1s, to: 6}]`
	for _, name := range drivers.Names() {
		t.Run(name, func(t *testing.T) {
			needClient(t, name)
			drained := strings.Replace(text, "MODE", "drain, config: {metadata.max.age.ms: 600000}", 1)
			expect(t, 0, "PASS", embedded(t, "run", scenario(t, drained), "--client", name)...)
			undrained := strings.Replace(text, "MODE", "continue", 1)
			expect(t, 1, "key-reorder", embedded(t, "run", scenario(t, undrained), "--client", name)...)
		})
	}
}

// By default librdkafka retries without idempotence. No drain mends that, so it is the one risk that stays.
func TestADrainWithLibrdkafkasDefaults(t *testing.T) {
	needClient(t, "librdkafka")
	const text = `
claim: {delivery: at-least-once, order: key}
duration: 5s
topic: {partitions: 6}
producers: {client: librdkafka, defaults: library, on-add-partitions: drain}
faults: [{kind: add-partitions, to: 12}]`
	r := expect(t, 3, "", embedded(t, "run", scenario(t, text), "--json")...).result(t)
	if len(r.Reasons) != 1 || len(r.Risks) == 0 {
		t.Errorf("the reasons are %q", r.Reasons)
	}
	for _, risk := range r.Risks {
		if risk.Fault != "inject-error" || strings.Contains(strings.Join(risk.Settings, " "), "on-add-partitions") {
			t.Errorf("the drain leaves %+v open", risk)
		}
	}
	idempotent := strings.Replace(text, "defaults: library", "partitioner: crc32", 1)
	expect(t, 0, "PASS", embedded(t, "run", scenario(t, idempotent))...)
}

func TestSeveralEntriesKeepKeyOrderThroughFaults(t *testing.T) {
	file := scenario(t, `
claim: {order: key}
duration: 5s
producers: [{keys: 8, on-add-partitions: drain}, {transactions: {}}, {handover: {}}]
consumers: {work: 1ms, config: {isolation.level: read_committed}}
faults:
  - {kind: crash-producer, every: 1s}
  - {kind: drop-ack, at: 1s}
  - {kind: add-partitions, at: 2s, to: 12}`)
	expect(t, 0, "PASS", embedded(t, "run", file)...)
}

func TestAnAuditOfJavaBesideLibrdkafkaFindsAndMendsTheirHashes(t *testing.T) {
	needClient(t, "java")
	needClient(t, "librdkafka")
	dir := t.TempDir()
	file := func(name, text string) string { return write(t, filepath.Join(dir, name), text) }
	expect(t, 1, "key-reorder", embedded(t, "audit", "--min-insync-replicas=2",
		"--producer", file("orders service.properties", "buffer.memory=33554432\n"),
		"--producer", "librdkafka="+file("billing.conf", "enable.idempotence=true\n"),
		"--consumer", file("shipping.properties", "enable.auto.commit=false\n"),
	)...).shows(t, []string{"billing.conf: partitioner=murmur2_random", "with the change, the same faults pass"})
}
