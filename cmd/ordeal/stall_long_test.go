//go:build long

package main

import (
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/history"
)

// A stall takes a minute of real time to prove. The drain's own tests prove one on a fake clock.
func TestAServiceThatRepeatsOneBatchForEverStalls(t *testing.T) {
	besideRelay(t)
	dir := t.TempDir()
	expect(t, 1, "stall", "run", "slow.yaml", "--cluster", "embedded", "--out", dir)
	if _, texts := recorded(t, dir); !strings.Contains(strings.Join(texts[history.Problem], "\n"), "nothing moved") {
		t.Error(texts[history.Problem])
	}
}
