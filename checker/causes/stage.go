package causes

import (
	"cmp"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// stage is the way from one input topic to one of the service's effects.
type stage struct {
	*Wire
	group  *facts.Group
	effect history.Effect
	// inputs holds the input topic's records by partition, in order, and copies where each record stands in it.
	inputs map[int32][]input
	copies map[int][]position
	// effects holds the rows of Processes at which each record took effect.
	effects map[int][]int
	// offsets holds the commits of the input's partitions, in the order in which they were sent.
	offsets map[int32][]*facts.Event
	// members are the processes that were in its consumer group.
	members map[history.Name]bool
}

type input struct {
	record int
	offset int64
}

// stage returns nil for a group that is not the service's.
func (w *Wire) stage(name string) *stage {
	index := slices.IndexFunc(w.Groups, func(g *facts.Group) bool { return g.Name == name && g.Effect != nil })
	if index < 0 || w.stages[name] != nil {
		return w.stages[name]
	}
	s := &stage{
		Wire: w, group: w.Groups[index], effect: *w.Groups[index].Effect,
		inputs: map[int32][]input{}, copies: map[int][]position{}, effects: map[int][]int{},
		offsets: map[int32][]*facts.Event{}, members: map[history.Name]bool{},
	}
	s.readInputs()
	s.readCommits()
	for _, row := range slices.Concat(s.group.Firsts, s.group.Repeats) {
		record := w.Processes.Record(int(row))
		s.effects[record] = append(s.effects[record], int(row))
	}
	w.stages[name] = s
	return s
}

// readInputs takes the input from the final read or, for a later stage, from the effects of the one before.
func (s *stage) readInputs() {
	for _, table := range []*facts.Observations{&s.Entries, &s.Processes} {
		for row := range table.Len() {
			if !table.InLog(row) {
				continue
			}
			record := table.Record(row)
			at := s.positionOf(table, row)
			if at.topic == s.effect.Input && record < s.Sent && !slices.Contains(s.copies[record], at) {
				s.copies[record] = append(s.copies[record], at)
				s.inputs[at.partition] = append(s.inputs[at.partition], input{record, at.offset})
			}
		}
	}
	for _, inputs := range s.inputs {
		slices.SortFunc(inputs, func(a, b input) int { return cmp.Compare(a.offset, b.offset) })
	}
}

// readCommits takes those of the stage's group. A framework may name the group itself, and then any will do.
func (s *stage) readCommits() {
	named := slices.ContainsFunc(s.commits, func(e *facts.Event) bool { return s.Text(e.Group) == s.effect.Group })
	groups := map[string]bool{s.effect.Group: true}
	for _, e := range s.commits {
		if s.Text(e.Topic) == s.effect.Input && (!named || s.Text(e.Group) == s.effect.Group) {
			s.offsets[e.Partition] = append(s.offsets[e.Partition], e)
			s.members[e.Client] = true
			groups[s.Text(e.Group)] = true
		}
	}
	for _, e := range s.steps {
		if e.Type == history.WireMember && groups[s.Text(e.Group)] {
			s.members[e.Client] = true
		}
	}
}

// source returns where a record stands in the input. One that stands there twice has no one history to tell.
func (s *stage) source(record int) (at position, once bool) {
	if len(s.copies[record]) != 1 {
		return at, false
	}
	return s.copies[record][0], true
}

// cover returns the first commit that passed a position and had one of these outcomes, or nil.
func (s *stage) cover(at position, outcomes ...history.Outcome) *facts.Event {
	for _, e := range s.offsets[at.partition] {
		if e.Offset > at.offset && slices.Contains(outcomes, e.Outcome) {
			return e
		}
	}
	return nil
}

// outputs returns a process's Produce requests to the effect's topic, in the order in which they were sent.
func (s *stage) outputs(process history.Name) []*facts.Event {
	return slices.DeleteFunc(slices.Clone(s.produces[s.group.Output]), func(e *facts.Event) bool {
		return e.Client != process
	})
}
