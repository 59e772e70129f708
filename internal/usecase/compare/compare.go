package compare

import (
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/exit"
	"github.com/ordeal-harness/ordeal/reports"
)

// noVerdict stands for that of a run which ended in an error.
const noVerdict = "error"

// Folders compares two folders, each of a run or of a suite.
func Folders(a, b string) (*reports.Comparison, error) {
	runsA, err := read(a)
	if err != nil {
		return nil, err
	}
	runsB, err := read(b)
	if err != nil {
		return nil, err
	}
	c := compare(runsA, runsB)
	if len(c.Scenarios) == 0 {
		return nil, exit.Usage("%s and %s have no scenario in common; give both the same name", a, b)
	}
	c.A, c.B = a, b
	return c, nil
}

func compare(a, b []reports.Entry) *reports.Comparison {
	c := &reports.Comparison{Version: 1, Verdict: checker.Pass}
	name := namer(a, b)
	inA, inB := byName(a, name), byName(b, name)
	for _, name := range slices.Sorted(maps.Keys(inA)) {
		if inB[name] == nil {
			c.OnlyInA = append(c.OnlyInA, name)
			continue
		}
		s := compareScenario(name, inA[name], inB[name])
		c.Scenarios = append(c.Scenarios, s)
		if s.Verdict != checker.Pass && c.Verdict != checker.Violation {
			c.Verdict = s.Verdict
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inB)) {
		if inA[name] == nil {
			c.OnlyInB = append(c.OnlyInB, name)
		}
	}
	return c
}

// namer returns what pairs runs up: their scenario, and its version and flags too if a side ran it with several.
func namer(sides ...[]reports.Entry) func(reports.Entry) string {
	varies := map[string]bool{}
	for _, side := range sides {
		first := map[string]reports.Subject{}
		for _, e := range side {
			if subject, seen := first[e.Scenario]; !seen {
				first[e.Scenario] = e.Subject()
			} else if subject != e.Subject() {
				varies[e.Scenario] = true
			}
		}
	}
	return func(e reports.Entry) string {
		if !varies[e.Scenario] {
			return e.Scenario
		}
		return strings.TrimSpace(e.Scenario + " @" + e.Kafka + " " + e.Setup)
	}
}

// byName has a nil result for a run that came to no verdict.
func byName(runs []reports.Entry, name func(reports.Entry) string) map[string][]*checker.Result {
	results := map[string][]*checker.Result{}
	for _, e := range runs {
		if !e.Judged() {
			e.Result = nil
		}
		results[name(e)] = append(results[name(e)], e.Result)
	}
	return results
}

func compareScenario(name string, a, b []*checker.Result) reports.ComparedScenario {
	s := reports.ComparedScenario{
		Name: name, Verdict: checker.Pass, A: countVerdicts(a), B: countVerdicts(b),
		Settings: differingSettings(a, b), Figures: compareFigures(a, b),
	}
	kept := s.A[checker.Pass] > 0 && s.A[checker.Violation] == 0
	switch {
	case s.A[checker.Violation] > 0: // A kept all but what it broke
		brokeInA := brokenKinds(a)
		s.Broke = slices.DeleteFunc(brokenKinds(b), func(kind string) bool { return slices.Contains(brokeInA, kind) })
		if len(s.Broke) > 0 {
			s.Verdict = checker.Violation
		} else if s.B[checker.Pass]+s.B[checker.Violation] < len(b) {
			s.Verdict = checker.Inconclusive
		}
	case kept && s.B[checker.Violation] > 0:
		s.Verdict, s.Broke = checker.Violation, brokenKinds(b)
	case s.B[checker.Pass] < len(b):
		s.Verdict = checker.Inconclusive
	}
	return s
}

func countVerdicts(results []*checker.Result) map[string]int {
	counts := map[string]int{}
	for _, r := range results {
		if r == nil {
			counts[noVerdict]++
		} else {
			counts[r.Verdict]++
		}
	}
	return counts
}

func brokenKinds(results []*checker.Result) (kinds []string) {
	for _, r := range results {
		for i := 0; r != nil && i < len(r.Anomalies); i++ {
			if a := r.Anomalies[i]; !a.Allowed && r.Breaks(a) && !slices.Contains(kinds, a.Kind) {
				kinds = append(kinds, a.Kind)
			}
		}
	}
	return kinds
}
