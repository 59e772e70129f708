package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/drivers"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

func needTools(t *testing.T, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		_, err := exec.LookPath(tool)
		testenv.Require(t, tool, err)
	}
}

func embedded(t *testing.T, args ...string) []string {
	return append(args, "--cluster", "embedded", "--out", t.TempDir())
}

// Each library's driver must keep every rule of the protocol, and pass a safe scenario under faults.
func TestEachLibrary(t *testing.T) {
	safe := scenario(t, `
claim: {order: key}
duration: 2s
producers: {count: 1}
consumers: {sink: ledger}
faults: [{kind: drop-ack}, {kind: freeze-consumer, at: 0s, for: 100ms}]`)
	for _, name := range drivers.Names() {
		if name == drivers.BuiltIn {
			continue
		}
		t.Run(name, func(t *testing.T) {
			needClient(t, name)
			client := name + "@" + drivers.Client(name).Manifest().Version
			expect(t, 0, " 0 failed", "driver", "test", client)
			expect(t, 0, `"client": "`+client, embedded(t, "run", safe, "--client", client, "--json")...)
		})
	}
}

func TestAnAbortedTailIsDrainedByASentinelRecord(t *testing.T) {
	file := scenario(t, `
claim: {order: key}
duration: 1s
producers: {transactions: {abort-percent: 50}}
consumers: {sink: status}`)
	expect(t, 0, "PASS", embedded(t, "run", file, "--client", "sarama")...)
	const bug = "../../docs/track-record/kafka-go-1332.yaml"
	expect(t, 1, "aborted-read", embedded(t, "run", bug, "--duration", "1s")...)
}

func TestBadClients(t *testing.T) {
	for client, words := range map[string]string{
		"saramma":          `did you mean "sarama"`,
		"java@latest":      "all three numbers",
		"java@../../x":     "not a version",
		"":                 "not a client",
		"exec:./none":      "does not exist",
		"exec:./driver.go": "not executable",
	} {
		expect(t, 2, words, embedded(t, "run", "keyed", "--client", client)...)
		expect(t, 2, words, "driver", "test", client)
	}
	expect(t, 2, "has no driver", "driver", "test", "built-in")
	expect(t, 2, "only the built-in client", embedded(t, "run", "outage-retry-topic", "--client", "java")...)
	for producers, words := range map[string]string{
		"{defaults: library}":     "choose a library",
		"{client: 'exec:./none'}": "does not exist",
	} {
		file := scenario(t, "claim: {order: key}\nproducers: "+producers)
		expect(t, 2, words, embedded(t, "run", file)...)
	}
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
		writeScript(t, filepath.Join(bin, "python3"), "[ $1 = -m ] && exit\necho my last words >&2\n"+script)
		o := expect(t, 4, words, embedded(t, "run", "keyed", "--client", "librdkafka")...)
		if !strings.Contains(o.stdout+o.stderr, "my last words") {
			t.Errorf("the driver's stderr is not quoted: %+v", o)
		}
	}
}

func TestAudit(t *testing.T) {
	t.Parallel()
	audit := func(producer string, more ...string) []string {
		const dir = "../../examples/audit/"
		args := []string{"audit", "--imitate", "--producer", dir + producer, "--consumer", dir + "consumer.properties"}
		args = append(args, "--topic", dir+"topic.properties")
		return embedded(t, append(args, more...)...)
	}
	expect(t, 1, "with the change, the same faults pass", audit("retries.properties")...)
	expect(t, 0, `"delivery": "at-least-once",
      "order": "key",
      "against"`, audit("producer.properties", "--json")...)
	// The embedded cluster cannot lose a write, and must not be taken to show that none is lost.
	args := audit("acks-1.properties", "--order", "none")
	expect(t, 3, "only real Kafka has the replication", args...)
	expect(t, 3, "leave lost-write open", "replay", args[len(args)-1], "--out", t.TempDir())
	expect(t, 2, "no such file", audit("none.properties")...)
}
