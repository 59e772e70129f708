package checker

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

const (
	ledgerSink = "ledger"
	statusSink = "status"
)

// rightState is what an entity's value should be.
type rightState struct {
	// value is the ledger's sum, or one of the statuses that may come last.
	value int64
	// last is the entity's last record plus one, or zero if it has none.
	last int32
	met  bool
}

// sinkState: a sink ends as if each logged record had been applied once, in send order.
//
// The evidence is the sink's own final state, once the group has drained complete logs. Where
// senders were concurrent, several records may come last, and the status of any of them is right.
func (q *inquiry) sinkState() {
	if q.withoutProcessing() {
		return
	}
	q.notApplicable = "no group has a sink that keeps state"
	for _, g := range q.Groups {
		if g.Sink == "" {
			continue
		}
		q.notApplicable = ""
		unfinished := slices.ContainsFunc(g.Owed, func(partition int) bool {
			drained, said := g.Drained[partition]
			return !said || drained < q.Partitions[partition].End || !q.Log.Complete(q.Partitions[partition].Topic)
		})
		switch {
		case !unfinished:
			q.compareState(g)
		case q.policy.forbids(anomaly.WrongState, false):
			q.doubt("the group %s did not drain complete logs, so its sink's state cannot be judged", g.Name)
		}
	}
}

func (q *inquiry) compareState(g *facts.Group) {
	for key, right := range q.rightStates(g) {
		state := g.State[history.Name(key)]
		has := "no value"
		got := int64(0)
		if state != nil {
			has = fmt.Sprint(state.Value)
			got = state.Value
		} else if right.last == 0 {
			continue
		}
		q.examined++
		if right.met || g.Sink == ledgerSink && got == right.value {
			continue
		}
		q.note(anomaly.WrongState, false, func() clue {
			c := clue{time: q.End, group: g.Name}
			want := "none"
			if right.last > 0 {
				c.roles = []role{q.whole(int(right.last) - 1)}
				want = fmt.Sprint(right.value)
			}
			if state != nil {
				c.events = []int64{state.Position}
			}
			c.summary = fmt.Sprintf("the %s of %s has %s for key %s, and the right value is %s", g.Sink, g.Name, has, q.text(int64(key)), want)
			return c
		})
	}
}

// rightStates is indexed by key.
func (t *trial) rightStates(g *facts.Group) []rightState {
	rights := make([]rightState, t.Names)
	owed := column.NewBits(t.Records())
	logged := t.newFrontier(true)
	for _, partition := range g.Owed {
		t.firstCopies(partition, func(_, record int) {
			if root := t.Root(record); owed.Add(root) && g.Sink == statusSink {
				logged.add(root, 0)
			}
		})
	}
	for record := range t.Sent {
		if !owed.Has(record) {
			continue
		}
		key := t.Sends.Key.At(record)
		value := t.Sends.Value.At(record)
		right := &rights[key]
		right.last = int32(record + 1)
		if g.Sink == ledgerSink {
			right.value += value
		} else if logged.add(record, 0) < 0 {
			state := g.State[history.Name(key)]
			right.value = value
			right.met = right.met || state != nil && state.Value == value
		}
	}
	return rights
}
