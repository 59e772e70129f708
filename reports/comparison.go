package reports

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// ComparisonFiles are the names that WriteComparison takes in a folder.
const ComparisonFiles = comparisonFile + " " + indexFile

const comparisonFile = "compare.json"

// Comparison is two runs or suites side by side. Its JSON form is compare.json.
type Comparison struct {
	Version int `json:"version"`
	// Verdict is the worst of the scenarios'.
	Verdict   string             `json:"verdict"`
	A         string             `json:"a"`
	B         string             `json:"b"`
	Scenarios []ComparedScenario `json:"scenarios"`
	OnlyInA   []string           `json:"only_in_a,omitempty"`
	OnlyInB   []string           `json:"only_in_b,omitempty"`
}

// ComparedScenario is one that both sides ran.
type ComparedScenario struct {
	Name string `json:"name"`
	// Verdict is a violation if B broke a claim that A kept, and inconclusive if B was not shown to keep it.
	Verdict string `json:"verdict"`
	// A and B count each side's runs by their verdict.
	A map[string]int `json:"a"`
	B map[string]int `json:"b"`
	// Broke names the anomalies of a violation.
	Broke    []string          `json:"broke,omitempty"`
	Settings []ComparedSetting `json:"settings,omitempty"`
	Figures  []ComparedFigure  `json:"figures,omitempty"`
}

// ComparedSetting is one that differs. A side that does not set it has "".
type ComparedSetting struct {
	Scope string `json:"scope"`
	Name  string `json:"name"`
	A     string `json:"a"`
	B     string `json:"b"`
}

// ComparedFigure is a time on both sides. Real says that the repeats support a difference.
type ComparedFigure struct {
	Name string `json:"name"`
	A    Spread `json:"a"`
	B    Spread `json:"b"`
	Real bool   `json:"real"`
}

// Spread sums up the seconds of some runs.
type Spread struct {
	Runs   int     `json:"runs"`
	Least  float64 `json:"least"`
	Median float64 `json:"median"`
	Most   float64 `json:"most"`
}

func (s Spread) String() string {
	return fmt.Sprintf("%.2fs", s.Median) + when(s.Runs > 1, fmt.Sprintf(" (%.2f to %.2f)", s.Least, s.Most))
}

// comparedRow is a line of a scenario's table.
type comparedRow struct{ Name, A, B, Remark string }

type comparedView struct {
	Name  string
	Badge badge
	Rows  []comparedRow
}

type comparisonView struct {
	*Comparison
	Sentence string
	Views    []comparedView
}

func viewComparison(c *Comparison) comparisonView {
	v := comparisonView{Comparison: c, Sentence: map[string]string{
		checker.Pass:         "B keeps every claim that A kept",
		checker.Violation:    "B breaks a claim that A kept",
		checker.Inconclusive: "Some runs do not show whether B keeps what A kept",
	}[c.Verdict]}
	for _, s := range c.Scenarios {
		rows := []comparedRow{
			{"verdicts", countedVerdicts(s.A), countedVerdicts(s.B), strings.Join(s.Broke, ", ")},
		}
		for _, setting := range s.Settings {
			rows = append(rows, comparedRow{
				setting.Scope + " " + setting.Name, cmp.Or(setting.A, "not set"), cmp.Or(setting.B, "not set"), "",
			})
		}
		for _, f := range s.Figures {
			rows = append(rows, comparedRow{
				strings.ReplaceAll(f.Name, "_", " "), f.A.String(), f.B.String(), when(f.Real, "a real difference"),
			})
		}
		v.Views = append(v.Views, comparedView{s.Name, verdictBadge(s.Verdict), rows})
	}
	return v
}

func countedVerdicts(counts map[string]int) string {
	var parts []string
	for _, verdict := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(verdict, " ×", counts[verdict]))
	}
	return strings.Join(parts, ", ")
}

// WriteComparisonJSON writes the bytes of compare.json.
func WriteComparisonJSON(w io.Writer, c *Comparison) error { return encodeJSON(w, c) }

// WriteComparison writes compare.json and index.html into dir, which must exist and have neither.
func WriteComparison(dir string, c *Comparison) error {
	v := viewComparison(c)
	p := page{
		Kind: "compare", Badge: verdictBadge(c.Verdict), Heading: v.Sentence, Body: v,
		Files: []link{{comparisonFile, href(comparisonFile)}},
		Next: []nextStep{{
			"Open B's own report, which has each run's examples and causes. Type this where you compared the two.",
			shell.Ordeal("", "report", c.B),
		}},
	}
	return createAll(dir, []file{
		{comparisonFile, func(w io.Writer) error { return WriteComparisonJSON(w, c) }}, {indexFile, p.write},
	})
}

// WriteComparisonVerdict is WriteVerdict for a comparison.
func WriteComparisonVerdict(w io.Writer, c *Comparison, reportPath string, color bool) error {
	v := viewComparison(c)
	s := screen{color: color}
	for _, scenario := range v.Views {
		s.line(s.paint(scenario.Badge.ansi, scenario.Badge.Sign) + " " + s.paint("1", escape(scenario.Name)))
		for _, row := range scenario.Rows {
			s.line(escape(fmt.Sprintf("  %-21s %s → %s", row.Name, row.A, joined(": ", row.B, row.Remark))))
		}
	}
	verdict := verdictBadge(c.Verdict)
	s.line(s.paint(verdict.ansi, verdict.Sign+" "+verdict.Word) + "  " + v.Sentence)
	s.field("A", escape(c.A))
	s.field("B", escape(c.B))
	s.field("only in A", escape(strings.Join(c.OnlyInA, ", ")))
	s.field("only in B", escape(strings.Join(c.OnlyInB, ", ")))
	s.field("report", escape(reportPath))
	return s.flush(w)
}
