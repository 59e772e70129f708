package reports

import (
	"github.com/ordeal-harness/ordeal/checker"
)

// describeEffects says what each effect of the user's service was owed, and what it had.
func describeEffects(effects []checker.Effect) (lines []string) {
	for _, e := range effects {
		had := "owed to " + counted(e.Owed, "input") + ", and seen for " + number(e.Had)
		switch {
		case e.Instead:
			had = number(e.Had) + " landed here instead"
		case e.State != "":
			had = "each key's " + e.State + when(e.Owed > 0, ", of "+counted(e.Owed, "input"))
		}
		counts := joined(", ", had, ifAny(e.Exempt, " filtered out"), ifAny(e.Diverted, " landed elsewhere"),
			ifAny(e.Deduplicated, " dropped by idempotency key"))
		lines = append(lines, escape(joined(": ", e.Stage, e.Source, counts)))
	}
	return lines
}

// effectExamples follows the first example with its stage, and shows the first wrong effect beside its input.
func (s *screen) effectExamples(v runView) {
	first := v.firstExample()
	for _, a := range v.Forbidden {
		for _, e := range a.Examples {
			if e.Summary == first {
				s.field("stage", e.Stage)
				break
			}
		}
	}
	for _, a := range v.Forbidden {
		if len(a.Examples) == 0 || a.Examples[0].Output == "" {
			continue
		}
		e := a.Examples[0]
		if e.Summary != first {
			s.field("example", e.Summary)
			s.field("stage", e.Stage)
		}
		s.field("input", e.Input)
		s.field("effect", e.Output)
		return
	}
}
