package audit

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/spelling"
)

const testItself = "`ordeal init` starts a scenario that tests the service itself"

// Rest is the answer on all but the properties that cannot be modelled.
type Rest struct {
	Verdict string `json:"verdict"`
	Held    Held   `json:"held"`
}

// unmodelled lists the properties that cannot be modelled.
func (a *Audit) unmodelled() []Setting {
	all := []Setting{}
	for _, m := range a.models {
		for _, file := range m.files {
			_, _, unmodelled := file.settings()
			for _, s := range unmodelled {
				s.Role, s.Matters = m.label(s.Role), a.matters(s, a.Claim)
				same := func(other Setting) bool {
					other.Role = s.Role // One file may serve both roles.
					return other == s
				}
				if !slices.ContainsFunc(all, same) {
					all = append(all, s)
				}
			}
		}
	}
	for _, s := range a.models.clashes() {
		s.Matters = a.matters(s, a.Claim)
		all = append(all, s)
	}
	return all
}

// matters reports whether a property that cannot be modelled keeps a claim from passing. A client's names are
// case-sensitive, and so is --ignore.
func (a *Audit) matters(s Setting, c history.Claim) bool {
	return s.impact.mayBreak(c) && !slices.Contains(a.Ignore, s.Name)
}

// idleIgnores warns of each name in --ignore that drops nothing.
func (a *Audit) idleIgnores(unmodelled []Setting) (warnings []string) {
	for _, name := range a.Ignore {
		if !slices.ContainsFunc(unmodelled, func(s Setting) bool { return s.Name == name }) {
			warnings = append(warnings, fmt.Sprintf(
				"--ignore %s has no effect: it takes the exact name of a property that is not modelled",
				spelling.Quote(name)))
		}
	}
	return warnings
}

// unmodelledReasons says which properties keep the claim from passing.
func (r *Report) unmodelledReasons() (reasons []string) {
	for _, s := range r.Unmodelled {
		if s.Matters {
			reasons = append(reasons, fmt.Sprintf("%s cannot be modelled: %s (--ignore %[1]s goes on without it)",
				s.Name, s.Why))
		}
	}
	if len(reasons) > 0 {
		reasons[len(reasons)-1] += "; " + testItself
	}
	return reasons
}

// rest returns nil if the result is already about every property that matters.
func (r *Report) rest(result *checker.Result, held Held) *Rest {
	unmodelled := r.unmodelledReasons()
	if len(unmodelled) == 0 {
		return nil
	}
	isOther := func(reason string) bool { return !slices.Contains(unmodelled, reason) }
	if result.Verdict == checker.Inconclusive && !slices.ContainsFunc(result.Reasons, isOther) {
		return &Rest{checker.Pass, held}
	}
	return &Rest{result.Verdict, held}
}
