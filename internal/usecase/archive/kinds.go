package archive

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/reports"
)

// IsAudit says whether a folder is an audit's.
func IsAudit(dir string) bool { return exists(dir, "audit.json") && holdsRun(dir) }

// IsHunt says whether a folder is a hunt's.
func IsHunt(dir string) bool { return exists(dir, "hunt.json") && !exists(dir, "plan.json") }

// Kept is the runs that a hunt or an audit has kept.
type Kept struct {
	// Damage says which of their folders are damaged or gone. Their reports were left as they were.
	Damage error
	// unwritten says which reports could not be written.
	unwritten error
}

// rewrite is RewriteRun for one of them. It returns nil if the run cannot be read.
func (k *Kept) rewrite(root, folder string) *checker.Result {
	if !filepath.IsLocal(folder) {
		k.Damage = errors.Join(k.Damage, fmt.Errorf("%s lies outside %s", folder, root))
		return nil
	}
	r, err := RewriteRun(filepath.Join(root, folder))
	switch {
	case r.Result == nil:
		k.Damage = errors.Join(k.Damage, err)
		return nil
	case r.Damage != nil:
		k.Damage = errors.Join(k.Damage, fmt.Errorf("%s: %w", filepath.Join(root, folder), r.Damage))
	}
	k.unwritten = errors.Join(k.unwritten, err)
	return r.Result
}

// RewriteAudit judges an audit's runs again, and replaces their reports and its page. If those cannot be written, the
// audit comes with the error.
func RewriteAudit(dir string) (*reports.Audit, Kept, error) {
	var kept Kept
	a, err := reports.ReadAudit(dir)
	if err != nil {
		return nil, kept, exit.With(exit.BadInput, err)
	}
	if a.First = reports.ReadResult(dir); a.First != nil && !exists(dir, "index.html") {
		_ = reports.RewriteAudit(dir, a) // The runs' pages link to it only if it is there. It is written again below.
	}
	if a.First = kept.rewrite(dir, "."); a.First == nil {
		return nil, kept, kept.Damage
	}
	if second := a.SecondDir(); second != "" {
		a.Second = kept.rewrite(dir, second)
	}
	return a, kept, errors.Join(kept.unwritten, conflictAsBadInput(reports.RewriteAudit(dir, a)))
}

// RewriteHunt is RewriteAudit for a hunt.
func RewriteHunt(dir string) (*reports.Hunt, Kept, error) {
	var kept Kept
	h, err := reports.ReadHunt(dir)
	if err != nil {
		return nil, kept, exit.With(exit.BadInput, err)
	}
	for _, f := range h.Findings {
		f.Result = kept.rewrite(dir, f.Dir)
	}
	for _, p := range h.Problems {
		for _, folder := range p.Dirs {
			kept.rewrite(dir, folder)
		}
	}
	if h.Errors > 0 { // It may have ended before it had a history, which is no damage.
		kept.unwritten = errors.Join(kept.unwritten, showUnfinished(filepath.Join(dir, "error")))
	}
	return h, kept, errors.Join(kept.unwritten, conflictAsBadInput(reports.RewriteHunt(dir, h)))
}

// rewriteKinds writes the pages of the hunts and audits below a folder. Their runs are among its single runs, which
// say what is damaged. A file that has the name of a record and is none is somebody else's.
func (c *contents) rewriteKinds() (err error) {
	results := map[string]*checker.Result{}
	for _, e := range c.single {
		results[e.Dir] = e.Result
	}
	for _, folder := range c.kinds {
		dir := filepath.Join(c.root, folder)
		if h, unread := reports.ReadHunt(dir); unread == nil {
			for _, f := range h.Findings {
				f.Result = results[filepath.Join(folder, f.Dir)]
			}
			err = errors.Join(err, reports.RewriteHunt(dir, h))
		} else if a, unread := reports.ReadAudit(dir); unread == nil && results[folder] != nil {
			a.First = results[folder]
			if second := a.SecondDir(); second != "" {
				a.Second = results[filepath.Join(folder, second)]
			}
			err = errors.Join(err, reports.RewriteAudit(dir, a))
		}
	}
	return conflictAsBadInput(err)
}
