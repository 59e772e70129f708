package consume

import (
	"context"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/workloads/internal/environment"
)

// Progress says how far the group has got.
func (g *Group) Progress() environment.Progress {
	return environment.Progress{
		Label:     g.label(),
		Topics:    g.Spec.Topics(g.env.Topic),
		Positions: g.positions(),
		Inferred:  g.Spec.Client.Driven(),
		Processed: &g.processed,
	}
}

func (g *Group) label() string { return "the group " + g.Spec.Name }

func (g *Group) positions() environment.Offsets {
	g.mu.Lock()
	defer g.mu.Unlock()
	positions := environment.Offsets{}
	for tp, p := range g.owners {
		if at := p.reached.Load(); at >= 0 {
			positions[tp] = at
		}
	}
	return positions
}

// Joined says whether every slot has a member in the group.
func (g *Group) Joined() bool {
	return !slices.ContainsFunc(g.currentSlots(), func(s *slot) bool { return !s.joined() })
}

// CheckIdle returns nil if no member holds a record.
func (g *Group) CheckIdle(context.Context) error {
	if g.backlog.Load() != 0 {
		return fmt.Errorf("%s still holds records", g.label())
	}
	return nil
}

// Diagnose returns the end of a sentence about what may be holding the group up, or "".
func (g *Group) Diagnose() string {
	if err := g.lastError.Load(); err != nil {
		return fmt.Sprintf(" (its last error: %v)", *err)
	}
	for _, s := range g.currentSlots() {
		if m := s.current.Load(); m != nil {
			if err := m.client.checkJoined(); err != nil {
				return "; " + err.Error()
			}
		}
	}
	return ""
}

// RecordDrained records that the stopped group has reached these ends, and what its sink then holds.
func (g *Group) RecordDrained(ends environment.Offsets) error {
	var states []history.Event
	err := g.sink.State(func(entity uint32, value int64) {
		key := g.env.Entity(entity).Name
		states = append(states, history.Event{Type: history.State, Group: g.name, Key: key, Value: value})
	})
	if err != nil {
		return fmt.Errorf("read the sink of %s: %w", g.Spec.Name, err)
	}
	g.env.History.Record(states...)
	g.env.RecordDrained(g.name, ends.Of(g.Spec.Topics(g.env.Topic)...))
	return nil
}
