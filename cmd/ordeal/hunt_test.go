package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func entries(dir string) (names string) {
	list, _ := os.ReadDir(dir)
	for _, e := range list {
		names += e.Name() + " "
	}
	return strings.TrimSpace(names)
}

func TestHuntThenReplayThenShrink(t *testing.T) {
	hunt, shrunk := t.TempDir(), t.TempDir()
	// The two idle faults are delays: without idempotence, a leader's move can bring a duplicate too.
	start := scenario(t, `
claim: {delivery: at-most-once, order: none}
duration: 600ms
producers: {config: {enable.idempotence: false}}
consumers: {commit: before-processing}
faults: [{kind: delay, at: 0s, for: 100ms}, {kind: delay, at: 300ms, for: 300ms}, {kind: drop-ack, at: 100ms}]`)
	expect(t, 1, "next: ordeal shrink", "hunt", start, "--cluster", "embedded", "--for", "2m", "--first", "--out", hunt)
	if got := entries(hunt); got != "finding-1-duplicate-write hunt.json" {
		t.Fatal(got)
	}
	found := filepath.Join(hunt, "finding-1-duplicate-write")
	expect(t, 1, "came back.", "replay", found, "--out", t.TempDir())
	var outcome struct{ Faults, Reproduced int }
	document := expect(t, 0, "", "shrink", found, "--out", shrunk, "--json").stdout
	if err := json.Unmarshal([]byte(document), &outcome); err != nil || outcome.Faults != 1 || outcome.Reproduced < 8 {
		t.Error(outcome, err)
	}
	expect(t, 0, "failed as it should", embedded(t, "verify", filepath.Join(shrunk, "scenario.yaml"))...)

	ctx, interrupt := context.WithCancel(t.Context())
	early := filepath.Join(t.TempDir(), "scenario.yaml")
	go func() {
		wait.Until(ctx, time.Minute, func() bool {
			return strings.Contains(entries(filepath.Dir(early)), "scenario.yaml")
		})
		interrupt()
	}()
	o := invoke(ctx, "shrink", found, "--out", filepath.Dir(early))
	if o.code != 130 || !strings.Contains(o.stderr, "so far is in "+early) {
		t.Errorf("%+v", o)
	}
	if text := contents(t, early); !strings.Contains(text, "not measured") || !strings.Contains(text, "drop-ack") {
		t.Errorf("an interrupted shrink left %q", text)
	}

	// With idempotence, the anomaly cannot come back.
	stored := filepath.Join(found, "scenario.yaml")
	write(t, stored, strings.Replace(contents(t, stored), "enable.idempotence: false", "enable.idempotence: true", 1))
	expect(t, 0, "did not come back", "replay", found, "--out", t.TempDir())
	empty := t.TempDir()
	expect(t, 3, "no scenario was written", "shrink", found, "--out", empty)
	if entries(empty) != "" {
		t.Error(entries(empty))
	}
}

func TestAHuntThatFindsNothingKeepsNothing(t *testing.T) {
	dir := t.TempDir()
	file := scenario(t, "claim: {order: key}\nduration: 500ms")
	expect(t, 0, "NOTHING FOUND", "hunt", file, "--cluster", "embedded", "--for", "5s", "--out", dir)
	if entries(dir) != "hunt.json" {
		t.Error(entries(dir))
	}
	expect(t, 3, "NO RUN PASSED", embedded(t, "hunt", "--for", "200ms")...)
}

func TestAFaultWaitsForItsTrigger(t *testing.T) {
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
