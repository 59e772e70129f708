package service

import (
	"strings"
	"testing"
	"time"

	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
	"github.com/ordeal-harness/ordeal/workloads/internal/record"
)

func TestTheQuietThatEvidenceNeeds(t *testing.T) {
	const patience, never = time.Second, 0
	overtaken := gaps{missing: true}
	atTheEnd := gaps{missing: true, mayBeLate: true}
	committed := func(e evidence) evidence {
		e.commits = true
		e.committed = true
		return e
	}
	through := func(e evidence) evidence {
		e.sentinelsThrough = true
		e.readsLog = true
		return e
	}
	for name, c := range map[string]struct {
		evidence
		want time.Duration
	}{
		"all is committed and done":               {committed(evidence{}), patience},
		"a committed record was passed over":      {committed(evidence{gaps: overtaken}), patience},
		"the last records were passed over":       {committed(through(evidence{gaps: atTheEnd})), patience},
		"it commits first, and may write later":   {committed(evidence{gaps: atTheEnd}), longQuiet},
		"a committed state":                       {committed(evidence{hasState: true}), patience},
		"it never commits, and has lost one":      {through(evidence{gaps: atTheEnd}), patience},
		"its last commit is not due yet":          {through(evidence{commits: true}), patience},
		"it holds a commit back for a retry":      {through(evidence{commits: true, gaps: overtaken}), longQuiet},
		"its state may wait for the next commit":  {through(evidence{commits: true, hasState: true}), longQuiet},
		"sentinels may miss a later stage's part": {evidence{sentinelsThrough: true}, longQuiet},
		"a filter commits only what it passes":    {evidence{commits: true}, longQuiet},
		"it is only quiet":                        {evidence{commits: true, gaps: atTheEnd}, never},
		"it is only quiet, and never commits":     {evidence{gaps: atTheEnd}, never},
		"a state that is not committed":           {evidence{commits: true, hasState: true}, never},
	} {
		if quiet, enough := c.quietNeeded(patience); quiet != c.want || enough != (c.want != never) {
			t.Errorf("%s: got %s and %t, want %s", name, quiet, enough, c.want)
		}
	}
}

// Each word is an input: its key, or s for a sentinel, and whether its effect is had (+), missing (-) or not owed (.).
func TestAMissingEffectMayBeLateUntilItsKeyHasMovedOn(t *testing.T) {
	entities := map[byte]uint32{'a': 0, 'b': 1, 's': environment.SentinelEntity}
	for inputs, want := range map[string]gaps{
		"a+ b+ a.":    {},
		"a+ s-":       {},
		"a- b+ a+":    {missing: true},
		"a+ a- b+":    {missing: true, mayBeLate: true},
		"a- a.":       {missing: true, mayBeLate: true},
		"b- a- a+ s+": {missing: true, mayBeLate: true},
	} {
		env := &environment.Environment{}
		words := strings.Fields(inputs)
		for _, word := range words {
			env.Inputs.Add(record.Record{ID: env.IDs.Add(1), Entity: entities[word[0]]})
		}
		is := func(mark byte) func(uint64) bool { return func(id uint64) bool { return words[id-1][1] == mark } }
		if got := findGaps(env, is('-'), is('+')); got != want {
			t.Errorf("%s: got %+v, want %+v", inputs, got, want)
		}
	}
}
