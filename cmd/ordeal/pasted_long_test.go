//go:build long && unix

package main

import (
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// awkward is a folder's name that a shell takes apart, and runs a part of, unless it is quoted well.
const awkward = `it's $(touch ran) "x" ` + "`touch ran`"

// terminal is a shell that has ordeal on its PATH, and awkward in $AWKWARD.
type terminal struct {
	*testing.T
	path string
}

func newTerminal(t *testing.T) terminal {
	return terminal{t, filepath.Dir(build(t, "cmd/ordeal")) + ":" + os.Getenv("PATH")}
}

// typed runs a line in dir, agrees to what it asks, and returns what it printed. The line must exit with code.
func (t terminal) typed(dir string, code int, line string) string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "sh", "-c", line)
	shell.Dir, shell.Stdin = dir, strings.NewReader("yes\n")
	shell.Env = append(shell.Environ(), "PATH="+t.path, "AWKWARD="+awkward)
	printed, _ := shell.CombinedOutput()
	if shell.ProcessState.ExitCode() != code || exists(filepath.Join(dir, "ran")) {
		t.Fatalf("%s: %s, want %d and no other command run\n%s", line, shell.ProcessState, code, printed)
	}
	return string(printed)
}

// found returns the first group of a pattern in text.
func (t terminal) found(pattern, text string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, text)
	}
	return match[1]
}

// fromThePage runs the command on a run's page, from where the page says.
func (t terminal) fromThePage(dir string, code int) string {
	t.Helper()
	command := t.found(`again from this folder[^<]*</p>\s*<pre>(.*)</pre>`, contents(t.T, dir, "report.html"))
	return t.typed(dir, code, html.UnescapeString(command))
}

func TestPrintedCommandsGiveTheSameVerdict(t *testing.T) {
	sh, home := newTerminal(t), filepath.Join(t.TempDir(), awkward)
	if err := os.Mkdir(home, 0o777); err != nil {
		t.Fatal(err)
	}

	t.Run("an inconclusive audit", func(t *testing.T) {
		sh := terminal{t, sh.path}
		write(t, filepath.Join(home, "both"), "acks=all\ninterceptor.classes=a.B\ngroup.id=g\n"+
			"enable.auto.commit=false\nauto.offset.reset=earliest\nisolation.level=read_committed\n")
		sh.typed(home, 3, "ordeal audit --producer both --consumer both --cluster embedded --imitate --out audit")
		for _, printed := range []string{
			sh.fromThePage(filepath.Join(home, "audit"), 3), sh.typed(home, 3, "ordeal check audit"),
		} {
			sh.found(`(interceptor.classes cannot be modelled)`, printed)
		}
	})

	t.Run("a run with a relative program", func(t *testing.T) {
		sh := terminal{t, sh.path}
		write(t, filepath.Join(home, "fault.sh"), "exit 0\n")
		write(t, filepath.Join(home, "own.yaml"), "claim: {order: key}\nduration: 500ms\n"+
			"faults: [{kind: command, for: 100ms, run: [sh, fault.sh], repair: [sh, ./fault.sh]}]")
		sh.typed(home, 0, "ordeal run own.yaml --cluster embedded --out run")
		sh.fromThePage(filepath.Join(home, "run"), 0)

		// This folder has no plan, and its verdict is of another claim.
		sh.typed(home, 1, "ordeal check run --order total --out checked")
		if strings.Contains(contents(t, home, "checked", "report.html"), "it again from this folder") {
			t.Error("the page of a check offers a command that cannot work")
		}
	})

	t.Run("a hunt and its shrink", func(t *testing.T) {
		sh := terminal{t, sh.path}
		write(t, filepath.Join(home, "twice.yaml"), "claim: {delivery: at-most-once, order: none}\nduration: 400ms\n"+
			"producers: {config: {enable.idempotence: false}}\nfaults: [{kind: drop-ack, at: 100ms}]")
		hunted := sh.typed(home, 1, `ordeal hunt twice.yaml --cluster embedded --first --for 1m --out "$AWKWARD"`)
		sh.fromThePage(filepath.Join(home, awkward, "finding-1-duplicate-write"), 1)
		shrunk := sh.typed(home, 0, sh.found(`next: (ordeal shrink .*)`, hunted)+` --for 1ms --out "$AWKWARD/small"`)
		sh.typed(home, 1, sh.found(`from here: (.*)`, shrunk))
		small := filepath.Join(home, awkward, "small")
		sh.typed(small, 1, sh.found(`this file's folder:\n#\n# +(.*)`, contents(t, small, "scenario.yaml")))
	})
}
