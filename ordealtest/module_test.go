package ordealtest_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters"
	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

// otherModule is the folder of a module outside the checkout, which requires this one.
type otherModule string

func newOtherModule(t *testing.T) otherModule {
	dir := t.TempDir()
	checkout, _ := filepath.Abs("..")
	// It starts from Ordeal's own requirements, as `go mod tidy` would leave them, so that nothing is looked up.
	const ours = "github.com/ordeal-harness/ordeal"
	ownMod, modErr := os.ReadFile("../go.mod")
	goMod := strings.Replace(string(ownMod), ours, "example.com/payments", 1) +
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", ours, checkout)
	goSum, sumErr := os.ReadFile("../go.sum")
	err := errors.Join(
		modErr,
		sumErr,
		os.CopyFS(dir, os.DirFS("testdata/module")),
		os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS("testdata")),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(goMod), 0o666),
		os.WriteFile(filepath.Join(dir, "go.sum"), goSum, 0o666),
	)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", t.TempDir()) // for the run folders that failed tests keep
	t.Setenv("CGO_ENABLED", "0")
	return otherModule(dir)
}

// test runs `go test`, whose output must match each pattern, and returns that output.
func (m otherModule) test(t *testing.T, run string, patterns ...string) string {
	t.Helper()
	command := exec.Command("go", "test", "-v", "-run", run, ".")
	command.Dir = string(m)
	out, _ := command.CombinedOutput()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(out) {
			t.Fatalf("no %s in:\n%s", pattern, out)
		}
	}
	return string(out)
}

func (m otherModule) verifiesOn(t *testing.T, cluster string) {
	out := m.test(t, "Kept|Broken",
		`--- PASS: TestKept`, `passed on the `+cluster+` cluster`, `--- FAIL: TestBroken`,
		`broke +duplicate-write`, `cause +\S`, `fix +.*enable.idempotence=true`)
	_, broken, _ := strings.Cut(out, "RUN   TestBroken")
	report := regexp.MustCompile(`report +(.*)`).FindStringSubmatch(broken)
	if report == nil {
		t.Fatalf("no report is named in:\n%s", broken)
	}
	if _, err := os.Stat(report[1]); err != nil {
		t.Errorf("the report did not outlive the test: %v", err)
	}
}

func TestFromAnotherModule(t *testing.T) {
	module := newOtherModule(t)
	t.Run("on Docker", func(t *testing.T) {
		testenv.Require(t, "Docker", clusters.FindDocker(t.Context()))
		module.verifiesOn(t, "docker")
	})

	t.Setenv("DOCKER_HOST", "unix://"+filepath.Join(t.TempDir(), "none.sock"))
	t.Run("without Docker", func(t *testing.T) { module.verifiesOn(t, "embedded") })
	t.Run("a pass is not cached", func(t *testing.T) {
		for range 2 {
			module.test(t, "Kept", `ok\s+example.com/payments\s+[\d.]+s`)
		}
	})
	t.Run("no verdict is no pass", func(t *testing.T) {
		module.test(t, "Inconclusive|Missing",
			`--- FAIL: TestInconclusive`, `did not land`, `--- FAIL: TestMissing`, `no such file`)
	})
}
