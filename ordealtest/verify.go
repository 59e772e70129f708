package ordealtest

import (
	"context"
	"flag"
	"os"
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
	disableTestCache()
	ctx, cancel := contextBeforeDeadline(t)
	defer cancel()

	result, err := ordeal.Run(ctx, scenario, options)
	switch {
	case err != nil && ctx.Err() != nil && (result == nil || result.Verdict != ordeal.Violation):
		t.Fatalf("ordeal: the run was stopped because the -timeout of go test was about to expire; raise that")
	case err != nil && result == nil:
		t.Fatalf("ordeal: %v", err)
	case err != nil:
		t.Fatalf("ordeal: %v\n%v", err, result)
	case !result.Passed():
		t.Fatalf("ordeal:\n%v", result)
	}
	t.Logf("ordeal: %s passed on the %s cluster, with seed %d", scenario, result.Cluster.Kind, options.Seed)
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

// disableTestCache keeps `go test` from reusing this run's pass, which it would do after the program
// under test, its image or the cluster had changed. It caches no result whose log of inputs is missing.
func disableTestCache() {
	if inputs := flag.Lookup("test.testlogfile"); inputs != nil {
		_ = os.Remove(inputs.Value.String()) // an earlier test may have, and with -count=1 there is none
	}
}
