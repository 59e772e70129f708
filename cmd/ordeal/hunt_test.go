package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func entries(dir string) (names string) {
	list, _ := os.ReadDir(dir)
	for _, e := range list {
		names += e.Name() + " "
	}
	return strings.TrimSpace(names)
}

func TestAHuntThatFindsNothingKeepsNothing(t *testing.T) {
	dir := t.TempDir()
	file := scenario(t, "claim: {order: key}\nduration: 500ms")
	expect(t, 0, "NOTHING FOUND", "hunt", file, "--cluster", "embedded", "--for", "5s", "--out", dir)
	if entries(dir) != "hunt.json index.html" {
		t.Error(entries(dir))
	}
	expect(t, 0, "index.html", "report", dir)
	expect(t, 3, "NO RUN PASSED", embedded(t, "hunt", "--for", "200ms")...)
}

func TestAFaultWaitsForItsTrigger(t *testing.T) {
	t.Parallel()
	triggered := scenario(t, `
claim: {order: key}
duration: 2s
faults:
  - {kind: move-leader, at: 500ms}
  - {kind: drop-ack, at: 0s, when: election}
  - {kind: scale-consumers, at: 1s}
  - {kind: reset-connections, at: 800ms, when: rebalance}
  - {kind: inject-error, request: OffsetCommit, at: 0s, when: commit}`)
	expect(t, 0, "PASS", embedded(t, "run", triggered)...)
	never := scenario(t, "claim: {order: key}\nduration: 500ms\nfaults: [{kind: drop-ack, when: election}]")
	expect(t, 3, "never fired", embedded(t, "run", never)...)
}

func TestAStoredRunsCommandsNeedConsent(t *testing.T) {
	dir, mark := t.TempDir(), filepath.Join(t.TempDir(), "a b; c")
	const brief = "claim: {order: key}\nduration: 300ms\n"
	file := scenario(t, brief+"faults: [{kind: command, for: 1ms, run: [touch, '"+mark+"'], repair: ['true']}]")
	expect(t, 0, "PASS", "run", file, "--cluster", "embedded", "--out", dir)
	if err := os.Remove(mark); err != nil {
		t.Fatal(err)
	}
	expect(t, 2, "a b; c", embedded(t, "run", filepath.Join(dir, "scenario.yaml"))...)
	link := filepath.Join(t.TempDir(), "mine.yaml")
	if err := os.Symlink(filepath.Join(dir, "scenario.yaml"), link); err != nil {
		t.Fatal(err)
	}
	expect(t, 2, "a b; c", embedded(t, "run", link)...)
	write(t, filepath.Join(dir, "scenario.yaml"), brief) // the plan alone has the command now
	expect(t, 2, "a b; c", "replay", dir, "--out", t.TempDir())
	if _, err := os.Stat(mark); err == nil {
		t.Error("the command ran")
	}
	expect(t, 0, "no violation to come back", "replay", dir, "--out", t.TempDir(), "--yes")
	expect(t, 2, "nothing to shrink", "shrink", dir)
	expect(t, 2, "not a run folder", "replay", t.TempDir())
	failing := scenario(t, brief+"faults: [{kind: command, run: ['false'], repair: ['true']}]")
	expect(t, 3, "did not land", embedded(t, "run", failing)...)
}

func TestRunsOfTheFirstFormatReplay(t *testing.T) {
	plans, _ := filepath.Glob("../../internal/usecase/archive/testdata/v1/*/plan.json")
	replayed := 0
	for _, plan := range plans {
		o := invoke(t.Context(), embedded(t, "replay", filepath.Dir(plan), "--json")...)
		if o.code <= 1 && o.result(t).Counts.Acked > 0 {
			replayed++
		} else if !strings.Contains(o.stderr, "needs real Kafka") {
			t.Errorf("%+v", o)
		}
	}
	if replayed == 0 {
		t.Error("none of", plans, "ran")
	}
}

func TestAReplayDoesNotIgnoreItsClient(t *testing.T) {
	dir := filepath.Join(storedSuite(t, t.TempDir()), "one")
	write(t, filepath.Join(dir, "scenario.yaml"),
		"claim: {order: key}\nproducers: {client: sarama@v1.47.0}\nconsumers: {client: sarama@v1.47.0}")
	expect(t, 2, "--client would have no effect", embedded(t, "replay", dir, "--client", "sarama@v1.48.0")...)
}
