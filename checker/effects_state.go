package checker

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// rightValues holds what a key's state may be. The zero value is that of a key which has had no record.
type rightValues struct {
	// once is the value if each record counts once, and repeated the value with the repeats of the stage before.
	once, repeated int64
	// others may come last too.
	others []int64
	// last is the key's last record plus one.
	last int
}

func (r rightValues) has(value int64) bool {
	return value == r.once || value == r.repeated || slices.Contains(r.others, value)
}

// compareEffectState: each key's final value is the sum, the count or the last of its amounts in the log.
//
// The evidence is the service's own final state. The log settles which sends of unknown outcome count, and has no
// aborted one. No amount is 0, so a key with no value is the same as one whose value is 0. A later stage answers only
// for what the stage before passed on, and may count that one's repeats or drop them.
func (c *check) compareEffectState(g *facts.Group) {
	if c.duties[g].silent {
		return
	}
	if g.Effect.State != history.StateLast && c.policy.Delivery != history.ExactlyOnce {
		c.inconclusive("under %s, the %s in %s has no one right value; claim %s",
			c.policy.Delivery, g.Effect.State, g.Effect.Source, history.ExactlyOnce)
	}
	right := c.rightValues(g)
	for key := range g.State {
		if _, known := right[key]; !known && !strings.HasPrefix(c.Text(key), history.HarnessKeyPrefix) {
			right[key] = rightValues{}
		}
	}
	// A sum that is rechecked under another claim may rightly be off.
	excused := g.Effect.State != history.StateLast && c.policy.Delivery != history.ExactlyOnce
	for _, key := range slices.Sorted(maps.Keys(right)) {
		c.examined++
		state := g.State[key]
		want := right[key]
		if state == nil && want.has(0) || state != nil && state.Outcome != history.Fail && want.has(state.Value) {
			continue
		}
		c.addAnomaly(anomaly.WrongState, excused, func() evidence { return c.stateEvidence(g, key, want) })
	}
}

func (a *analysis) stateEvidence(g *facts.Group, key history.Name, want rightValues) evidence {
	ev := evidence{time: a.End, group: g.Name, state: &State{Key: a.Text(key), Expected: want.once}}
	has := "no value"
	if state := g.State[key]; state != nil {
		ev.events = []int64{state.Position}
		has = a.Text(state.Text)
		if state.Outcome != history.Fail {
			has = fmt.Sprint(state.Value)
			ev.output = a.Text(state.Text)
			ev.state.Found = &state.Value
		}
	}
	should := "no input of that key is owed there"
	if want.last > 0 {
		ev.records = []recordRef{recordOnly(want.last - 1)}
		of := map[string]string{
			history.StateSum:   "the sum of its amounts",
			history.StateCount: "the count of its inputs",
			history.StateLast:  "its last amount",
		}
		should = fmt.Sprintf("%s is %d", of[g.Effect.State], want.once)
	}
	ev.summary = fmt.Sprintf("for key %s, %s has %s, and %s", a.Text(key), g.Effect.Source, has, should)
	return ev
}

func (a *analysis) rightValues(g *facts.Group) map[history.Name]rightValues {
	d := a.duties[g]
	right := map[history.Name]rightValues{}
	a.eachInput(g, func(_, record int) {
		if !d.owes(record) {
			return
		}
		key := history.Name(a.Sends.Key.At(record))
		want := right[key]
		want.last = record + 1
		value := a.Sends.Value.At(record)
		if g.Effect.State == history.StateCount {
			value = 1
		}
		if g.Effect.State == history.StateLast {
			want.once = 0
			want.repeated = 0
		}
		want.once += value
		want.repeated += value
		if g.Effect.State != history.StateLast {
			want.repeated += value * int64(d.passedOn[record])
		}
		right[key] = want
	})
	if g.Effect.State == history.StateLast {
		a.addOtherLasts(g, right)
	}
	return right
}

// addOtherLasts adds each key's last amount in each partition that the stage reads, with copies and without. Nothing
// orders two partitions, and a service may apply a second copy or drop it.
func (a *analysis) addOtherLasts(g *facts.Group, right map[history.Name]rightValues) {
	type place struct {
		key       history.Name
		partition int
		of        *facts.Observations
		copies    bool
	}
	d := a.duties[g]
	lasts := map[place]int64{}
	see := func(in *facts.Observations, row int, copies bool) {
		if record := in.Record(row); record < a.Sent && a.Log.Holds(record) && d.owes(record) {
			key := history.Name(a.Sends.Key.At(record))
			lasts[place{key, in.Partition.Int(row), in, copies}] = a.Sends.Value.At(record)
		}
	}
	a.eachInput(g, func(entry, _ int) { see(&a.Entries, entry, false) })
	for _, partition := range g.Inputs {
		for _, row := range a.Log.Of(partition) {
			see(&a.Entries, int(row), true)
		}
	}
	if up := d.upstream; up != nil {
		for _, row := range up.Firsts {
			see(&a.Processes, int(row), false)
		}
		for _, row := range slices.Sorted(slices.Values(slices.Concat(up.Firsts, up.Repeats))) {
			see(&a.Processes, int(row), true)
		}
	}
	for at, value := range lasts {
		want := right[at.key]
		want.others = append(want.others, value)
		right[at.key] = want
	}
}

// leaveStateUnchecked notes that a state does not show what became of each record.
func (c *check) leaveStateUnchecked(kind anomaly.Kind, g *facts.Group) {
	switch {
	case !keepsState(g):
	case g.Effect.State == history.StateLast:
		c.leaveUnchecked(kind, g.Effect.Source+" shows only each key's last record")
	case kind == anomaly.KeyReorder || kind == anomaly.TotalReorder:
		c.leaveUnchecked(kind, fmt.Sprintf("the %s in %s is the same in any order", g.Effect.State, g.Effect.Source))
	}
}

// markOnlyStates marks the check as not applicable if no group shows each record's effect.
func (c *check) markOnlyStates() {
	if !slices.ContainsFunc(c.Groups, hasEachRecord) {
		c.notApplicable = "only each key's final state is known, which sink-state compares"
	}
}
