//go:build unix

package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

func TestAReportThatCannotWriteCallsNoRunDamaged(t *testing.T) {
	dir := storedSuite(t, t.TempDir())
	expect(t, 0, "", "report", dir)
	before := filesIn(t, dir)
	// A limit on a file's size fails a write as a full disk does.
	const limited = `trap "" XFSZ; ulimit -f 8; exec "$@"`
	command := exec.Command("sh", "-c", limited, "sh", build(t, "cmd/ordeal"), "report", dir)
	out, _ := command.CombinedOutput()
	if text := string(out); command.ProcessState.ExitCode() != 4 || strings.Contains(text, "damaged") ||
		!strings.Contains(text, "4 runs ended as expected") || !strings.Contains(text, "file too large") {
		t.Errorf("%s: %s", command.ProcessState, out)
	}
	if !maps.Equal(before, filesIn(t, dir)) {
		t.Error("the files changed")
	}
}

func TestAViolationOutranksALaterErrorInVerify(t *testing.T) {
	dir := t.TempDir()
	// The command takes the name of the run's page, so the run ends with an error after its verdict.
	file := scenario(t, "claim: {delivery: at-most-once, order: none}\nduration: 1s\n"+
		"producers: {config: {enable.idempotence: false}}\nfaults: [{kind: drop-ack, at: 100ms},\n"+
		"  {kind: command, for: 1ms, run: [mkdir, '"+dir+"/own/report.html'], repair: ['true']}]")
	expect(t, 1, "file already exists", "verify", file, "--cluster", "embedded", "--out", dir)
	junitCounts(t, dir, `failures="1" errors="0"`)
}

func TestAReportOfARunUnderWayDoesNotOutlastIt(t *testing.T) {
	dir, program := t.TempDir(), build(t, "cmd/ordeal")
	file := scenario(t, "claim: {order: key}\nduration: 1s\nfaults: [{kind: command, at: 0s, repair: ['true'],\n"+
		"  run: [sh, -c, '\"$0\" report \"$1\"; test -f \"$1/result.json\"', '"+program+"', '"+dir+"']}]")
	o := invoke(t.Context(), "run", file, "--cluster", "embedded", "--out", dir, "--json")
	if !o.result(t).Faults[0].Landed || o.code == 4 || o.stdout != filesIn(t, dir)["result.json"] {
		t.Errorf("the folder does not hold the run's own result: exit %d, %s", o.code, o.stderr)
	}
}

func TestVerifyIsNotGreenWhereEveryFaultWasLeftOut(t *testing.T) {
	dir := t.TempDir()
	file := scenario(t, "claim: {order: key}\nduration: 500ms\n"+
		"faults: [{kind: isolate, optional: true}, {kind: power-loss, optional: true}]")
	o := expect(t, 3, "left out", "verify", file, "acks-1-failover", "--cluster", "embedded", "--out", dir)
	junitCounts(t, dir, `failures="1" errors="0" skipped="1"`)
	expect(t, 3, "left out", "report", dir)
	if strings.Contains(o.stdout, "✓") {
		t.Error(o.stdout)
	}
}

func TestAHuntThatCannotGoOnDoesNotSayNothingFound(t *testing.T) {
	dir := t.TempDir()
	file := scenario(t, "claim: {order: key}\nduration: 500ms")
	args := []string{"hunt", file, "--cluster", "embedded", "--for", "5m", "--out", dir}
	first := make(chan outcome, 1)
	go func() { first <- invoke(t.Context(), args...) }()
	totals := filepath.Join(dir, "hunt.json")
	wait.Until(t.Context(), time.Minute, func() bool { return exists(filepath.Join(dir, "current")) })
	expect(t, 2, "never overwrites", args...)
	if !wait.Until(t.Context(), 4*time.Minute, func() bool {
		text, _ := os.ReadFile(totals)
		// Once a run has passed, a folder in the file's place fails the next write.
		return !strings.Contains(string(text), `"passed": 0`) &&
			os.Remove(totals) == nil && os.Mkdir(totals, 0o777) == nil
	}) {
		t.Error("no run passed")
	}
	if o := <-first; o.code != 4 || !strings.HasPrefix(o.stdout, "! ERROR") {
		t.Errorf("%+v", o)
	}
}
