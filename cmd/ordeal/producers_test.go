package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// With two keys, every send would overlap another's if the producers did not take turns.
func TestWritersOfOneKeyTakeTurns(t *testing.T) {
	file := scenario(t, `
claim: {order: key}
duration: 700ms
producers: [{keys: 2}, {count: 1, config: {linger.ms: 0}}]`)
	dir := filepath.Join(t.TempDir(), "run")
	expect(t, 0, "PASS", "run", file, "--cluster", "embedded", "--out", dir)

	type event struct {
		Type, Client, Key string
		ID                uint64
	}
	underWay := map[uint64]event{}
	lastWriter := map[string]string{}
	turns := 0
	for line := range strings.Lines(expect(t, 0, "", "history", "export", dir).stdout) {
		var e event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			t.Fatal(err)
		}
		if e.Type == "sent" {
			delete(underWay, e.ID)
		}
		if e.Type != "send" || !strings.HasPrefix(e.Client, "producer ") {
			continue
		}
		for _, other := range underWay {
			if other.Key == e.Key && other.Client != e.Client {
				t.Fatalf("%+v was sent while %+v had no answer", e, other)
			}
		}
		if lastWriter[e.Key] != "" && lastWriter[e.Key] != e.Client {
			turns++
		}
		underWay[e.ID], lastWriter[e.Key] = e, e.Client
	}
	if turns == 0 {
		t.Error("no key ever changed hands")
	}
}
