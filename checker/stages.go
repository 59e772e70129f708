package checker

import (
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
)

// duty is what one effect of the user's service owes. The methods of a nil duty are those of a group that owes every
// record of its topics.
type duty struct {
	*facts.Facts
	// exempt holds the records for which its `when` does not hold.
	exempt column.Bits
	// upstream is the effect of an earlier stage that writes its stage's input, if there is one.
	upstream *facts.Group
	// passedOn counts the repeats of each record that upstream made.
	passedOn map[int]int
	// instead are the effects that take a record in its place.
	instead []*facts.Group
	// silent says that its stage has had no effect at all. The scenario may well be looking in the wrong place.
	silent bool
}

func findDuties(f *facts.Facts) map[*facts.Group]*duty {
	duties := map[*facts.Group]*duty{}
	byName := map[string]*duty{}
	active := map[string]bool{}
	for _, g := range f.Groups {
		if g.Effect != nil {
			duties[g] = newDuty(f, g)
			byName[g.Name] = duties[g]
			active[g.Effect.Stage] = active[g.Effect.Stage] || len(g.Firsts) > 0 || len(g.State) > 0
		}
	}
	for g, d := range duties {
		d.silent = !active[g.Effect.Stage]
	}
	for name, records := range f.Effects.Exempt {
		d := byName[f.Text(name)]
		for i := 0; d != nil && i < records.Len(); i++ {
			d.exempt.Add(int(*records.At(i)))
		}
	}
	return duties
}

func newDuty(f *facts.Facts, g *facts.Group) *duty {
	d := &duty{Facts: f, exempt: column.NewBits(f.Records()), passedOn: map[int]int{}}
	readsLog := slices.Contains(g.Topics, g.Effect.Input)
	feeds := func(o *facts.Group) bool {
		return !readsLog && o != g && o.Effect != nil && o.Output == g.Effect.Input && o.Effect.State == ""
	}
	if at := slices.IndexFunc(f.Groups, feeds); at >= 0 {
		d.upstream = f.Groups[at]
		for _, row := range d.upstream.Repeats {
			d.passedOn[f.Processes.Record(int(row))]++
		}
	}
	// Where nothing shows what the earlier stages passed on, a record that one of them diverted may never have come.
	unlinked := !readsLog && d.upstream == nil
	for _, o := range f.Groups {
		if o.Effect != nil && o.Effect.Instead && (o.Effect.Stage == g.Effect.Stage || unlinked) {
			d.instead = append(d.instead, o)
		}
	}
	return d
}

// owes says whether a record of the log must take effect. Ordeal's own records need not: a filter may drop them.
func (d *duty) owes(record int) bool {
	return d == nil || d.wants(record) && !d.diverted(record)
}

// wants is owes, had the record not been diverted.
func (d *duty) wants(record int) bool {
	return !d.Harness(record) && !d.exempt.Has(record) && (d.upstream == nil || d.upstream.Done.Has(record))
}

func (d *duty) diverted(record int) bool {
	return slices.ContainsFunc(d.instead, func(g *facts.Group) bool { return g.Done.Has(record) })
}

// ownRepeats returns those of a group's repeats that it did not get as repeats from the stage before.
func (d *duty) ownRepeats(g *facts.Group) []int32 {
	if d == nil || len(d.passedOn) == 0 {
		return g.Repeats
	}
	seen := map[int]int{}
	return slices.DeleteFunc(slices.Clone(g.Repeats), func(row int32) bool {
		record := d.Processes.Record(int(row))
		seen[record]++
		return seen[record] <= d.passedOn[record]
	})
}

// keepsState says that a group is an effect which is known only by each key's final value.
func keepsState(g *facts.Group) bool { return g.Effect != nil && g.Effect.State != "" }

// diverts says that a group is an effect which takes records in the place of others.
func diverts(g *facts.Group) bool { return g.Effect != nil && g.Effect.Instead }

// hasEachRecord says that a group is to show an effect for each record that it owes.
func hasEachRecord(g *facts.Group) bool { return !keepsState(g) && !diverts(g) }

// group returns the one that has a name, or nil.
func (a *analysis) group(name string) *facts.Group {
	if at := slices.IndexFunc(a.Groups, func(g *facts.Group) bool { return g.Name == name }); at >= 0 {
		return a.Groups[at]
	}
	return nil
}

// drainedLogs says whether a group has done all that it will for logs that were read to their ends.
func (a *analysis) drainedLogs(g *facts.Group) bool {
	return !slices.ContainsFunc(g.Inputs, func(partition int) bool {
		drained, said := g.Drained[partition]
		return !said || drained < a.Partitions[partition].End || !a.Log.Complete(a.Partitions[partition].Topic)
	})
}
