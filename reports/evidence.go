package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// firingsShown bounds a fault's table, so that a long run's page stays small.
const firingsShown = 200

type anomalyView struct {
	Kind, Count, Cases, Meaning string
	Allowed                     bool
	Examples                    []exampleView
}

type exampleView struct {
	Summary, Time, Events, Faults string
	// Page is a link, or empty.
	Page    string
	Records table
	// Stage made it. Input and Output are a record of the user's service, and the effect that it got.
	Stage, Input, Output string
}

type table struct {
	Head []string
	Rows [][]string
}

type faultView struct {
	Name, Outcome string
	Badge         badge
	Firings       []firingView
	// More counts the firings that are not in Firings.
	More int
}

type firingView struct {
	Name, When, Proof, Recovery string
	Landed                      bool
}

func viewAnomaly(a checker.Anomaly, pages map[string][]byte) anomalyView {
	v := anomalyView{
		Kind: escape(a.Kind), Count: number(a.Count), Cases: counted(a.Count, "case"),
		Meaning: escape(a.Meaning), Allowed: a.Allowed,
	}
	for _, e := range a.Examples {
		var events []string
		for _, n := range e.Events {
			events = append(events, strconv.FormatInt(n, 10))
		}
		example := exampleView{
			Summary: escape(e.Summary),
			Time:    fmt.Sprintf("%.2f s", e.Time),
			Events:  strings.Join(events, ", "),
			Faults:  escape(strings.Join(e.Faults, "; ")),
			Records: recordTable(e.Records),
			Stage:   escape(e.Stage),
			Input:   escape(e.Input),
			Output:  escape(e.Output),
		}
		if _, ok := pages[e.Page]; ok {
			example.Page = href(e.Page)
		}
		v.Examples = append(v.Examples, example)
	}
	return v
}

// tally lists anomalies on one line.
func tally(anomalies []anomalyView) string {
	var parts []string
	for _, a := range anomalies {
		parts = append(parts, a.Kind+" ×"+a.Count)
	}
	return strings.Join(parts, ", ")
}

// recordTable leaves out the columns that no record fills.
func recordTable(records []checker.Record) table {
	known := func(n int64) string {
		if n < 0 {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	t := table{Head: []string{
		"Record", "Key", "Producer", "Seq", "Topic", "Partition", "Offset", "Consumer",
		"Sent (s)", "Acked (s)", "Polled (s)", "Processed (s)",
	}}
	for _, r := range records {
		t.Rows = append(t.Rows, []string{
			strconv.FormatUint(r.ID, 10), escape(r.Key), escape(r.Producer), known(r.Seq), escape(r.Topic),
			known(int64(r.Partition)), known(r.Offset), escape(r.Consumer),
			instant(r.Sent), instant(r.Acked), instant(r.Polled), instant(r.Processed),
		})
	}
	for column := len(t.Head) - 1; column >= 0; column-- {
		if slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		t.Head = slices.Delete(t.Head, column, column+1)
		for i, row := range t.Rows {
			t.Rows[i] = slices.Delete(row, column, column+1)
		}
	}
	return t
}

func viewFault(f checker.Fault) faultView {
	v := faultView{Name: escape(joined(" ", f.Kind, f.Target)), Badge: inconclusive.badge()}
	switch {
	case f.LeftOut != "":
		v.Outcome = "left out: " + escape(f.LeftOut)
		v.Badge = skipped.badge()
	case slices.ContainsFunc(f.Firings, func(g checker.Firing) bool { return g.RepairFailed != "" }):
		v.Outcome = "could not be repaired"
	case f.Landed:
		v.Outcome = "landed"
		if f.Fired > 1 {
			v.Outcome += " " + number(f.Landings) + " of " + number(f.Fired) + " times"
		}
		v.Outcome += " and met " + counted(f.Exposed, "record")
		if f.Exposed > 0 {
			v.Badge = passed.badge()
		}
	case f.Fired == 0:
		v.Outcome = "never fired"
	case len(f.Firings) > 0 && f.Firings[len(f.Firings)-1].Proof == "":
		v.Outcome = "has no proof of landing" // as when the run ended before the repair
	default:
		v.Outcome = "did not land in " + counted(f.Fired, "firing")
	}
	shown := f.Firings[:min(len(f.Firings), firingsShown)]
	v.More = len(f.Firings) - len(shown)
	for _, g := range shown {
		firing := firingView{
			Name:     escape(joined(" ", g.Kind, g.Target)),
			When:     fmt.Sprintf("%.2f–%.2f s", g.Start, g.End),
			Proof:    escape(g.Proof),
			Recovery: "not seen",
			Landed:   g.Landed,
		}
		if g.Recovery != nil {
			firing.Recovery = fmt.Sprintf("%.2f s", *g.Recovery)
		}
		if g.Forced != "" {
			firing.Recovery += ", forced: " + escape(g.Forced)
		}
		if g.RepairFailed != "" {
			firing.Recovery = "the repair failed: " + escape(g.RepairFailed)
		}
		v.Firings = append(v.Firings, firing)
	}
	return v
}
