//go:build long

package main

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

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
	if got := entries(hunt); got != "finding-1-duplicate-write hunt.json index.html" {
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
