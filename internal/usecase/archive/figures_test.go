package archive

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports"
)

func decode(t *testing.T, into any, path ...string) {
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	must(t, json.Unmarshal(data, into))
}

// figuresOf returns what a page must say, by the JSON beside it. It uses none of the code that makes pages.
func figuresOf(t *testing.T, page string) []string {
	switch dir := filepath.Dir(page); {
	case exists(dir, scannedDump):
		return scanFigures(t, dir)
	case filepath.Base(page) == "report.html":
		return runFigures(t, dir)
	case exists(dir, "audit.json"):
		return auditFigures(t, dir)
	case exists(dir, "compare.json"):
		return comparisonFigures(t, dir)
	case exists(dir, "hunt.json"):
		return huntFigures(t, dir)
	default:
		return suiteFigures(t, dir)
	}
}

func comparisonFigures(t *testing.T, dir string) (figures []string) {
	var c reports.Comparison
	decode(t, &c, dir, "compare.json")
	s := c.Scenarios[0]
	for _, setting := range s.Settings {
		figures = append(figures, setting.Name)
	}
	return append(figures, s.Name, s.Broke[0], s.Figures[0].A.String(), s.Figures[0].B.String())
}

func runFigures(t *testing.T, dir string) []string {
	var r checker.Result
	decode(t, &r, dir, "result.json")
	figures := []string{
		strings.ToUpper(r.Verdict),
		humanize.Comma(r.Counts.Sent) + " sent", humanize.Comma(r.Counts.Acked) + " acknowledged",
	}
	if r.Cluster.Driven {
		figures = append(figures, fmt.Sprint("Seed ", r.Seed))
	}
	for _, a := range r.Anomalies {
		if !a.Allowed && r.Verdict == checker.Violation {
			figures = append(figures, a.Kind, humanize.Comma(a.Count)+" case")
		}
	}
	return figures
}

func auditFigures(t *testing.T, dir string) []string {
	var audit struct {
		Client, Command string
		Assumed, Rules  []string
		Change          []struct{ Text string }
		Held            struct{ Against []struct{ Text string } }
		Proof           *struct{ Dir string }
	}
	decode(t, &audit, dir, "audit.json")
	figures := append(runFigures(t, dir), audit.Client, audit.Command)
	figures = append(append(figures, audit.Assumed...), audit.Rules...)
	for _, line := range append(audit.Change, audit.Held.Against...) {
		figures = append(figures, line.Text)
	}
	if audit.Proof != nil {
		figures = append(figures, runFigures(t, filepath.Join(dir, audit.Proof.Dir))...)
	}
	return figures
}

func huntFigures(t *testing.T, dir string) []string {
	var hunt struct {
		Seed, Runs, Passed, Inconclusive, Errors, States int64
		Faults                                           []struct {
			Kind                           string
			Runs, Fired, Landings, Exposed int64
		}
		Findings []struct{ Runs int64 }
	}
	decode(t, &hunt, dir, "hunt.json")
	n := humanize.Comma
	figures := []string{
		fmt.Sprint("Seed ", hunt.Seed), "Runs " + n(hunt.Runs) + " With",
		fmt.Sprintf("Passed %s Inconclusive %s With an error %s States reached %s ",
			n(hunt.Passed), n(hunt.Inconclusive), n(hunt.Errors), n(hunt.States)),
	}
	for _, f := range hunt.Faults {
		landed := strings.Replace(n(f.Landings)+" of "+n(f.Fired), "0 of 0", "never fired", 1)
		figures = append(figures, fmt.Sprintf("%s %s %s %s ", f.Kind, n(f.Runs), landed, n(f.Exposed)))
	}
	for _, f := range hunt.Findings {
		figures = append(figures, fmt.Sprintf("In %s of %s run", n(f.Runs), n(hunt.Runs)))
	}
	return figures
}

func suiteFigures(t *testing.T, dir string) (figures []string) {
	var suite struct {
		Runs []struct {
			Scenario, Kafka, Expected string
			Result                    *checker.Result
		}
		Totals struct{ Runs, Unexpected, Skipped, Errors int }
	}
	decode(t, &suite, dir, "suite.json")
	tried, surprises := suite.Totals.Runs-suite.Totals.Skipped, suite.Totals.Unexpected+suite.Totals.Errors
	for _, run := range suite.Runs {
		switch {
		case run.Expected == "": // a missing shard
			tried--
			surprises--
		case run.Result != nil:
			row := fmt.Sprintln(run.Scenario, run.Kafka, run.Result.Seed, run.Expected, run.Result.Verdict)
			figures = append(figures, strings.Join(strings.Fields(row), " "))
		}
	}
	if surprises == 0 {
		return append(figures, fmt.Sprint(tried, " runs ended as expected"))
	}
	return append(figures, fmt.Sprint(surprises, " of ", tried, " runs did not end as expected"))
}
