package compare

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports"
)

// A difference is real if each side has leastRuns, and the least of one side is the most of the other times factor,
// plus margin seconds. That the ranges merely lie apart would happen by chance to some figure of most suites.
const (
	leastRuns = 3
	factor    = 1.5
	margin    = 0.25
)

var figures = []struct {
	name string
	of   func(*checker.Availability) float64
}{
	{"longest_write_stall", func(a *checker.Availability) float64 { return a.LongestWriteStall }},
	{"longest_read_stall", func(a *checker.Availability) float64 { return a.LongestReadStall }},
	{"latency_p99", func(a *checker.Availability) float64 { return a.Latency.P99 }},
}

func compareFigures(a, b []*checker.Result) (compared []reports.ComparedFigure) {
	for _, f := range figures {
		inA, inB := spreadOf(a, f.of), spreadOf(b, f.of)
		if inA.Runs == 0 || inB.Runs == 0 {
			continue
		}
		apart := inB.Least >= factor*inA.Most+margin || inA.Least >= factor*inB.Most+margin
		compared = append(compared, reports.ComparedFigure{
			Name: f.name, A: inA, B: inB, Real: apart && min(inA.Runs, inB.Runs) >= leastRuns,
		})
	}
	return compared
}

func spreadOf(results []*checker.Result, figure func(*checker.Availability) float64) reports.Spread {
	var values []float64
	for _, r := range results {
		if r != nil && r.Availability != nil {
			values = append(values, figure(r.Availability))
		}
	}
	n := len(values)
	if n == 0 {
		return reports.Spread{}
	}
	slices.Sort(values)
	return reports.Spread{Runs: n, Least: values[0], Median: (values[(n-1)/2] + values[n/2]) / 2, Most: values[n-1]}
}
