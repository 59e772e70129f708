package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/clusters/internal/agent/protocol"
)

func watchToTheEnd(t *testing.T, cs *children, id int64) (text string, status int) {
	t.Helper()
	for {
		output, err := cs.watch(id)
		if err != nil {
			t.Fatal(err)
		}
		if text += string(output.Text); output.Exited {
			return text, output.Status
		}
	}
}

func TestAChildsOutputComesBeforeItsStatus(t *testing.T) {
	var cs children
	argv := []string{"sh", "-c", "echo $WORD; echo err >&2; exit 3"}
	if err := cs.start(protocol.Command{ID: 1, Argv: argv, Env: []string{"WORD=out"}}); err != nil {
		t.Fatal(err)
	}
	if text, status := watchToTheEnd(t, &cs, 1); text != "out\nerr\n" || status != 3 {
		t.Errorf("%q, %d", text, status)
	}
	if err := cs.signal(protocol.Signal{ID: 1, Name: "SIGKILL"}); err != nil || cs.stopped(1) {
		t.Errorf("after its end: %v", err)
	}
}

func TestOnlyAStoppedChildIsReportedSoAndAKillHasAShellsStatus(t *testing.T) {
	var cs children
	if err := cs.start(protocol.Command{ID: 1, Argv: []string{"sleep", "60"}}); err != nil {
		t.Fatal(err)
	}
	if cs.stopped(1) {
		t.Error("it counts as stopped while it runs")
	}
	if err := cs.signal(protocol.Signal{ID: 1, Name: "SIGSTOP"}); err != nil || !cs.stopped(1) {
		t.Errorf("it is not stopped: %v", err)
	}
	if err := cs.signal(protocol.Signal{ID: 1, Name: "SIGKILL"}); err != nil {
		t.Fatal(err)
	}
	if _, status := watchToTheEnd(t, &cs, 1); status != 137 {
		t.Error(status)
	}
}

func TestAContainerEndsWithItsAgentAndFailsUnlessItsWorkIsDone(t *testing.T) {
	for _, done := range []bool{false, true} {
		root, name := t.TempDir(), fmt.Sprint(os.Getpid(), done)
		if done {
			if err := os.WriteFile(filepath.Join(root, protocol.DoneFile), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		ended := make(chan error)
		go func() { ended <- hold(name, root) }()
		holder, err := dialHolder(name)
		if err != nil {
			t.Fatal(err)
		}
		_ = holder.Close()
		if err := <-ended; (err == nil) != done {
			t.Errorf("done: %v, and it ends with %v", done, err)
		}
	}
}
