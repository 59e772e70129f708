package reports

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
)

const (
	acksAll = `"change": [{"role": "producer", "file": "p", "name": "acks", "value": "all", "text": "acks=all"}],
		"patch": {"file": "change.patch", "dir": "/srv"}, "command_after": "ordeal audit --after"`
	withProof = `, "proof": {"verdict": "pass", "dir": "changed"}`
)

func auditPageOf(t *testing.T, dir, fields string, first, second *checker.Result) string {
	t.Helper()
	put(t, dir, "audit.json", "\ufeff"+`{"version": 1, "client": "java", "command": "ordeal audit --same", `+fields+"}")
	a, err := ReadAudit(dir)
	must(t, err)
	a.First, a.Second = first, second
	must(t, RewriteAudit(dir, a))
	return read(t, dir, "index.html")
}

func TestAChangeIsProvedOnlyByARunThatPasses(t *testing.T) {
	const proved = "With this change, the same faults pass."
	dir := t.TempDir()
	put(t, dir, "change.patch", "--- a/p\r\n@@ -1 +1 @@\r\n-acks=1\r\n+acks=all\r\n")
	has(t, auditPageOf(t, dir, acksAll+withProof, violating(), passing()), proved, `"added">&#43;acks=all`+"\n",
		`git -C /srv apply &#34;$PWD&#34;/change.patch`, "<pre>ordeal audit --after</pre>")
	for _, page := range []string{
		auditPageOf(t, dir, acksAll+withProof, violating(), inconclusiveRun()),
		auditPageOf(t, dir, acksAll+`, "proof": {"verdict": "violation"}`, violating(), nil),
		auditPageOf(t, dir, acksAll, inconclusiveRun(), nil),
	} {
		has(t, page, "This change is not proved")
		lacks(t, page, proved)
	}
}

func TestAnAuditsPageReadsNothingOutsideItsFolder(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "audit")
	put(t, top, "private", "hunter2")
	must(t, os.Mkdir(dir, 0o777))
	must(t, os.Symlink("../private", filepath.Join(dir, "change.patch")))
	for _, fields := range []string{acksAll, `"patch": {"file": "../private"}, "proof": {"dir": ".."}`} {
		lacks(t, auditPageOf(t, dir, fields, violating(), nil), "hunter2", `href="./..`, "git -C")
	}
}
