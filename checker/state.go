package checker

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	ledgerSink = "ledger"
	statusSink = "status"
)

// expectedState is what an entity's value should be.
type expectedState struct {
	// value is the ledger's sum, or one of the statuses that may come last.
	value int64
	// last is the entity's last record plus one, or zero if it has none.
	last int32
	// deleted says that value is that of a tombstone.
	met, deleted bool
}

// sinkState: a sink ends as if each logged record had been applied once, in send order.
//
// The evidence is the sink's own final state, once the group has drained complete logs. Where
// senders were concurrent, several records may come last, and the status of any of them is right.
func (c *check) sinkState() {
	if c.withoutProcessing() {
		return
	}
	c.notApplicable = "no group has a sink that keeps state"
	for _, g := range c.Groups {
		if g.Sink == "" && !keepsState(g) {
			continue
		}
		c.notApplicable = ""
		switch drained := c.drainedLogs(g); {
		case drained && keepsState(g):
			c.compareEffectState(g)
		case drained:
			c.compareState(g)
		case c.policy.forbids(anomaly.WrongState, false):
			c.inconclusive("the group %s did not drain complete logs, so its sink's state cannot be judged", g.Name)
		}
	}
}

func (c *check) compareState(g *facts.Group) {
	for key, want := range c.expectedStates(g) {
		state := g.State[history.Name(key)]
		has := "no value"
		got := int64(0)
		if state != nil {
			has = fmt.Sprint(state.Value)
			got = state.Value
		} else if want.last == 0 {
			continue
		}
		c.examined++
		if want.met || g.Sink == ledgerSink && got == want.value {
			continue
		}
		c.addAnomaly(anomaly.WrongState, false, func() evidence {
			ev := evidence{time: c.End, group: g.Name}
			should := "none"
			if want.last > 0 {
				ev.records = []recordRef{recordOnly(int(want.last) - 1)}
			}
			if want.last > 0 && !want.deleted {
				should = fmt.Sprint(want.value)
			}
			if state != nil {
				ev.events = []int64{state.Position}
			}
			ev.summary = fmt.Sprintf("the %s of %s has %s for key %s, and the right value is %s",
				g.Sink, g.Name, has, c.text(int64(key)), should)
			return ev
		})
	}
}

// expectedStates is indexed by key.
func (a *analysis) expectedStates(g *facts.Group) []expectedState {
	expected := make([]expectedState, a.Names)
	inputs := column.NewBits(a.Records())
	logged := a.newFrontier(true)
	for _, partition := range g.Inputs {
		a.firstCopies(partition, func(_, record int) {
			if root := a.Root(record); inputs.Add(root) && g.Sink == statusSink {
				logged.add(root, 0)
			}
		})
	}
	for record := range a.Sent {
		if !inputs.Has(record) {
			continue
		}
		key := a.Sends.Key.At(record)
		value := a.Sends.Value.At(record)
		want := &expected[key]
		want.last = int32(record + 1)
		if g.Sink == ledgerSink {
			want.value += value
		} else if logged.add(record, 0) < 0 {
			state := g.State[history.Name(key)]
			want.value = value
			want.deleted = a.Tombstone(record)
			gone := want.deleted || a.Log.MayBeDeleted(a.Log.First(record))
			want.met = want.met || state != nil && state.Value == value && !want.deleted || state == nil && gone
		}
	}
	return expected
}
