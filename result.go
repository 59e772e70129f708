package ordeal

import (
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
)

// The verdicts of a [Result].
const (
	// Pass says that the records met the faults, that each check could have failed, and that none did.
	Pass = checker.Pass
	// Violation says that the history proves an anomaly that the claim forbids.
	Violation = checker.Violation
	// Inconclusive says that the run shows neither. The result's Reasons say why.
	Inconclusive = checker.Inconclusive
)

// Result is the verdict of a run, with its evidence. It has the fields of result.json.
type Result struct {
	*checker.Result
	// Dir is the run folder, which `ordeal replay` and `ordeal shrink` take.
	Dir string
	// Report is the path of the HTML report in it.
	Report string
}

// Passed says whether the claim held. An inconclusive run has not passed.
func (r *Result) Passed() bool { return r.Verdict == Pass }

// Violations lists the kinds of anomaly that break the claim, such as "lost-write".
func (r *Result) Violations() []string { return run.Violations(r.Result) }

// Diagnosis gives the cause of a violation and its fix, as far as the history shows them. It is nil
// for any other verdict.
func (r *Result) Diagnosis() *reports.Diagnosis { return reports.Diagnose(r.Result) }

// String returns what `ordeal run` prints: the verdict, the anomalies, their cause and fix, and the
// report's path. Its wording may change.
func (r *Result) String() string {
	var text strings.Builder
	_ = reports.WriteVerdict(&text, r.Result, r.Report, false) // a Builder takes every write
	return strings.TrimSuffix(text.String(), "\n")
}
