package suite

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// MarkFailed is Compare for a run that ended in an error. A violation that it had proved by then
// outranks that, unless a violation is the verdict that was expected.
func MarkFailed(e *reports.Entry, expected, why string) {
	e.Status = reports.Errored
	e.Detail = why
	if e.Result != nil && e.Result.Verdict == checker.Violation && expected != checker.Violation {
		e.Status = reports.Unexpected
		e.Detail = "the verdict is violation\n" + why
	}
}

// Compare gives an entry that has a result its status.
func Compare(e *reports.Entry, expect scenarios.Expect) {
	e.Expected = describe(expect)
	e.ExpectedVerdict = expect.Verdict
	e.Detail = differs(expect, e.Result)
	e.Status = reports.AsExpected
	if e.Detail != "" {
		e.Status = reports.Unexpected
	}
}

func describe(e scenarios.Expect) string {
	text := e.Verdict
	if len(e.Anomalies) > 0 {
		text += ": " + strings.Join(e.Anomalies, ", ")
	}
	if len(e.Shows) > 0 {
		text += ", showing " + strings.Join(e.Shows, ", ")
	}
	return text
}

// differs says how a result is not the one that is expected, or returns "".
func differs(e scenarios.Expect, r *checker.Result) string {
	var misses []string
	if r.Verdict != e.Verdict {
		misses = append(misses, "the verdict is "+r.Verdict)
	}
	require := func(kinds []string, allowed bool, as string) {
		for _, kind := range kinds {
			matches := func(a checker.Anomaly) bool { return a.Kind == kind && a.Allowed == allowed }
			if !slices.ContainsFunc(r.Anomalies, matches) {
				misses = append(misses, kind+" is not reported as "+as)
			}
		}
	}
	require(e.Anomalies, false, "a violation")
	require(e.Shows, true, "allowed")
	return strings.Join(misses, "; ")
}

// ExitCode is 0 if every run did what was expected, and at least one was made. A wrong verdict
// outranks an error, and an error outranks a run that was inconclusive, or is missing or damaged.
func ExitCode(s reports.Suite) int {
	var ran, wrong, broken, undecided bool
	for _, e := range s.Entries {
		switch {
		case e.Status == reports.Skipped:
		case !e.Judged() && e.Incomplete:
			undecided = true
		case !e.Judged():
			broken = true
		case e.Status == reports.AsExpected:
			ran = true
		case e.Result != nil && e.Result.Verdict == checker.Inconclusive:
			undecided = true
		default:
			wrong = true
		}
	}
	switch {
	case wrong:
		return exit.Violation
	case broken:
		return exit.Broken
	case undecided || !ran:
		return exit.Inconclusive
	}
	return exit.Pass
}
