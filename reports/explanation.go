package reports

import (
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports/internal/cause"
)

// explanationView explains one violation by one example.
type explanationView struct {
	Diagnosis
	// FixLines is the fix with a heading for each place that it changes.
	FixLines []string
	// InCode says that the fix is in the words of the service's library, which are too long for a summary.
	InCode bool
	// Page is the link to porcupine's picture, or empty.
	Page string
	// Input and Output are a record of the user's service, and the effect that is wrong.
	Input, Output string
	Diagram       *diagram
	Story         story

	example checker.Example
	records []followed
}

// viewExplanation returns nil unless the verdict is a violation.
func viewExplanation(r *checker.Result) *explanationView {
	x := cause.Explain(r)
	if x == nil {
		return nil
	}
	v := &explanationView{
		Diagnosis: diagnosisOf(x), Input: escape(x.Example.Input), Output: escape(x.Example.Output), example: x.Example,
	}
	if x.Example.State == nil { // a wrong state's record is only its key's last, and need not be at fault
		v.records = follow(r, x.Example)
		// Only these kinds are about the workload's record, whichever copy of it took effect.
		if !slices.Contains([]string{"key-reorder", "total-reorder", "redelivery"}, x.Kind) {
			for i := range v.records {
				v.records[i].Origin = nil
			}
		}
		v.Diagram = drawRecords(x.Kind, x.Example.Effect != "", v.records, namePlaces(r, v.records))
		v.Story = tell(r, x, v.records)
	}
	for _, fix := range x.Fixes {
		v.InCode = v.InCode || fix.Library != ""
		v.FixLines = append(v.FixLines, "# "+fix.Place())
		v.FixLines = append(v.FixLines, escapeAll(fix.Settings)...)
	}
	if _, drawn := r.Pages[x.Example.Page]; drawn {
		v.Page = href(x.Example.Page)
	}
	return v
}

// Settings returns the fix on one line.
func (v explanationView) Settings() string { return strings.Join(v.Fix, "; ") }
