package reports

import (
	"io"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// These keep the answer to one screen.
const (
	reasonsOnTop   = 2
	longestReason  = 300
	linesOfReason  = 3
	uncheckedOnTop = 3
	faultsOnTop    = 3
)

// runPage is the body of a run's page.
type runPage struct {
	runView
	// Why has the first lines of the reasons that matter most. AllReasons is empty if Why has all there is to say.
	Why, AllReasons []string
	// NotChecked is the start of Unchecked.
	NotChecked []string
	// Tested sums up the faults, Allows the anomalies that the claim allows, and Untested the Gaps.
	Tested, Allows, Untested string
	// Seen counts the allowed anomalies that the run had.
	Seen       string
	Gaps       []gap
	Passed     bool
	Checks     []checkView
	FaultTable faultsView
	// CloseUp is nil unless an example has a partition.
	CloseUp     *figure
	Figures     []*figure
	Performance performanceView
}

func writeRunPage(w io.Writer, r *checker.Result, files []link, plan *storedPlan, audit *auditPart) (err error) {
	v := viewRun(r)
	audit.amend(&v)
	first := focusOf(r, v.Explanation)
	body := runPage{
		runView: v, Passed: r.Verdict == checker.Pass, Gaps: findGaps(r), Checks: viewChecks(r),
		Tested: describeTested(r, v.Faults), FaultTable: viewFaults(r.Faults, first),
		Performance: viewPerformance(r, first),
	}
	body.Why, body.AllReasons = splitReasons(r)
	switch {
	case r.Verdict == checker.Violation: // they would bury the cause
	case len(v.Unchecked) <= uncheckedOnTop:
		body.NotChecked = v.Unchecked
	default:
		more := "and " + number(len(v.Unchecked)-uncheckedOnTop+1) + " more, listed below"
		body.NotChecked = append(slices.Clone(v.Unchecked[:uncheckedOnTop-1]), more)
	}
	if body.Passed {
		body.Allows = strings.Join(allowedKinds(r), ", ")
		body.Seen = tally(v.Allowed)
		for _, g := range body.Gaps {
			body.Untested = joined("; ", body.Untested, g.Short)
		}
	}
	if body.CloseUp, err = closeUp(r, v.Explanation); err != nil {
		return err
	}
	if body.Figures, err = figures(r.Timeline, r.Faults, first); err != nil {
		return err
	}
	p := page{
		Kind: "run", Badge: v.Badge, Heading: v.Name + when(hasFix(r), ", with its fix"), Date: dated(r.Started),
		Seed: v.Seed, Body: body, Files: files, Next: nextSteps(r, v.Explanation, plan, files),
	}
	audit.frame(&p, r)
	return p.write(w)
}

// splitReasons puts only the problem on top if one ended the run, since the other reasons may follow from it.
func splitReasons(r *checker.Result) (top, all []string) {
	first := r.Reasons[:min(len(r.Reasons), reasonsOnTop)]
	if i := slices.IndexFunc(r.Problems, endedTheRun); i >= 0 {
		first = []string{r.Problems[i].Text}
	}
	if interrupted(r) { // the sentence says so
		first = nil
	}
	for _, reason := range first {
		if lines := plainLines(reason); len(lines) > 0 {
			start := strings.Join(lines[:min(len(lines), linesOfReason)], "\n") + when(len(lines) > linesOfReason, " …")
			top = append(top, shortened(start, longestReason))
		}
	}
	for _, reason := range r.Reasons {
		all = append(all, strings.Join(plainLines(reason), "\n"))
	}
	if slices.Equal(top, all) {
		return top, nil
	}
	return top, all
}

func endedTheRun(p checker.Problem) bool {
	return p.Code != "" && p.Code != history.ProblemUnverified && p.Code != history.ProblemIncomplete
}

func describeTested(r *checker.Result, faults []faultView) string {
	if len(faults) <= faultsOnTop {
		var lines []string
		for _, f := range faults {
			lines = append(lines, f.Name+" "+f.Outcome)
		}
		return strings.Join(lines, "; ")
	}
	var met []string
	count, leftOut := 0, 0
	for _, f := range r.Faults {
		if f.LeftOut != "" {
			leftOut++
		}
		if f.Exposed > 0 {
			count++
			if kind := bothEnds(escape(f.Kind), longestLabel); !slices.Contains(met, kind) {
				met = append(met, kind)
			}
		}
	}
	landed := number(count) + " of " + number(len(faults)-leftOut) + " landed and met records"
	return joined(": ", landed, listed(met, 10)) + when(leftOut > 0, "; "+number(leftOut)+" more did not apply")
}
