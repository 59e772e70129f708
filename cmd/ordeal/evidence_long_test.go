//go:build long

package main

import (
	"slices"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

func TestAKeyThatAnApplicationSplitsIsSeenInItsOutput(t *testing.T) {
	besideRelay(t)
	result, _ := neverPasses(t, "two-hashes.yaml", "key-reorder")
	if !slices.ContainsFunc(result.Anomalies, func(a checker.Anomaly) bool { return a.Kind == "key-split" }) {
		t.Errorf("no key is split: %+v", result.Anomalies)
	}
}
