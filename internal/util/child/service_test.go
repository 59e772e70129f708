//go:build unix

package child

import (
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// startWrapped runs a script behind a shell that SIGTERM ends at once, and waits until the script has set its trap.
func startWrapped(t *testing.T, onTerm string) (*Service, *Log) {
	t.Helper()
	script := "trap '" + onTerm + "' TERM; echo ready; while :; do sleep 0.01; done"
	log := &Log{}
	s, err := StartService(t.Context(), []string{"sh", "-c", `sh -c "$0"; exit 0`, script}, nil, log)
	if err != nil {
		t.Fatal(err)
	}
	if !wait.Until(t.Context(), time.Minute, func() bool { return strings.Contains(log.Tail(), "ready") }) {
		t.Fatal("it did not start")
	}
	return s, log
}

func TestAServiceBehindAWrapperFinishesItsShutdown(t *testing.T) {
	s, log := startWrapped(t, "sleep 0.2; echo flushed; exit 0")
	s.Terminate()
	s.Wait()
	if !strings.Contains(log.Tail(), "flushed") || s.Killed() {
		t.Errorf("killed: %t. %s", s.Killed(), log.Tail())
	}
}

func TestAServiceThatOutlivesItsWrapperCanBeKilled(t *testing.T) {
	s, log := startWrapped(t, "echo ignored")
	s.Terminate()
	wait.Until(t.Context(), time.Minute, func() bool { return strings.Contains(log.Tail(), "ignored") })
	s.Kill()
	if status := s.Wait(); !s.Killed() {
		t.Errorf("it ended with %s, and does not count as killed", status)
	}
}
