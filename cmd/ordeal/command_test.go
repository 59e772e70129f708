//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// lockFree says whether no process holds a file's lock. A process that has ended holds none.
func lockFree(path string) bool { return exec.Command("flock", "-n", path, "true").Run() == nil }

// signalled runs Ordeal in dir, sends it a signal once due says so, and waits for it to end.
func signalled(t *testing.T, program, dir, file string, signal os.Signal, due func() bool) {
	t.Helper()
	var printed bytes.Buffer
	command := exec.Command(program, embedded(t, "run", file)...)
	command.Dir, command.Stdout, command.Stderr = dir, &printed, &printed
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	came := wait.Until(t.Context(), time.Minute, due)
	_ = command.Process.Signal(signal)
	_ = command.Wait()
	if !came {
		t.Fatalf("the moment did not come:\n%s", &printed)
	}
}

// workingIn counts the processes whose working directory is dir and whose name is this.
func workingIn(dir, name string) (count int) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if cwd, _ := os.Readlink(process + "/cwd"); cwd == dir {
			if comm, _ := os.ReadFile(process + "/comm"); strings.TrimSpace(string(comm)) == name {
				count++
			}
		}
	}
	return count
}

func TestACommandDoesNotOutliveAnInterruptedRun(t *testing.T) {
	file, _ := filepath.Abs("testdata/commands/outlives-the-repair.yaml")
	program := build(t, "cmd/ordeal")
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGQUIT} {
		dir, _ := filepath.EvalSymlinks(t.TempDir())
		signalled(t, program, dir, file, signal, func() bool { return workingIn(dir, "sleep") > 0 })
		left := workingIn(dir, "sh") + workingIn(dir, "sleep")
		if left > 0 || exists(filepath.Join(dir, "broker-is-down")) {
			t.Errorf("%v: the broker is down, or %d processes are left to take it down", signal, left)
		}
	}
}

// escaper starts a process that leaves its group and session, ignores SIGTERM, and holds a lock while it lives.
const escaper = `[sh, -c, 'setsid flock lock sh -c "trap \"\" TERM; touch on; sleep 90" >/dev/null 2>&1 &
    until [ -e on ]; do sleep 0.05; done']`

func TestAllThatACommandStartedEndsBeforeItsRepair(t *testing.T) {
	needTools(t, "setsid", "flock")
	t.Chdir(t.TempDir())
	const text = "claim: {order: key}\nduration: 1s\nfaults:\n- {kind: command, for: 300ms, run: %s%s}"
	for _, repair := range []string{", repair: [flock, -n, lock, rm, 'on']", ""} {
		expect(t, 0, "command landed", embedded(t, "run", scenario(t, fmt.Sprintf(text, escaper, repair)))...)
		if !lockFree("lock") || exists("on") != (repair == "") {
			t.Errorf("with %q, the fault is still on", repair)
		}
	}
}

func TestWhatARepairStartsIsLeftRunning(t *testing.T) {
	needTools(t, "flock")
	t.Chdir(t.TempDir())
	// The broker runs until the test's folder is removed.
	write(t, "start", `flock lock timeout 60 sh -c 'touch up; while [ -e up ]; do sleep 0.1; done' >/dev/null 2>&1 &
		until [ -e up ]; do sleep 0.05; done`)
	expect(t, 0, "PASS", embedded(t, "run", scenario(t, "claim: {order: key}\nduration: 1s\n"+
		"faults: [{kind: command, for: 300ms, run: ['true'], repair: [sh, start]}]"))...)
	if lockFree("lock") {
		t.Error("the broker that the repair started was ended")
	}
}

func TestAKillEndsACommandAndItsRepairStaysOwed(t *testing.T) {
	needTools(t, "setsid", "flock")
	program, dir, cache := build(t, "cmd/ordeal"), t.TempDir(), t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	noDocker(t)
	file := scenario(t, "claim: {order: key}\nduration: 1s\nfaults:\n"+
		"- {kind: command, target: '2', for: 5m, run: "+escaper+
		", repair: [mend, 'broker {{broker}}', --password, "+password+"]}")
	signalled(t, program, dir, file, syscall.SIGKILL, func() bool { return exists(filepath.Join(dir, "on")) })
	if !wait.Until(t.Context(), 30*time.Second, func() bool { return lockFree(filepath.Join(dir, "lock")) }) {
		t.Error("what the command started lives on")
	}
	if stored, err := exec.Command("grep", "-rh", "mend", cache).Output(); bytes.Contains(stored, []byte(password)) ||
		err != nil {
		t.Errorf("the cache must hold the repair without its password, and has %q: %v", stored, err)
	}

	const owed = "&& mend 'broker 2'"
	expect(t, 0, owed, embedded(t, "run", scenario(t, "claim: {order: key}\nduration: 1s"))...)
	expect(t, 4, owed, "doctor")
	expect(t, 4, owed, "clean")
	expect(t, 4, `"owed_repairs": []`, "doctor", "--json")
}

func TestAnEndlessPlanIsRefusedWithoutBeingBuilt(t *testing.T) {
	args := append([]string{"-c", `ulimit -v 4000000; exec timeout 60 "$@"`, "sh", build(t, "cmd/ordeal")},
		embedded(t, "run", "testdata/endless-plan.yaml")...)
	command := exec.Command("sh", args...)
	out, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "the limit is 100000") {
		t.Errorf("%s: %.2000s", command.ProcessState, out)
	}
}
