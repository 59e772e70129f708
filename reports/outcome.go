package reports

import "github.com/ordeal-harness/ordeal/checker"

// outcome is how a suite's entry ended, as a reader sees it. The order is that of a suite's page:
// surprises first.
type outcome int

const (
	unexpected outcome = iota
	errored
	missing
	notRun
	inconclusive
	skipped
	inconclusiveAsExpected
	failedAsExpected
	passed
)

// badge marks a verdict or an outcome. Sign and Word each tell it apart without colour.
type badge struct {
	Sign, Word string
	// Class is the CSS class, and ansi the terminal's graphic rendition.
	Class, ansi string
}

func outcomeOf(e Entry) outcome {
	verdict := ""
	if e.Result != nil {
		verdict = e.Result.Verdict
	}
	switch {
	case e.Status == Skipped:
		return skipped
	case e.isGap():
		return missing
	case e.NotRun():
		return notRun
	case e.Status == Unexpected && verdict == checker.Inconclusive:
		return inconclusive
	case e.Status == Unexpected:
		return unexpected
	case e.Status == AsExpected && verdict == checker.Pass:
		return passed
	case e.Status == AsExpected && verdict == checker.Violation:
		return failedAsExpected
	case e.Status == AsExpected && verdict == checker.Inconclusive:
		return inconclusiveAsExpected
	}
	// An unknown status, or a success with no result to show for it, must not look green.
	return errored
}

func (o outcome) badge() badge {
	switch o {
	case passed:
		return badge{"✓", "passed", "good", "32"}
	case failedAsExpected:
		return badge{"◆", "failed as it should", "meant", "36"}
	case inconclusiveAsExpected:
		return badge{"◇", "undecided as meant", "meant", "36"}
	case skipped:
		return badge{"○", "skipped", "skip", "2"}
	case missing:
		return badge{"∅", "missing", "error", "1;35"}
	case notRun:
		return badge{"·", "not run", "error", "1;35"}
	case inconclusive:
		return badge{"?", "inconclusive", "unsure", "1;33"}
	case unexpected:
		return badge{"✗", "unexpected", "bad", "1;31"}
	}
	return badge{"!", "error", "error", "1;35"}
}

func (o outcome) surprising() bool { return o < skipped }

func verdictBadge(verdict string) badge {
	switch verdict {
	case checker.Pass:
		return badge{"✓", "PASS", "good", "1;32"}
	case checker.Violation:
		return badge{"✗", "VIOLATION", "bad", "1;31"}
	}
	return badge{"?", "INCONCLUSIVE", "unsure", "1;33"}
}
