package reports

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// auditPart is a run's part in an audit. A nil one stands for a run that is in none.
type auditPart struct {
	*Audit
	// dir is the audit's folder.
	dir      string
	isSecond bool
}

// partInAudit returns that of the run in dir.
func partInAudit(dir string) *auditPart {
	if a, err := ReadAudit(dir); err == nil {
		return &auditPart{a, dir, false}
	}
	dir, _ = filepath.Abs(dir) // If that fails, no audit is found.
	if a, err := ReadAudit(filepath.Dir(dir)); err == nil && a.SecondDir() == filepath.Base(dir) {
		return &auditPart{a, filepath.Dir(dir), true}
	}
	return nil
}

// amend gives a run the audit's change for its fix. The run's own fix mends the one cause that it showed, in a
// scenario's words, and may leave another open.
func (p *auditPart) amend(v *runView) {
	if p == nil || len(p.record.Change) == 0 {
		return
	}
	switch x := v.Explanation; {
	case p.isSecond && x != nil && x.Advice != "":
		x.Advice = "Keep the audit's change, which was not enough. " + x.Advice
	case p.isSecond:
	case x != nil:
		x.Advice = "Make the audit's change. " + p.proofSentence()
		x.Fix, x.InCode = escapeAll(changeLines(p.record.Change)), false
		x.FixLines = x.Fix
	case v.Remedy != "":
		v.Remedy = escape("Make the audit's change: " + strings.Join(changeLines(p.record.Change), "; ") + ".")
	}
}

// frame says on a run's page which audit it belongs to. After the first run, the next steps are the audit's.
func (p *auditPart) frame(run *page, r *checker.Result) {
	if p == nil {
		return
	}
	run.Part = "This run has your settings, as an audit read them."
	run.Whole = link{"The audit's page", href(indexFile)}
	if p.isSecond {
		run.Part = "This run has an audit's change, not your settings as they are."
		run.Whole.Href = "../" + indexFile
	}
	if !exists(p.dir, indexFile) {
		run.Whole = link{}
	}
	if !p.isSecond && len(p.record.Change) > 0 {
		p.First = r
		run.Next = append(auditNext(p.dir, p.Audit, p.patch(p.dir) != nil), nextStep{
			"Without the change, run it again from this folder, with the same plan though not the same timing.",
			commandFor(p.dir, ".", "replay", ""),
		})
	}
}

// WriteAuditVerdict is [WriteVerdict] for an audit's first run, with the audit's change for the fix.
func WriteAuditVerdict(w io.Writer, a *Audit, reportPath string, color bool) error {
	v := viewRun(a.First)
	(&auditPart{Audit: a}).amend(&v)
	return writeVerdict(w, v, reportPath, color)
}
