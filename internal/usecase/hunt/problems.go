package hunt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// keptPerProblem bounds the disk that a problem takes if it comes in every run.
const keptPerProblem = 5

// Problem is something that went wrong in a run and is no anomaly, such as a broker that died unasked.
type Problem struct {
	// Summary tells of the first.
	Summary string `json:"summary"`
	// Mended says that it was an incident, after which the run went on.
	Mended bool `json:"mended"`
	// Dirs are the folders of the first runs that had it, within the hunt's.
	Dirs []string `json:"dirs"`
	Runs int      `json:"runs"`
	// kind is the same for two cases of one problem.
	kind string
}

// problemOf returns a run's last problem, which is the one that ended it, or else its first incident, or nil.
func problemOf(dir string, r *checker.Result) (p *Problem) {
	if len(r.Incidents) > 0 {
		p = &Problem{Summary: r.Incidents[0].Summary, Mended: true}
		for _, incident := range r.Incidents {
			p.kind += incident.Kind + " "
		}
	}
	if r.Verdict == checker.Pass {
		return p
	}
	reader, err := history.Open(dir)
	if err != nil { // it has just been judged
		return p
	}
	defer reader.Close()
	for events, err := reader.Next(); err == nil; events, err = reader.Next() {
		for _, e := range events {
			if e.Type == history.Problem {
				line, _, _ := strings.Cut(reader.Text(e.Text), "\n")
				p = &Problem{Summary: line, kind: particular.ReplaceAllString(line, "")}
			}
		}
	}
	return p
}

// noteProblem counts a problem, which may be nil. It returns the name under which to keep its run, or "".
func (b *Bag) noteProblem(p *Problem) (keep string) {
	if p == nil {
		return ""
	}
	at := slices.IndexFunc(b.Problems, func(known *Problem) bool { return known.kind == p.kind })
	if at < 0 {
		at, b.Problems = len(b.Problems), append(b.Problems, p)
	}
	p = b.Problems[at]
	if p.Runs++; p.Runs <= keptPerProblem {
		keep = fmt.Sprintf("problem-%d-%d", at+1, p.Runs)
		p.Dirs = append(p.Dirs, keep)
	}
	return keep
}
