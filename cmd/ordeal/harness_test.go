//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// killed runs Ordeal in a process of its own, and sends it SIGKILL once due says so. It returns the process id.
func killed(t *testing.T, program string, due func() bool, args ...string) int {
	command := exec.Command(program, args...)
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	if !wait.Until(t.Context(), 5*time.Minute, due) {
		t.Error("the moment did not come")
	}
	_ = command.Process.Kill()
	_ = command.Wait()
	return command.Process.Pid
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestAKillTakesTheApplicationAlongAndTheNextRunCleansAnExternalCluster(t *testing.T) {
	fake, err := kfake.NewCluster(kfake.SeedTopics(1, "payments"))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	topics := func() []string {
		client, _ := kgo.NewClient(kgo.SeedBrokers(fake.ListenAddrs()...))
		defer client.Close()
		listed, _ := kadm.NewClient(client).ListTopics(t.Context())
		return listed.Names()
	}
	program, pidFile, pid := build(t, "cmd/ordeal"), filepath.Join(t.TempDir(), "pid"), 0
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	file := scenario(t, "claim: {order: key}\n"+
		"application: {count: 1, command: [sh, -c, 'sleep 600 & echo $! > "+pidFile+"; wait']}")
	killed(t, program, func() bool {
		text, _ := os.ReadFile(pidFile)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	}, external(t, fake, "run", file)...)
	if !wait.Until(t.Context(), 10*time.Second, func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	}) {
		t.Error("the application's own child lives on")
	}
	left := len(topics())
	brief := scenario(t, "claim: {order: key}\nduration: 200ms")
	expect(t, 0, "which a dead run had left", external(t, fake, "run", brief)...)
	if now := topics(); left != 3 || len(now) != 1 || now[0] != "payments" {
		t.Error(left, now)
	}
}

// A limit on a file's size fails a write as a full disk does.
func TestAFullDiskIsNoPass(t *testing.T) {
	dir := t.TempDir()
	command := exec.Command("sh", "-c", `trap "" XFSZ; ulimit -f 100; exec "$@"`, "sh",
		build(t, "cmd/ordeal"), "run", "keyed", "--duration", "1h", "--cluster", "embedded", "--out", dir)
	out, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 4 || !strings.Contains(string(out), "write the history") {
		t.Errorf("%s: %s", command.ProcessState, out)
	}
	expect(t, 3, "cut short", "check", dir)
}
