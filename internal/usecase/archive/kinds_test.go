package archive

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/internal/usecase/suite"
	"github.com/ordeal-harness/ordeal/reports"
)

// Release 16e8242 wrote v1-hunt and v1-audit. The audit's runs are of its scenarios at a lower rate, to be small.
func TestStoredHuntsAndAuditsGetPages(t *testing.T) {
	for name, rewrite := range map[string]func(root string) error{
		"from above": func(root string) error {
			_, err := Rewrite(root)
			return err
		},
		"one by one": func(root string) error {
			_, _, err := RewriteHunt(filepath.Join(root, "hunt"))
			must(t, err)
			_, _, err = RewriteAudit(filepath.Join(root, "audit"))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			copyOf(t, "v1-hunt", filepath.Join(root, "hunt"))
			copyOf(t, "v1-audit", filepath.Join(root, "audit"))
			must(t, rewrite(root))
			must(t, rewrite(root))
			has(t, text(t, root, "hunt", "index.html"), "FOUND", "did not hold in 3 of 5 runs",
				"its acknowledgement was dropped", "ordeal shrink finding-1-duplicate-write")
			has(t, text(t, root, "audit", "index.html"), "Change: acks=all. With this change, the same faults pass.",
				"Change by hand: acks=all in examples/audit/acks-1.properties.", "does not record the command")
			first, second := text(t, root, "audit", "report.html"), text(t, root, "audit", "changed", "report.html")
			has(t, first, "Fix: Make the audit's change. With this change, the same faults pass. acks=all in examples/")
			has(t, second, "not your settings as they are. The audit's page")
			if strings.Contains(first, "enable.idempotence=true") || strings.Contains(first, "changed.yaml") {
				t.Error("the first run has a fix of its own")
			}
		})
	}
}

func TestAHuntOrAnAuditSaysWhatIsDamaged(t *testing.T) {
	hunt, audit := t.TempDir(), t.TempDir()
	copyOf(t, "v1-hunt", hunt)
	copyOf(t, "v1-audit", audit)
	must(t, os.RemoveAll(filepath.Join(hunt, "finding-1-duplicate-write")))
	must(t, os.RemoveAll(filepath.Join(audit, "changed")))
	_, ofHunt, err := RewriteHunt(hunt)
	must(t, err)
	_, ofAudit, err := RewriteAudit(audit)
	must(t, err)
	if ofHunt.Damage == nil || ofAudit.Damage == nil {
		t.Errorf("the damage is %v and %v", ofHunt.Damage, ofAudit.Damage)
	}
	has(t, text(t, hunt, "index.html"), "FOUND", "no longer in this folder")
	has(t, text(t, audit, "index.html"), "Its folder cannot be read")

	for _, record := range []string{"", "{", "{}", `{"version": 1, "findings": [null]}`} {
		must(t, os.WriteFile(filepath.Join(hunt, "hunt.json"), []byte(record), 0o666))
		must(t, os.WriteFile(filepath.Join(audit, "audit.json"), []byte(record), 0o666))
		_, _, errHunt := RewriteHunt(hunt)
		_, _, errAudit := RewriteAudit(audit)
		if exit.Of(errHunt) != exit.BadInput || exit.Of(errAudit) != exit.BadInput {
			t.Errorf("%q gives %v and %v", record, errHunt, errAudit)
		}
	}
}

func TestAKilledRunHasAPageAndStaysAnError(t *testing.T) {
	root := t.TempDir()
	planned := entry("audit", 's')
	planned.ExpectedVerdict = "pass"
	store(t, root, reports.Suite{Entries: []reports.Entry{planned}})
	killed := filepath.Join(root, "audit")
	copyOf(t, "v1-audit/changed", killed)
	must(t, os.Remove(filepath.Join(killed, "result.json")))
	must(t, os.Truncate(filepath.Join(killed, "history.ordeal"), 12000))
	for range 2 {
		s, err := Rewrite(root)
		must(t, err)
		page, _ := os.ReadFile(filepath.Join(root, "index.html"))
		if suite.ExitCode(s) != exit.Broken || !strings.Contains(string(page), `href="./audit/report.html"`) {
			t.Errorf("exit %d: %s", suite.ExitCode(s), text(t, root, "index.html"))
		}
		has(t, text(t, killed, "report.html"), "INCONCLUSIVE")
	}
}
