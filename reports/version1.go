package reports

import (
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// upgradeEntry fills in what an older suite.json says only in words.
func upgradeEntry(e Entry) Entry {
	for _, verdict := range []string{checker.Pass, checker.Violation, checker.Inconclusive} {
		if e.ExpectedVerdict == "" && strings.HasPrefix(e.Expected, verdict) {
			e.ExpectedVerdict = verdict
		}
	}
	return e
}
