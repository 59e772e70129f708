package service

import (
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// longQuiet is the quiet that weak evidence needs. It outlasts the default session of 45 s, after which a dead
// member's records are done again, and it ends before the drain would call it a stall.
const longQuiet = 50 * time.Second

// evidence is what a stage has shown of being done with its input.
type evidence struct {
	// commits says that it has ever committed, and committed that no record follows its commits.
	commits, committed bool
	// sentinelsThrough says that the last record of each partition of the log is a sentinel that has had its effect.
	// Only if it readsLog does that cover each partition of its own input.
	sentinelsThrough, readsLog bool
	// hasState says that it has an effect which names no input, so that nothing shows whether one is missing.
	hasState bool
	gaps
}

// gaps describes the inputs that lack an effect which they are owed.
type gaps struct {
	missing bool
	// mayBeLate says that, for one of them, no later input of its key has had its effects either.
	mayBeLate bool
}

// quietNeeded returns how long the stage must have been quiet to be done. enough is false if no quiet would show that.
func (e evidence) quietNeeded(patience time.Duration) (quiet time.Duration, enough bool) {
	switch {
	case e.committed && (e.sentinelsThrough || !e.mayBeLate):
		return patience, true
	case e.sentinelsThrough && e.readsLog && !e.hasState && (!e.missing || !e.commits):
		return patience, true // it commits late or never, and no commit is held back for what is missing
	case e.committed:
		return longQuiet, true // it may commit first and write much later
	case e.sentinelsThrough:
		return longQuiet, true // it may still be retrying what it has not committed
	case !e.hasState && !e.mayBeLate:
		return longQuiet, true // a filter may commit nothing for the last records, which it drops
	}
	return 0, false
}

// findGaps looks at each of the workload's records. Sentinels are owed nothing, since a filter may drop them.
func findGaps(env *environment.Environment, awaited, done func(id uint64) bool) (g gaps) {
	overtaken := map[uint32]bool{}
	for id := env.IDs.Load(); id > 0 && !g.mayBeLate; id-- {
		input, sent := env.Inputs.Get(id)
		switch {
		case !sent || input.Entity >= environment.SentinelEntity:
		case awaited(id):
			g.missing = true
			g.mayBeLate = !overtaken[input.Entity]
		case done(id):
			overtaken[input.Entity] = true
		}
	}
	return g
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
