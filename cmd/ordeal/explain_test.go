package main

import (
	"path/filepath"
	"testing"
)

func TestExplainFollowsAKeyOrNamesSomeThatExist(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "run")
	file := scenario(t, "claim: {order: key}\nduration: 1s\nproducers: {rate: 20, keys: 1}")
	expect(t, 0, "PASS", "run", file, "--cluster", "embedded", "--out", dir)
	expect(t, 0, "offset 0", "explain", dir, "--key", "k1")
	expect(t, 2, "k1", "explain", dir, "--key", "nobody")
}
