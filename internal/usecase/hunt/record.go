package hunt

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
	"github.com/ordeal-harness/ordeal/reports"
	"github.com/ordeal-harness/ordeal/scenarios"
)

// attempt is one finished run of a hunt.
type attempt struct {
	scenario *scenarios.Scenario
	dir      string
	// client is empty unless the hunt has several.
	client string
	// result may be nil if err is not.
	result    *checker.Result
	err       error
	newStates int
}

// record counts a run, and keeps its folder if it is a new finding, the first error, or has a problem.
func (h *Hunt) record(summary *Summary, a attempt) error {
	outcome, keepAs := summary.count(a)
	summary.addExplored(a.result, a.newStates)
	if a.err == nil && keepAs == "" {
		keepAs = summary.noteProblem(problemOf(a.result))
	}
	var faults []string
	for _, f := range a.scenario.Faults {
		faults = append(faults, f.Kind)
	}
	if a.client != "" {
		outcome += ", with " + a.client
	}
	h.Runner.Note(fmt.Sprintf("run %d at %.0f s, %v, %d new states: %s",
		summary.Runs, summary.Seconds, faults, a.newStates, outcome))
	if keepAs != "" {
		return os.Rename(a.dir, filepath.Join(h.Dir, keepAs))
	}
	return os.RemoveAll(a.dir)
}

// count adds a run to the totals. It returns the run's outcome in words, and the name to keep its folder under, or "".
func (s *Summary) count(a attempt) (outcome, keepAs string) {
	s.Runs++
	anomalies := run.Violations(a.result)
	switch {
	case len(anomalies) > 0:
		return s.countFinding(anomalies, a)
	case a.err != nil:
		s.Errors++
		if s.Errors == 1 {
			keepAs = "error"
		}
		return "error: " + a.err.Error(), keepAs
	case a.result.Verdict == checker.Pass:
		s.Passed++
		return "pass", ""
	}
	s.Inconclusive++
	return "inconclusive: " + a.result.Reasons[0], ""
}

// covering returns the first finding that has all these anomalies with that client, or nil.
func (s *Summary) covering(anomalies []string, client string) *reports.Finding {
	for _, known := range s.Findings {
		isNew := func(anomaly string) bool { return !slices.Contains(known.Anomalies, anomaly) }
		if known.Client == client && !slices.ContainsFunc(anomalies, isNew) {
			return known
		}
	}
	return nil
}

func (s *Summary) countFinding(anomalies []string, a attempt) (outcome, keepAs string) {
	if known := s.covering(anomalies, a.client); known != nil {
		known.Runs++
		return strings.Join(anomalies, ", ") + " again", ""
	}
	keepAs = fmt.Sprintf("finding-%d-%s", len(s.Findings)+1, anomalies[0])
	s.Findings = append(s.Findings, &reports.Finding{
		Anomalies: anomalies, Dir: keepAs, Seconds: s.Seconds, Runs: 1, Result: a.result,
		Client: a.client, Unconfirmed: a.result.Cluster.Driven && !a.result.Cluster.Replicates,
	})
	return "FOUND " + strings.Join(anomalies, ", "), keepAs
}
