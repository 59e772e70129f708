package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// A producer is dead once so many of its last sends have failed, over so many microseconds without a fault.
const (
	deadAfterSends = 10
	deadAfter      = 1_000_000
)

// clients: no client dies, and no send fails.
//
// Both are what a user would see, and neither breaks a guarantee: the client has said what went wrong. So each is an
// incident, unless the claim forbids it by name.
func (c *check) clients() {
	c.examined = int64(c.Sent)
	c.unit = "send"
	deaths := incident{Incident{Kind: anomaly.ClientDied.String()}}
	failures := incident{Incident{Kind: anomaly.FailedSend.String()}}
	note := func(kind anomaly.Kind, as *incident, time int64, example func() evidence) {
		switch {
		case c.policy.names(kind):
			c.addAnomaly(kind, false, example)
		case c.Imported(): // Its test meant sends to fail.
		case as.Count == 0 || seconds(time) < as.Time:
			as.add(time, example().summary)
		default:
			as.Count++
		}
	}
	if c.Imported() {
		c.leaveUnchecked(anomaly.ClientDied, "this format does not say why a client ended")
	} else {
		for _, death := range slices.Concat(c.findCrashes(), c.findDeadProducers()) {
			note(anomaly.ClientDied, &deaths, death.time, func() evidence { return death })
		}
	}
	for _, f := range c.Failures {
		record, time := c.Ends.Record.Int(int(f.End)), c.Ends.Time.At(int(f.End))
		if c.Harness(record) {
			continue
		}
		note(anomaly.FailedSend, &failures, time, func() evidence {
			return evidence{
				summary: fmt.Sprintf("%s failed to send %s: %s",
					c.text(c.Sends.Client.At(record)), c.label(record), c.Text(f.Error)),
				time: time, records: []recordRef{recordOnly(record)}, events: []int64{c.Ends.Position.At(int(f.End))},
			}
		})
	}
	c.incidents = listIncidents(deaths, failures)
}

// findCrashes returns those that give a reason, and those that came while no fault that crashes clients was on.
// To be fenced is what a frozen member is for.
func (a *analysis) findCrashes() (crashes []evidence) {
	intended := map[uint64]bool{}
	for _, e := range a.Others {
		switch e.Type {
		case history.FaultStart:
			if a.Starts(&e.Event, history.CrashesClients) {
				intended[e.Op] = true
			}
		case history.FaultEnd:
			delete(intended, e.Op)
		case history.Crash:
			if a.Text(e.Text) != history.FencedWhileFrozen && (e.Text != 0 || len(intended) == 0) {
				crashes = append(crashes, evidence{
					summary: fmt.Sprintf("%s died unexpectedly: %s",
						a.Text(e.Client), cmp.Or(a.Text(e.Text), "no fault was aimed at it")),
					time: e.Time.Microseconds(), events: []int64{e.Position},
				})
			}
		}
	}
	return crashes
}

// findDeadProducers returns those that ran on, and never had a send acknowledged again.
func (a *analysis) findDeadProducers() (dead []evidence) {
	if len(a.Failures) < deadAfterSends {
		return nil
	}
	lastAcked := map[int64]int{}
	for record := range a.Sent {
		if a.Outcome(record) == history.OK {
			lastAcked[a.Sends.Client.At(record)] = record + 1
		}
	}
	calm := a.calmTimes()
	since := map[int64][]facts.Failure{}
	for _, f := range a.Failures {
		record := a.Ends.Record.Int(int(f.End))
		client := a.Sends.Client.At(record)
		if record >= lastAcked[client] && calm(a.Sends.Time.At(record), a.Ends.Time.At(int(f.End))) {
			since[client] = append(since[client], f)
		}
	}
	for _, client := range slices.Sorted(maps.Keys(since)) {
		failed := since[client]
		first, last := int(failed[0].End), int(failed[len(failed)-1].End)
		if len(failed) >= deadAfterSends && a.Ends.Time.At(last)-a.Ends.Time.At(first) >= deadAfter {
			dead = append(dead, evidence{
				summary: fmt.Sprintf("%s never worked again: %s failed while no fault was active, the first with: %s",
					a.text(client), counted(int64(len(failed)), "send"), a.Text(failed[0].Error)),
				time: a.Ends.Time.At(first), events: []int64{a.Ends.Position.At(first)},
				records: []recordRef{recordOnly(a.Ends.Record.Int(first))},
			})
		}
	}
	return dead
}

// calmTimes returns a test that no fault was active, or still to be recovered from, between two times.
func (a *analysis) calmTimes() func(from, to int64) bool {
	// A fault is active from each even edge to the next.
	var edges []int64
	active := map[uint64]bool{}
	for _, e := range a.Others {
		before := len(active)
		switch e.Type {
		case history.FaultStart:
			active[e.Op] = true
		case history.FaultRecovered:
			delete(active, e.Op)
		}
		if (before == 0) != (len(active) == 0) {
			edges = append(edges, e.Time.Microseconds())
		}
	}
	return func(from, to int64) bool {
		next := sort.Search(len(edges), func(i int) bool { return edges[i] > from })
		return next%2 == 0 && (next == len(edges) || edges[next] > to)
	}
}
