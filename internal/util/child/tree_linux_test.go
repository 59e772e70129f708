package child

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/internal/util/testenv"
)

func TestATreeReportsItsProgramsStatusAndOutput(t *testing.T) {
	for script, want := range map[string]string{"exit 3": "exit status 3", "kill -TERM $$": "signal: terminated"} {
		log := &Log{}
		tree, err := StartTree([]string{"sh", "-c", `echo "$0"; ` + script, "a $b *"}, log)
		if err != nil {
			t.Fatal(err)
		}
		err = tree.Wait(t.Context())
		if !tree.End(time.Minute) || err == nil || err.Error() != want || !strings.HasSuffix(log.Tail(), " a $b *") {
			t.Errorf("%s gives %v. %s", script, err, log.Tail())
		}
	}
}

func TestEndKillsWhatLeftTheGroupOrTheSessionAndNothingElse(t *testing.T) {
	for _, tool := range []string{"setsid", "flock", "timeout"} {
		_, err := exec.LookPath(tool)
		testenv.Require(t, tool, err)
	}
	t.Chdir(t.TempDir())
	// start leaves a process behind that holds a lock while it lives.
	start := func(lock, wrapper string) *Tree {
		script := wrapper + ` flock "$0" sh -c 'touch "$0.on"; sleep 60' "$0" &
			until [ -e "$0.on" ]; do sleep 0.01; done`
		tree, err := StartTree([]string{"sh", "-c", script, lock}, &Log{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { tree.End(time.Minute) })
		if err := tree.Wait(t.Context()); err != nil {
			t.Fatal(err)
		}
		return tree
	}
	alive := func(lock string) bool { return exec.Command("flock", "-n", lock, "true").Run() != nil }
	start("bystander", "")
	for lock, wrapper := range map[string]string{
		"new-session":    "setsid",
		"no-environment": "env -i PATH='" + os.Getenv("PATH") + "' timeout 60",
	} {
		tree := start(lock, wrapper)
		if !alive(lock) || !tree.End(time.Minute) || alive(lock) {
			t.Errorf("%s: the process must live until End, and no longer", lock)
		}
	}
	if !alive("bystander") {
		t.Error("another tree's process was killed")
	}
}
