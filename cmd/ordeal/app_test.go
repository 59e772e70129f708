package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

type outcome struct {
	code           int
	stdout, stderr string
}

func invoke(ctx context.Context, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	code := execute(ctx, args, &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

// expect runs a command, which must exit with a code and print some words.
func expect(t *testing.T, code int, words string, args ...string) outcome {
	t.Helper()
	o := invoke(t.Context(), args...)
	if o.code != code || !strings.Contains(o.stdout+o.stderr, words) {
		t.Errorf("ordeal %q: exit %d, want %d with %q\n%s%s", args, o.code, code, words, o.stdout, o.stderr)
	}
	return o
}

func (o outcome) result(t *testing.T) (r checker.Result) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil {
		t.Fatalf("stdout is not one document: %v\n%s", err, o.stdout)
	}
	return r
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func contents(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func scenario(t *testing.T, text string) string {
	return write(t, filepath.Join(t.TempDir(), "own.yaml"), text)
}

func noDocker(t *testing.T) {
	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none.sock"))
}

func TestBadUsageStartsNothing(t *testing.T) {
	noDocker(t)
	t.Chdir(t.TempDir())
	for line, words := range map[string]string{
		"rnu":                       "run",
		"run":                       "accepts 1 arg",
		"run keyd":                  `did you mean "keyed"`,
		"run keyed --sed 1":         "unknown flag",
		"run keyed --cluster k8s":   "auto, docker, kubernetes or embedded",
		"run keyed --kafka 2.8":     "known to work",
		"run keyed --kafka 4.0,4.1": "one version of Kafka",
		"run keyed --fixed":         "has no fix",
		"run keyed --cluster embedded --kafka 4.0": "is not Kafka",
		"run keyed --duration 0s":                  "above zero",
		"run acks-1-failover":                      "needs real Kafka",
		"verify --suite slow":                      "quick or full",
		"verify --shard 3/2":                       "I from 1 to N",
		"verify keyed nope":                        "nope",
		"verify --repeat 0":                        "--repeat",
		"check missing":                            "no such file",
		"check .":                                  "holds no history",
		"history":                                  "needs a command",
		"image build --kafka 9":                    "known to work",
	} {
		expect(t, 2, words, strings.Fields(line)...)
		if o := invoke(t.Context(), append(strings.Fields(line), "--json")...); !json.Valid([]byte(o.stdout)) {
			t.Errorf("%s --json prints %q", line, o.stdout)
		}
	}
	expect(t, 4, "Docker", "run", "keyed", "--cluster", "docker")
	expect(t, 4, "--cluster embedded", "doctor")
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("%v was made", left)
	}
}

func TestTheCatalogueCanBeListedAndCopied(t *testing.T) {
	expect(t, 0, "Adding partitions under load", "list")
	copied := scenario(t, expect(t, 0, "# Assumption:", "show", "keyed").stdout)
	expect(t, 0, `"name": "keyed"`, "show", copied, "--json")
	expect(t, 0, "complete", "completion", "bash")
}

func TestARunAndItsFolder(t *testing.T) {
	noDocker(t)
	dir := t.TempDir()
	notes := write(t, filepath.Join(dir, "notes.txt"), "mine")
	run := expect(t, 1, "runs on the embedded cluster", "run", "add-partitions", "--seed", "7", "--out", dir, "--json")
	if r := run.result(t); r.Seed != 7 || r.Cluster.Kind != "embedded" || !r.Faults[0].Landed || r.Counts.Acked < 1000 {
		t.Errorf("%+v", r)
	}
	stored, _ := os.ReadFile(filepath.Join(dir, "result.json"))
	again := expect(t, 1, "key-reorder", "check", dir, "--json")
	if again.stdout != run.stdout || again.stdout != string(stored) {
		t.Error("check does not give the run's result again")
	}
	expect(t, 0, "PASS", "check", dir, "--order", "partition")
	expect(t, 2, "never overwrites", "run", "keyed", "--out", dir)
	expect(t, 2, "never overwrites", "check", dir, "--out", dir)
	for _, path := range []string{notes, "report.html", "plan.json", "scenario.yaml", "logs/embedded.log"} {
		if _, err := os.Stat(filepath.Join(dir, strings.TrimPrefix(path, dir))); err != nil {
			t.Error(err)
		}
	}

	lines := expect(t, 0, `"type":"send"`, "history", "export", dir).stdout
	if exported := expect(t, 1, "", "check", scenario(t, lines), "--json"); exported.stdout != run.stdout {
		t.Error("the export is judged differently")
	}
	native, _ := os.ReadFile(filepath.Join(dir, "history.ordeal"))
	for _, cut := range []string{lines[:len(lines)/2], string(native[:len(native)/2]), string(native[:len(native)-1])} {
		expect(t, 3, "cut short", "check", scenario(t, cut), "--order", "partition")
	}
}

func TestVerify(t *testing.T) {
	verify := func(code int, words string, names ...string) {
		t.Helper()
		expect(t, code, words, append([]string{"verify", "--cluster", "embedded", "--out", t.TempDir()}, names...)...)
	}
	const brief = "claim: {order: key}\nduration: 300ms\n"
	verify(0, "1 skipped", scenario(t, brief), "acks-1-failover")
	verify(3, "nothing was tested", "acks-1-failover")
	verify(1, "lost-write is not reported", scenario(t, brief+"expect: {anomalies: [lost-write]}"))
	verify(3, "did not land", scenario(t, brief+"faults: [{kind: drop-ack, request: EndTxn, for: 100ms}]"))
}

func TestAFaultOfTheNetworkNeedsARunningBroker(t *testing.T) {
	const killed = `
claim: {order: key}
duration: 2s
faults:
  - {kind: kill, target: all, at: 0s, for: 1500ms}
  - {kind: cut-clients, at: 500ms, for: 500ms, target: `
	expect(t, 3, "kept its target down throughout", embedded(t, "run", scenario(t, killed+"1}"))...)
	expect(t, 0, "PASS", embedded(t, "run", scenario(t, killed+"all}"))...)
}

func TestTheErrorOfRejectedSendsIsNamed(t *testing.T) {
	file := scenario(t, `
claim: {order: key}
duration: 500ms
faults: [{kind: inject-error, error: INVALID_RECORD, at: 0s, for: 400ms}]`)
	dir := t.TempDir()
	o := invoke(t.Context(), "run", file, "--cluster", "embedded", "--out", dir)
	page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
	stored, _ := os.ReadFile(filepath.Join(dir, "result.json"))
	for _, shown := range []string{o.stdout, string(page)} {
		if !strings.Contains(shown, "ended with: INVALID_RECORD") {
			t.Errorf("%+v", o)
		}
	}
	if !bytes.Contains(stored, []byte(`"error": "INVALID_RECORD`)) {
		t.Errorf("result.json lacks the error:\n%s", stored)
	}
}

// Each scenario is made of parts that the catalogue does not combine. All are safe.
func TestSafeCombinationsPass(t *testing.T) {
	for name, parts := range map[string]string{
		"aborted transactions": `
producers: {transactions: {records: 20, abort-percent: 30}, config: {compression.type: zstd}}
consumers: {commit: in-sink, sink: ledger}
faults: [{kind: crash-producer, every: 500ms}, {kind: drop-ack, request: EndTxn}]`,

		"manual assignment": `
producers: {distribution: zipf, partitioner: fnv1a, config: {max.in.flight.requests.per.connection: 1}}
consumers: {membership: manual, deduplicate: true, sink: status}
faults: [{kind: crash-consumer, every: 500ms}, {kind: move-leader, every: 300ms}]`,

		"static members": `
consumers: {membership: static, commit: in-sink, config: {partition.assignment.strategy: cooperative-sticky}}
faults: [{kind: crash-consumer, every: 500ms}, {kind: late-request, for: 200ms}, {kind: reset-connections}]`,

		"a keyed pool with replay": `
consumers:
  {processing: keyed-pool, deduplicate: true, on-failure: replay, config: {partition.assignment.strategy: sticky}}
faults:
  - {kind: poison, for: 100ms}
  - {kind: sink-outage, for: 100ms}
  - {kind: scale-consumers, every: 500ms}
  - {kind: inject-error, request: OffsetCommit}`,

		"kills of many brokers": `
cluster: {brokers: 5}
consumers: {deduplicate: true}
faults:
  - {kind: kill, target: minority, at: 100ms, for: 100ms}
  - {kind: kill, target: majority, at: 400ms, for: 100ms}
  - {kind: kill, target: all, at: 700ms, for: 100ms}
  - {kind: kill, target: random, at: 1s, for: 100ms}`,

		"two stages": `
producers: {on-add-partitions: drain}
consumers: [{output: mid, commit: transactional, abort-percent: 20}, {input: mid, commit: in-sink, sink: ledger}]
faults: [{kind: add-partitions, to: 5}, {kind: kill, target: transaction-coordinator, at: 1s, for: 200ms}]`,
	} {
		t.Run(name, func(t *testing.T) {
			file := scenario(t, "claim: {delivery: exactly-once}\nduration: 1500ms"+parts)
			expect(t, 0, "PASS", embedded(t, "run", file, "--seed", "1")...)
		})
	}
}
