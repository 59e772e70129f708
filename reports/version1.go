package reports

import (
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// upgradeEntry fills in what an older suite.json says only in words.
func upgradeEntry(e Entry) Entry {
	for _, verdict := range []string{checker.Pass, checker.Violation, checker.Inconclusive} {
		if e.ExpectedVerdict == "" && strings.HasPrefix(e.Expected, verdict) {
			e.ExpectedVerdict = verdict
		}
	}
	if r := e.Result; r != nil && r.HistoryVersion == 1 && r.Problems == nil {
		for _, reason := range r.Reasons {
			if strings.Contains(e.Detail, reason) {
				r.Problems = append(r.Problems, checker.Problem{Code: history.ProblemHarness, Text: reason})
			}
		}
	}
	return e
}
