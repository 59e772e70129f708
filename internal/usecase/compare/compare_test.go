package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports"
)

func entry(scenario, verdict string, stall float64) reports.Entry {
	if verdict == noVerdict {
		return reports.Entry{Scenario: scenario, Status: reports.Errored}
	}
	return reports.Entry{Scenario: scenario, Status: reports.AsExpected, Result: &checker.Result{
		Verdict: verdict, Availability: &checker.Availability{LongestWriteStall: stall},
	}}
}

func TestBBreaksOnlyWhatAKept(t *testing.T) {
	side := func(verdicts string) (runs []reports.Entry) {
		for verdict := range strings.FieldsSeq(verdicts) {
			runs = append(runs, entry("s", verdict, 1))
		}
		return runs
	}
	for _, c := range [][3]string{
		{"pass pass", "pass pass", "pass"},
		{"pass pass", "pass violation", "violation"},
		{"pass inconclusive", "violation", "violation"},
		{"pass violation", "violation violation", "pass"},
		{"violation", "pass", "pass"},
		{"pass", "pass inconclusive", "inconclusive"},
		{"pass", "error", "inconclusive"},
		{"violation", "error", "inconclusive"},
		{"error", "violation", "inconclusive"},
	} {
		if got := compare(side(c[0]), side(c[1])).Verdict; got != c[2] {
			t.Errorf("%s against %s is %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestBBreaksMoreThanADid(t *testing.T) {
	side := func(kinds ...string) []reports.Entry {
		e := entry("s", checker.Violation, 1)
		for _, kind := range kinds {
			e.Result.Anomalies = append(e.Result.Anomalies, checker.Anomaly{Kind: kind, Count: 1})
		}
		return []reports.Entry{e}
	}
	slow, lossy := side("unavailable"), side("unavailable", "lost-delivery")
	if c := compare(slow, lossy); c.Verdict != checker.Violation || len(c.Scenarios[0].Broke) != 1 {
		t.Errorf("a new loss gives %+v", c)
	}
	if c := compare(lossy, slow); c.Verdict != checker.Pass {
		t.Errorf("a loss that is gone gives %+v", c)
	}
}

func hasRealDifference(s reports.ComparedScenario) bool {
	return slices.ContainsFunc(s.Figures, func(f reports.ComparedFigure) bool { return f.Real })
}

// Each figure varies by a factor of about two from run to run.
func TestNoiseIsSeldomCalledRealAndALongStallIs(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	suite := func(scenarios, repeats int, stall float64) (runs []reports.Entry) {
		for i := range scenarios * repeats {
			runs = append(runs, entry(fmt.Sprint(i/repeats), checker.Pass, stall*math.Exp(0.35*rng.NormFloat64())))
		}
		return runs
	}
	const tries = 200
	var falseAlarms, found int
	for range tries {
		if slices.ContainsFunc(compare(suite(150, 5, 3), suite(150, 5, 3)).Scenarios, hasRealDifference) {
			falseAlarms++
		}
		if hasRealDifference(compare(suite(1, 5, 1), suite(1, 5, 19)).Scenarios[0]) {
			found++
		}
	}
	if falseAlarms > tries/10 || found < tries {
		t.Errorf("of %d tries, %d called noise real, and %d found the stall", tries, falseAlarms, found)
	}
	if hasRealDifference(compare(suite(1, 2, 1), suite(1, 2, 100)).Scenarios[0]) {
		t.Error("two runs a side support no difference")
	}
}

func TestVersionsPairUpOnlyWhereASideHasSeveral(t *testing.T) {
	on := func(kafka, verdict string) reports.Entry {
		e := entry("s", verdict, 1)
		e.Kafka = kafka
		return e
	}
	old, broken := on("3.9.1", checker.Pass), on("4.3.1", checker.Violation)
	if c := compare([]reports.Entry{old}, []reports.Entry{broken}); c.Verdict != checker.Violation {
		t.Errorf("an upgrade gives %+v", c)
	}
	if c := compare([]reports.Entry{old, broken}, []reports.Entry{old, broken}); len(c.Scenarios) != 2 {
		t.Errorf("a matrix gives %+v", c)
	}
}
