package reports

import (
	"al.essio.dev/pkg/shellescape"

	"github.com/ordeal-harness/ordeal/checker"
)

// rerun returns the command that repeats a run's plan from its folder, or "".
func rerun(r *checker.Result) string {
	if len(r.Rerun) == 0 {
		return ""
	}
	return "ordeal run ./scenario.yaml " + shellescape.QuoteCommand(plainAll(r.Rerun))
}
