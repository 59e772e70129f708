package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// rightEffects: each effect of the user's service can be read, is for a record that is owed one, and passes its check.
//
// The evidence is an Output that failed or could not be read, or a Process of a record that is Exempt. A right effect
// of a record whose send got no answer is legal. Ordeal's own records are left out, since a service that looks up
// their key finds nothing.
func (c *check) rightEffects() {
	c.unit = "effect"
	c.notApplicable = "no effect of an application is described"
	for _, g := range c.Groups {
		if g.Effect == nil {
			continue
		}
		c.notApplicable = ""
		c.examined += int64(len(g.Firsts) + len(g.Repeats) + len(g.State))
		c.unowedEffects(g)
	}
	for _, e := range c.Effects.Shown {
		if e.Type == history.Output && e.Outcome != history.OK {
			c.failedEffect(e)
		}
	}
	c.noteUncheckedValues()
}

func (c *check) unowedEffects(g *facts.Group) {
	p := &c.Processes
	for _, row := range g.Firsts {
		row := int(row)
		if record := p.Record(row); c.duties[g].exempt.Has(record) && !c.Harness(record) {
			c.addAnomaly(anomaly.WrongEffect, false, func() evidence {
				return evidence{
					summary: fmt.Sprintf("%s has an effect in %s, although `%s` does not hold for it",
						c.label(record), g.Effect.Source, g.Effect.When),
					time:    p.Time.At(row),
					records: []recordRef{observedAt(p, row)},
					group:   g.Name,
				}
			})
		}
	}
}

func (c *check) failedEffect(e facts.Shown) {
	g := c.group(c.Text(e.Group))
	record := e.Record
	named := record >= 0
	if g == nil || g.Effect == nil || named && c.Harness(record) {
		return
	}
	c.addAnomaly(anomaly.WrongEffect, false, func() evidence {
		ev := evidence{time: e.Time.Microseconds(), events: []int64{e.Position}, group: g.Name, output: c.Text(e.Text)}
		what := "an effect in " + g.Effect.Source
		if e.Offset >= 0 && !g.Effect.Calls {
			what += fmt.Sprintf(", at offset %d of partition %d,", e.Offset, e.Partition)
		}
		if named {
			what = fmt.Sprintf("the effect of %s in %s", c.label(record), g.Effect.Source)
			ev.records = []recordRef{recordOnly(record)}
		}
		ev.summary = fmt.Sprintf("%s fails the check `%s`", what, g.Effect.Check)
		if e.Outcome == history.Unknown {
			ev.summary = what + " cannot be read: " + cmp.Or(c.Text(e.Key), "the history does not say why")
		}
		return ev
	})
}

// noteUncheckedValues says which effects could hold anything.
func (c *check) noteUncheckedValues() {
	hasEffect := func(g *facts.Group) bool { return g.Effect != nil }
	// A producer's program is a client library, unless there is an application that is driven.
	driven := c.Header.Scopes["producer"].Program != "" && len(c.Header.ScopesOf(history.RoleApplication)) > 0
	if driven && !slices.ContainsFunc(c.Groups, hasEffect) {
		c.leaveUnchecked(anomaly.WrongEffect, "only the id of each record that the service wrote was looked at, since "+
			`it has no effect such as {topic: "{{input}}", check: ...}`)
	}
	for _, g := range c.Groups {
		if g.Effect != nil && hasEachRecord(g) && g.Effect.Check == "" {
			c.leaveUnchecked(anomaly.WrongEffect,
				fmt.Sprintf("no value in %s was looked at, since that effect has no check or state", g.Effect.Source))
		}
	}
}

// describeEffect adds to an example the stage and the effect that it is about, and what they got and gave.
func (a *analysis) describeEffect(e *Example, ev evidence) {
	e.Output = ev.output
	e.State = ev.state
	name := e.Group
	for _, r := range ev.records {
		if name == "" && r.in == &a.Processes {
			name = a.text(r.in.Group.At(r.row))
		}
	}
	g := a.group(name)
	if g == nil || g.Effect == nil {
		return
	}
	e.Group = g.Name
	e.Stage = g.Effect.Stage
	e.Effect = g.Effect.Source
	for i := 0; len(e.Records) == 1 && ev.state == nil && i < len(a.Effects.Shown); i++ {
		switch shown := &a.Effects.Shown[i]; {
		case shown.ID != e.Records[0].ID:
		case shown.Type == history.Input:
			e.Input = a.Text(shown.Text)
		case shown.Type == history.Output && e.Output == "" && a.Text(shown.Group) == g.Name:
			e.Output = a.Text(shown.Text)
		}
	}
}

// tallyEffects counts what each effect of the user's service was owed, and what it had.
func (a *analysis) tallyEffects() (effects []Effect) {
	for _, g := range a.Groups {
		d := a.duties[g]
		if d == nil {
			continue
		}
		tally := Effect{Group: g.Name, Stage: g.Effect.Stage, Source: g.Effect.Source, Instead: g.Effect.Instead}
		tally.State = g.Effect.State
		a.eachInput(g, func(_, record int) {
			switch {
			case a.Harness(record):
				return
			case d.exempt.Has(record):
				tally.Exempt++
			case diverts(g) || !d.wants(record):
			case d.diverted(record):
				tally.Diverted++
				if g.Done.Has(record) {
					tally.DivertedToo++
				}
			default:
				tally.Owed++
			}
			if g.Done.Has(record) {
				tally.Had++
			}
		})
		for name, count := range a.Effects.Deduplicated {
			if a.Text(name) == g.Name {
				tally.Deduplicated = count
			}
		}
		effects = append(effects, tally)
	}
	return effects
}

// eachInput visits the first copy of each record in a group's logs.
func (a *analysis) eachInput(g *facts.Group, visit func(entry, record int)) {
	for _, partition := range g.Inputs {
		a.firstCopies(partition, visit)
	}
}

// effectReasons says why a service's effects prove too little.
func (a *analysis) effectReasons(effects []Effect) (reasons []string) {
	add := func(format string, args ...any) {
		if reason := fmt.Sprintf(format, args...); !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	for _, tally := range effects {
		g := a.group(tally.Group)
		stage := cmp.Or(tally.Stage, "the application")
		switch {
		case tally.Instead:
		case tally.Owed == 0 && tally.Diverted == 0 && tally.Exempt > 0:
			add("`%s` holds for no input, so nothing is owed in %s; amounts run from -100 to 100",
				g.Effect.When, tally.Source)
		case a.duties[g].silent:
			add("%s processed nothing: nothing was found in %s; is that where it writes?", stage, tally.Source)
		case tally.Diverted > tally.Owed:
			add("most inputs of %s landed in an effect with instead, %d of %d, so few were put to the test",
				stage, tally.Diverted, tally.Diverted+tally.Owed)
		case tally.Owed == 0:
			add("no input reached %s, so nothing is owed in %s", stage, tally.Source)
		case tally.Had == 0 && !keepsState(g):
			add("%s processed nothing in %s", stage, tally.Source)
		}
	}
	return reasons
}

// assumptions lists what the verdict takes on trust.
func assumptions(effects []Effect) (unchecked []string) {
	for _, tally := range effects {
		if tally.DivertedToo > 0 {
			unchecked = append(unchecked, fmt.Sprintf("single-effect: %s landed in an effect with instead, and in %s "+
				"too, so whatever takes those up again must not repeat them",
				counted(tally.DivertedToo, "input"), tally.Source))
		}
		if tally.Deduplicated > 0 {
			unchecked = append(unchecked, fmt.Sprintf("single-effect: %s in %s repeated an idempotency key, "+
				"and whatever takes the real ones must drop those too",
				counted(tally.Deduplicated, "effect"), tally.Source))
		}
	}
	return unchecked
}
