package effects

import (
	"slices"
)

// Awaits says whether an input is still owed an effect in this stage, as far as its sources have been read. It knows
// nothing of a state, nor of what an earlier stage has passed on.
func (r *Recorder) Awaits(id uint64) bool {
	diverted := func(e *entry) bool { return e.spec.Instead && e.had.Has(id) }
	awaits := func(e *entry) bool {
		if e.spec.Instead || e.spec.State != "" || e.had.Has(id) {
			return false
		}
		input, sent := e.input(id)
		owed, _ := e.when.Holds(input) // Finish reports the error
		return sent && owed
	}
	return slices.ContainsFunc(r.entries, awaits) && !slices.ContainsFunc(r.entries, diverted)
}
