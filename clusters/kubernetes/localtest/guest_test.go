//go:build kubernetes

package localtest

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/wait"
)

// unpullable is on the node's own loopback, where nothing listens.
const unpullable = " --image 127.0.0.1:1/kafka:none"

func TestAfterAnInterruptNothingIsLeft(t *testing.T) {
	o := newNamespace(t).start("run " + small(t, "long", "duration: 60s"))
	o.await("the pods run")
	_ = o.Process.Signal(os.Interrupt)
	o.expect(130)
}

func TestAfterAKillTheNamespaceEmptiesByItself(t *testing.T) {
	long := small(t, "long", "duration: 5m")
	for name, c := range map[string]struct {
		line, printed string
		// made must exist before the kill.
		made  string
		limit time.Duration
	}{
		"under load":          {"run " + long, "long: load", "ordeal-kafka-", time.Minute},
		"before pods start":   {"run keyed" + unpullable, "Ordeal would", "pod/ordeal-kafka-", 150 * time.Second},
		"with shards at work": {"verify --shards 1 " + long, "attempt 1 runs", "pod/ordeal-kafka-", 150 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNamespace(t)
			o := n.start(c.line)
			o.await(c.printed)
			if !wait.Until(t.Context(), patience, func() bool { return strings.Contains(n.left(), c.made) }) {
				t.Fatal("it made no pod")
			}
			_ = o.Process.Kill()
			_ = o.Wait()
			t.Logf("the namespace was empty after %s", n.awaitEmpty(c.limit))
		})
	}
}

func withinAMinute(t *testing.T, took time.Duration) {
	t.Helper()
	if took > time.Minute {
		t.Errorf("it took %s to say so", took)
	}
}

func TestAPodThatCannotStartEndsTheRunWithinAMinute(t *testing.T) {
	t.Run("pull", func(t *testing.T) {
		n := newNamespace(t)
		withinAMinute(t, n.start("verify"+unpullable).expect(4, "connection refused"))
		withinAMinute(t, n.start("verify --shards 2"+unpullable).expect(4, "connection refused"))
		n.start("doctor"+unpullable).expect(4, "✗ image", "connection refused")
	})
	t.Run("no java", func(t *testing.T) {
		o := newNamespace(t).start("run keyed --image ordeal-kubernetes/ordeal:local")
		withinAMinute(t, o.expect(4, `"java": executable file not found`))
	})
	t.Run("schedule", func(t *testing.T) {
		n := newNamespace(t)
		n.kubectl("cordon", "node-1", "node-2")
		defer n.kubectl("uncordon", "node-1", "node-2")
		withinAMinute(t, n.start("run keyed").expect(4, "cannot be scheduled", "2 node(s) were unschedulable"))
	})
	t.Run("quota", func(t *testing.T) {
		n := newNamespace(t)
		n.kubectl("create", "quota", "team", "--hard", "pods=2")
		n.kubectl("wait", "--for=jsonpath={.status.used.pods}=1", "quota/team")
		n.start("doctor").expect(4, "✗ quota", `the quota "team" has 1 of pods left, and each takes 4`)
		withinAMinute(t, n.start("run keyed").expect(4, "exceeded quota: team"))
	})
}

func TestAMissingRightIsNamed(t *testing.T) {
	n := newNamespace(t)
	n.kubectl("patch", "role", "ordeal", "--type=json", "-p", `[{"op": "remove", "path": "/rules/3"}]`)
	n.start("run keyed").expect(2, "you lack the right to get pods/exec, create pods/exec")
}
