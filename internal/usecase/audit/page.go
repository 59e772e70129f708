package audit

import (
	"errors"
	"path/filepath"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports"
)

// writePages writes the page of the audit that is saved in dir. It writes its runs' pages again, which then lead to
// it, and give its change as their fix. The second run may be nil.
func writePages(dir string, first, second *checker.Result) error {
	stored, err := reports.ReadAudit(dir)
	if err != nil {
		return err
	}
	stored.First, stored.Second = first, second
	if err := reports.RewriteAudit(dir, stored); err != nil {
		return err
	}
	if second != nil {
		err = reports.RewriteRunPage(filepath.Join(dir, changedDir), second)
	}
	return errors.Join(err, reports.RewriteRunPage(dir, first))
}
