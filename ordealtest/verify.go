package ordealtest

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal"
)

// maxCleanupTime is how long before the deadline of `go test` a run is interrupted, at most. At the
// deadline the process panics, and would leave its containers behind.
const maxCleanupTime = 30 * time.Second

// Verify runs a scenario, given by its name in the catalogue or by the path of its file, and stops
// the test unless the claim held. The failure shows the anomalies, their cause, and the report's path.
//
// An inconclusive run fails too, and the scenario's `expect` is not consulted. To assert that a
// set-up breaks, call [ordeal.Run].
func Verify(t testing.TB, scenario string) *ordeal.Result {
	t.Helper()
	return VerifyWith(t, scenario, ordeal.Options{})
}

// VerifyWith is [Verify] with options. Without Options.Out, the run folder is a temporary one, which
// is kept only if the test fails.
func VerifyWith(t testing.TB, scenario string, options ordeal.Options) *ordeal.Result {
	t.Helper()
	if options.Out == "" {
		options.Out = folderKeptOnFailure(t)
	}
	if options.Log == nil {
		options.Log = func(line string) { t.Log(line) }
	}
	dependOnModule()
	ctx, cancel := contextBeforeDeadline(t)
	defer cancel()

	result, err := ordeal.Run(ctx, scenario, options)
	switch {
	case err != nil && result == nil:
		t.Fatalf("ordeal: %v", err)
	case err != nil:
		t.Fatalf("ordeal: %v\n%v", err, result)
	case !result.Passed():
		t.Fatalf("ordeal:\n%v", result)
	}
	t.Logf("ordeal:\n%v", result)
	return result
}

func folderKeptOnFailure(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "ordeal-run-")
	if err != nil {
		t.Fatalf("ordeal: make a run folder: %v", err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			_ = os.Remove(dir) // which removes it only if no run began
		} else {
			_ = os.RemoveAll(dir)
		}
	})
	return dir
}

func contextBeforeDeadline(t testing.TB) (context.Context, context.CancelFunc) {
	if test, hasDeadline := t.(interface{ Deadline() (time.Time, bool) }); hasDeadline {
		if deadline, set := test.Deadline(); set {
			return context.WithDeadline(t.Context(), deadline.Add(-min(maxCleanupTime, time.Until(deadline)/4)))
		}
	}
	return context.WithCancel(t.Context())
}

// dependOnModule lists each folder of the module under test. `go test` notes what a test has listed,
// and reuses its result only while that is the same. Without this, a scenario whose application is
// `go run ./service` would keep its cached pass after the service has changed.
func dependOnModule() {
	root, _ := os.Getwd()
	for !isModuleRoot(root) {
		if filepath.Dir(root) == root {
			return
		}
		root = filepath.Dir(root)
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if path != root && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return nil
	})
}

func isModuleRoot(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}
