package hunt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports"
)

// keptPerProblem bounds the disk that a problem takes if it comes in every run.
const keptPerProblem = 5

// problemOf returns a run's last problem, which is the one that ended it, or else its first incident, or nil.
func problemOf(r *checker.Result) *reports.Problem {
	if len(r.Problems) > 0 {
		last := r.Problems[len(r.Problems)-1]
		line, _, _ := strings.Cut(last.Text, "\n")
		return &reports.Problem{Summary: line, Fingerprint: last.Code + " " + fingerprint(line)}
	}
	if len(r.Incidents) == 0 {
		return nil
	}
	p := &reports.Problem{Summary: r.Incidents[0].Summary, Recovered: true}
	for _, incident := range r.Incidents {
		p.Fingerprint += incident.Kind + " "
	}
	return p
}

// noteProblem counts a problem, which may be nil. It returns the name under which to keep its run, or "".
func (s *Summary) noteProblem(p *reports.Problem) (keep string) {
	if p == nil {
		return ""
	}
	same := func(known *reports.Problem) bool { return known.Fingerprint == p.Fingerprint }
	at := slices.IndexFunc(s.Problems, same)
	if at < 0 {
		at = len(s.Problems)
		s.Problems = append(s.Problems, p)
	}
	p = s.Problems[at]
	p.Runs++
	if p.Runs <= keptPerProblem {
		keep = fmt.Sprintf("problem-%d-%d", at+1, p.Runs)
		p.Dirs = append(p.Dirs, keep)
	}
	return keep
}
