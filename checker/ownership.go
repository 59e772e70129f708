package checker

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// ownership: in one generation of a group, a partition has one owner.
//
// The evidence is a member that is given a partition which another holds in the same generation.
// A frozen member still holds its partitions in an older one, and a static member that replaces a
// crashed one takes over its generation.
func (q *inquiry) ownership() {
	type title struct {
		group      history.Name
		partition  int
		generation int64
	}
	holders := map[title]*facts.Placed{}
	titles := map[history.Name]map[int]title{} // by client and partition
	give := func(client history.Name, partition int) {
		if t, held := titles[client][partition]; held && holders[t] != nil && holders[t].Client == client {
			delete(holders, t)
		}
		delete(titles[client], partition)
	}
	for i := range q.Others {
		switch e := &q.Others[i]; e.Type {
		case history.Crash:
			for partition := range titles[e.Client] {
				give(e.Client, partition)
			}
		case history.Revoke:
			give(e.Client, q.PartitionOf(e))
		case history.Assign, history.Keep:
			t := title{e.Group, q.PartitionOf(e), e.Value}
			give(e.Client, t.partition)
			if t.generation <= 0 {
				continue
			}
			q.examined++
			if other := holders[t]; other != nil {
				q.note(anomaly.DualOwner, false, func() clue {
					return clue{
						summary: fmt.Sprintf("%s and %s both own %s in generation %d of %s",
							q.Text(other.Client), q.Text(e.Client), q.place(t.partition), t.generation, q.Text(e.Group)),
						time: e.Time.Microseconds(), events: []int64{other.Position, e.Position},
					}
				})
				continue
			}
			if titles[e.Client] == nil {
				titles[e.Client] = map[int]title{}
			}
			holders[t] = e
			titles[e.Client][t.partition] = t
		}
	}
	if q.examined == 0 {
		q.notApplicable = "the history has no assignment with a generation"
	}
}
