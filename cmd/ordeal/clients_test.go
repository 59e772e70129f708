package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/util/need"
)

func needTools(t *testing.T, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		_, err := exec.LookPath(tool)
		need.That(t, tool, err)
	}
}

func embedded(t *testing.T, args ...string) []string {
	return append(args, "--cluster", "embedded", "--out", t.TempDir())
}

// Each library must pass a safe set-up, and show the loss of an unsafe one.
func TestEachLibrary(t *testing.T) {
	const safe = "claim: {order: key}\nduration: 2s\nproducers: {count: 1}\nconsumers: {sink: ledger}\nfaults: [{kind: drop-ack}, {kind: freeze-consumer, at: 0s, for: 100ms}]"
	const unsafe = "claim: {order: key}\nduration: 1s\nproducers: {count: 1}\nconsumers: {count: 1, commit: before-processing}\nfaults: [{kind: crash-consumer}]"
	for client, tools := range map[string][]string{"java": {"mvn", "javac"}, "librdkafka": {"python3"}, "sarama": nil, "kafka-go": nil, "franz-go@1.22.4": nil} {
		t.Run(client, func(t *testing.T) {
			needTools(t, tools...)
			ordeal(t, 0, `"client": "`+client[:4], embedded(t, "run", scenario(t, safe), "--client", client, "--json")...)
			ordeal(t, 1, "lost-delivery", embedded(t, "run", scenario(t, unsafe), "--client", client)...)
		})
	}
}

func TestAnAbortedTailIsDrainedByANudge(t *testing.T) {
	ordeal(t, 0, "PASS", embedded(t, "run", scenario(t, "claim: {order: key}\nduration: 1s\nproducers: {transactions: {abort-percent: 50}}\nconsumers: {sink: status}"), "--client", "sarama")...)
	ordeal(t, 1, "aborted-read", embedded(t, "run", "../../docs/track-record/kafka-go-1332.yaml", "--duration", "1s")...)
}

func TestBadClients(t *testing.T) {
	for client, words := range map[string]string{"saramma": `did you mean "sarama"`, "java@latest": "all three numbers", "java@../../x": "not a version", "": "not a client"} {
		ordeal(t, 2, words, embedded(t, "run", "keyed", "--client", client)...)
	}
	ordeal(t, 2, "only the built-in client", embedded(t, "run", "offsets-in-sink", "--client", "java")...)
	ordeal(t, 2, "choose a library", embedded(t, "run", scenario(t, "claim: {order: key}\nproducers: {defaults: library}"))...)
}

// A python3 of the test's own stands for a driver that is broken.
func TestABrokenDriverIsNoVerdict(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	for script, words := range map[string]string{
		"exit 3":                          "ended (exit status 3)",
		"echo ready 1; sleep 0.3; exit 3": "ended (exit status 3)",
		"echo ready 1; echo hello; cat":   `said "hello"`,
	} {
		if err := os.WriteFile(filepath.Join(bin, "python3"), []byte("#!/bin/sh\n[ $1 = -m ] && exit\necho my last words >&2\n"+script), 0o777); err != nil {
			t.Fatal(err)
		}
		ordeal(t, 4, words, embedded(t, "run", "keyed", "--client", "librdkafka")...)
		ordeal(t, 4, "my last words", embedded(t, "run", "keyed", "--client", "librdkafka")...)
	}
}

func TestAudit(t *testing.T) {
	audit := func(producer string, more ...string) []string {
		return embedded(t, append([]string{"audit", "--imitate", "--producer", "../../examples/audit/" + producer, "--consumer", "../../examples/audit/consumer.properties"}, more...)...)
	}
	ordeal(t, 1, "with the change, the same faults pass", audit("retries.properties")...)
	ordeal(t, 0, `"delivery": "at-least-once",
      "order": "key",
      "against"`, audit("producer.properties", "--json")...)
	// The embedded cluster cannot lose a write, and must not be taken to show that none is lost.
	args := audit("acks-1.properties", "--order", "none")
	ordeal(t, 3, "only real Kafka has the replication", args...)
	ordeal(t, 3, "leave lost-write open", "replay", args[len(args)-1], "--out", t.TempDir())
	ordeal(t, 2, "no such file", audit("none.properties")...)
}
