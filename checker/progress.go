package checker

import (
	"fmt"
	"slices"
	"time"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

const stallAfter = 60 * time.Second

// progress: while the cluster works, pending work gets done.
//
// The evidence is a fresh client that could write and read, after a minute in which no send was
// acknowledged, nothing was processed and no fault was repaired, with work waiting. If that client
// could not, the cluster was down, and the clients on trial are not to blame.
func (q *inquiry) progress() {
	if q.examined = int64(q.Sent); q.Imported() {
		q.examined, q.notApplicable = 0, "this format has no probe that tells a stall from an outage"
	}
	for _, probe := range q.Probes {
		if probe.Outcome != history.OK {
			q.doubt("a fresh client could not write and read: %s", q.Text(probe.Text))
			continue
		}
		if probe.Quiet < stallAfter.Microseconds() {
			continue
		}
		if record, waits := q.pending(probe.Position); record >= 0 {
			q.note(anomaly.Stall, false, func() clue {
				return clue{
					summary: fmt.Sprintf("nothing moved for %s while %s waited %s, and a fresh client could write and read", span(probe.Quiet), q.label(record), waits),
					time:    probe.Began.Microseconds() - probe.Quiet, roles: []role{q.whole(record)}, events: []int64{probe.Position},
				}
			})
		}
	}
}

// pending returns a record that was waiting at a position, and what for, or -1.
func (t *trial) pending(position int64) (record int, waits string) {
	crashed := map[int64]bool{}
	for _, e := range t.Others {
		if e.Type == history.Crash && e.Position < position {
			crashed[int64(e.Client)] = true
		}
	}
	for record := 0; record < t.Sent && t.Sends.Position.At(record) < position; record++ {
		if end := t.EndOf(record); (end < 0 || t.Ends.Position.At(end) > position) && !crashed[t.Sends.Client.At(record)] {
			return record, "for its acknowledgement"
		}
		if t.Acked(record) > position {
			continue
		}
		if at := slices.IndexFunc(t.Groups, func(g *facts.Group) bool {
			return !g.Done.Has(t.Root(record)) && slices.Contains(g.Topics, t.text(t.Sends.Topic.At(record)))
		}); at >= 0 {
			return record, "for " + t.Groups[at].Name
		}
	}
	return -1, ""
}
