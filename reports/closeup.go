package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/causes"
)

// closeUp draws the example's records in their partitions, with the leaders, owners and faults of that time. It returns
// nil if there is no example, or none of its records has a known partition.
func closeUp(r *checker.Result, x *explanationView) (*figure, error) {
	if x == nil {
		return nil, nil
	}
	const mostRecords = 4
	copies := inLogs(x.records)
	copies = slices.DeleteFunc(copies, func(c checker.Record) bool { return len(timesOf(c)) == 0 })
	if len(copies) == 0 {
		return nil, nil
	}
	copies = copies[:min(len(copies), mostRecords)]
	places := namePlaces(r, x.records)
	full := placeNames{keys: places.keys, topics: true}
	var partitions []partition
	var names []string
	for _, c := range copies {
		if !slices.Contains(partitions, partitionOf(c)) {
			partitions = append(partitions, partitionOf(c))
			names = append(names, full.of(partitionOf(c)))
		}
	}
	var rows strips
	for _, p := range partitions {
		for _, c := range copies {
			if partitionOf(c) == p {
				rows = append(rows, recordRow(c, x.Story.Ending != "", places))
			}
		}
		rows = append(rows, contextRows(r.Timeline.Changes, p, x.example.Group)...)
	}
	rows = append(rows, serviceRows(x.example.Trail)...)
	note := "This is " + escape(strings.Join(names, ", and below it ")) + ". "
	if x.Story.Ending != "" {
		note += "The record's bar starts at its send, and is hollow because " + x.Story.Ending + "."
	} else {
		note += "A record's bar runs from its send to its effect in the example, or as far as it came."
	}
	note += when(len(serviceRows(x.example.Trail)) > 0, " The ticks are the service's steps in the list above.")
	return window(r, x.Story).strips("Where it broke", note, rows)
}

// window shows a story's span with a margin.
func window(r *checker.Result, s story) chart {
	from := s.from
	for _, f := range s.firings {
		if f.End < from { // it had a lasting effect
			from = f.Start
		}
	}
	margin := max(0.25, (s.to-from)/5)
	c := chart{start: max(0, from-margin), end: s.to + margin}
	var faults []checker.Fault
	for _, f := range r.Faults {
		f.Firings = slices.DeleteFunc(slices.Clone(f.Firings), func(g checker.Firing) bool {
			return g.End < c.start || c.end < g.Start
		})
		faults = append(faults, f)
	}
	c.lanes = faultLanes(faults, focus{firings: s.firings})
	return c
}

func timesOf(r checker.Record) (times []float64) {
	for _, time := range []*float64{r.Sent, r.Acked, r.Polled, r.Processed} {
		if time != nil {
			times = append(times, *time)
		}
	}
	return times
}

func recordRow(r checker.Record, missing bool, places placeNames) strip {
	name := followed{Record: r}.name()
	times := timesOf(r)
	b := bar{start: slices.Min(times), labels: []string{name}, hollow: missing}
	if topic := places.topic(partitionOf(r)); topic != "" {
		b.labels = append(b.labels, name+" in "+endOf(escape(topic), longestLabel))
	} else if r.Offset >= 0 {
		b.labels = append(b.labels, fmt.Sprintf("%s, offset %d", name, r.Offset))
	}
	row := strip{name: endOf(escape(places.short(partitionOf(r))), longestRowName), bars: []bar{b}, marked: true}
	if !missing {
		row.bars = append(row.bars, bar{start: slices.Max(times)})
	}
	return row
}

// serviceRows has a row for each sort of step in a service's trail, with a tick for each step.
func serviceRows(trail []causes.Step) (rows strips) {
	for _, sort := range []struct {
		name  string
		kinds []causes.StepKind
	}{
		{"effects", []causes.StepKind{causes.StepEffect}},
		{"commits", []causes.StepKind{causes.StepCommit}},
		{"exits", []causes.StepKind{causes.StepCrash, causes.StepTerminate}},
	} {
		row := strip{name: sort.name}
		for _, step := range trail {
			if slices.Contains(sort.kinds, step.Kind) {
				row.ticks = append(row.ticks, step.Time)
			}
		}
		if len(row.ticks) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// contextRows returns a partition's leaders, and its owners in a group, where those are known.
func contextRows(changes []checker.Change, p partition, group string) (rows strips) {
	for _, row := range historyRows(changes, func(c checker.Change) bool {
		return partition{c.Topic, c.Partition} == p && (c.Group == "" || c.Group == group)
	}) {
		row.name = map[bool]string{true: "its leader", false: "its owner"}[row.group == ""]
		rows = append(rows, row.strip)
	}
	slices.SortFunc(rows, func(a, b strip) int { return cmp.Compare(a.name, b.name) })
	return rows
}
