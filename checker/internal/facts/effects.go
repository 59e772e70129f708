package facts

import (
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/history"
)

// Effects holds what a history says of a service's effects, besides that they took hold.
type Effects struct {
	// Exempt lists the records that each group owes nothing. A filter makes as many as there are records.
	Exempt map[history.Name]*column.Paged[int32]
	// Deduplicated counts each group's events of that type.
	Deduplicated map[history.Name]int64
	// Shown holds the Input and Output events.
	Shown []Shown
}

// Shown is an event with its record, which is -1 if no earlier Send has its ID.
type Shown struct {
	Event
	Record int
}

func (r *reader) effect(e Event) {
	all := &r.Effects
	if all.Exempt == nil {
		all.Exempt = map[history.Name]*column.Paged[int32]{}
		all.Deduplicated = map[history.Name]int64{}
	}
	record := r.ids.Find(e.ID)
	switch {
	case e.Type == history.Deduplicated:
		all.Deduplicated[e.Group]++
	case e.Type != history.Exempt:
		all.Shown = append(all.Shown, Shown{e, record})
	case record >= 0:
		if all.Exempt[e.Group] == nil {
			all.Exempt[e.Group] = new(column.Paged[int32])
		}
		all.Exempt[e.Group].Append(int32(record))
	}
}
