package checker

import (
	"fmt"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// wireOwnership is ownership for the members whose assignments the proxy saw: drivers, and the user's service.
//
// The evidence is two members that have a partition in one generation. Each was assigned it, or one went on polling
// it. Nothing is given back within a generation, and a static member's successor has the same name.
func (c *check) wireOwnership() {
	type lease struct {
		partition  int
		generation int64
	}
	type group struct {
		newest  int64
		holders map[lease]*facts.Event
	}
	groups := map[history.Name]*group{}
	crashed := map[history.Name]bool{}
	for i := range c.Others {
		e := &c.Others[i]
		if e.Type == history.Crash {
			crashed[e.Client] = true
		}
		if e.Type != history.WireAssign {
			continue
		}
		c.examined++
		g := groups[e.Group]
		if g == nil || e.Value == 1 && g.newest > 1 && e.Text == 0 { // Kafka deletes an empty group, and counts again.
			g = &group{holders: map[lease]*facts.Event{}}
			groups[e.Group] = g
		}
		g.newest = max(g.newest, e.Value)
		held := lease{c.PartitionOf(e), e.Value}
		switch other := g.holders[held]; {
		case other == nil || crashed[other.Client]:
			g.holders[held] = e
		case other.Key != e.Key:
			c.addAnomaly(anomaly.DualOwner, false, func() evidence { return c.twoOwners(other, e) })
		}
	}
}

func (a *analysis) twoOwners(first, second *facts.Event) evidence {
	place := a.place(a.PartitionOf(second))
	summary := fmt.Sprintf("%s and %s both own %s in generation %d of %s",
		a.Text(first.Client), a.Text(second.Client), place, second.Value, a.Text(second.Group))
	owner, poller := first, second
	if first.Text != 0 {
		owner, poller = second, first
	}
	if poller.Text != 0 && owner.Text == 0 {
		summary = fmt.Sprintf("%s was told that it does not own %s in generation %d of %s, and its library went on "+
			"returning records of it; %s owns it",
			a.Text(poller.Client), place, second.Value, a.Text(second.Group), a.Text(owner.Client))
	}
	events := []int64{first.Position, second.Position}
	return evidence{summary: summary, time: second.Time.Microseconds(), events: events}
}
