package hunt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// keptPerProblem bounds the disk that a problem takes if it comes in every run.
const keptPerProblem = 5

// Problem is something that went wrong in a run and is no anomaly, such as a broker that died unasked.
type Problem struct {
	// Summary describes its first occurrence.
	Summary string `json:"summary"`
	// Recovered says that it was an incident, after which the run went on.
	Recovered bool `json:"mended"`
	// Dirs are the folders of the first runs that had it, within the hunt's.
	Dirs []string `json:"dirs"`
	Runs int      `json:"runs"`
	// fingerprint is the same for two occurrences of one problem.
	fingerprint string
}

// problemOf returns a run's last problem, which is the one that ended it, or else its first incident, or nil.
func problemOf(r *checker.Result) *Problem {
	if len(r.Problems) > 0 {
		last := r.Problems[len(r.Problems)-1]
		line, _, _ := strings.Cut(last.Text, "\n")
		return &Problem{Summary: line, fingerprint: last.Code + " " + fingerprint(line)}
	}
	if len(r.Incidents) == 0 {
		return nil
	}
	p := &Problem{Summary: r.Incidents[0].Summary, Recovered: true}
	for _, incident := range r.Incidents {
		p.fingerprint += incident.Kind + " "
	}
	return p
}

// noteProblem counts a problem, which may be nil. It returns the name under which to keep its run, or "".
func (s *Summary) noteProblem(p *Problem) (keep string) {
	if p == nil {
		return ""
	}
	at := slices.IndexFunc(s.Problems, func(known *Problem) bool { return known.fingerprint == p.fingerprint })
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
