package testenv

import (
	"os"
	"testing"
)

// Require skips the test if err says that something is missing. With ORDEAL_SKIP_NOTHING set, as in
// CI, the test fails instead.
func Require(t *testing.T, what string, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("ORDEAL_SKIP_NOTHING") != "":
		t.Fatalf("%s needs %s: %v", t.Name(), what, err)
	default:
		t.Skipf("skipped %s, which needs %s", t.Name(), what)
	}
}
