package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

type anomalyView struct {
	Kind, Count, Cases, Meaning string
	// Standing says what it means for the claim, and Class is its CSS class.
	Standing, Class string
	Examples        []exampleView
}

type exampleView struct {
	Summary, Time, Events, Faults string
	// Page is a link, or empty.
	Page    string
	Records []recordTable
	// Stage made it. Input and Output are a record of the user's service, and the effect that it got.
	Stage, Input, Output string
}

// recordTable has a column for each record, and a row for each thing that is known of one. With a column for each
// thing, it would fit neither a phone nor paper.
type recordTable []fieldRow

type fieldRow struct {
	Name   string
	Values []string
}

func viewAnomaly(r *checker.Result, a checker.Anomaly) anomalyView {
	v := anomalyView{
		Kind: escape(a.Kind), Count: number(a.Count), Cases: counted(a.Count, "case"), Meaning: escape(a.Meaning),
	}
	switch {
	case a.Allowed:
		v.Standing, v.Class = v.Cases+", allowed by the claim", "skip"
	case r.Breaks(a):
		v.Standing, v.Class = "✗ "+v.Cases+", forbidden by the claim", "bad"
	default:
		v.Standing, v.Class = "? "+v.Cases+", and no proof that the claim broke", "unsure"
	}
	for _, e := range a.Examples {
		v.Examples = append(v.Examples, viewExample(r, e))
	}
	return v
}

func viewExample(r *checker.Result, e checker.Example) exampleView {
	const sideBySide, mostRecords, mostEvents = 2, 8, 40
	var events []string
	for _, n := range e.Events {
		events = append(events, strconv.FormatInt(n, 10))
	}
	v := exampleView{
		Summary: escape(e.Summary),
		Time:    fmt.Sprintf("%.2f s", e.Time),
		Events:  listed(events, mostEvents),
		Faults:  activeAt(r, e.Time),
		Stage:   escape(e.Stage),
		Input:   escape(e.Input),
		Output:  escape(e.Output),
	}
	records := follow(r, e)
	if more := len(records) - mostRecords; more > 0 {
		records = records[:mostRecords]
		v.Summary += " (result.json has " + counted(more, "more record") + ")"
	}
	for pair := range slices.Chunk(records, sideBySide) {
		v.Records = append(v.Records, tabulate(pair))
	}
	if _, ok := r.Pages[e.Page]; ok {
		v.Page = href(e.Page)
	}
	return v
}

// activeAt lists the firings that were on at a time. Of many, it names those that began last.
func activeAt(r *checker.Result, time float64) string {
	active := r.FiringsDuring(time, time)
	earlier := max(0, len(active)-mostFaults)
	var parts []string
	for _, f := range active[earlier:] {
		parts = append(parts, escape(f.Describe()))
	}
	return strings.Join(parts, "; ") + when(earlier > 0, "; and "+number(earlier)+" that began earlier")
}

// tally lists anomalies on one line.
func tally(anomalies []anomalyView) string {
	var parts []string
	for _, a := range anomalies {
		parts = append(parts, a.Kind+" ×"+a.Count)
	}
	return strings.Join(parts, ", ")
}

// tabulate leaves out the rows that no record fills.
func tabulate(records []followed) (t recordTable) {
	known := func(n int64) string { return when(n >= 0, strconv.FormatInt(n, 10)) }
	for _, f := range records {
		for i, cell := range [][2]string{
			{"Record", strconv.FormatUint(f.ID, 10)},
			{"Made from", when(f.Source != 0, strconv.FormatUint(f.Source, 10))},
			{"Key", f.Key},
			{"Value", when(f.Value != 0, strconv.FormatInt(f.Value, 10))},
			{"Producer", f.Producer},
			{"Seq", when(f.Sent != nil, known(f.Seq))},
			{"Topic", f.Topic},
			{"Partition", known(int64(f.Partition))},
			{"Offset", known(f.Offset)},
			{"Consumer", f.Consumer},
			{"Effect", f.output},
			{"Sent (s)", instant(f.Sent)},
			{"Acked (s)", instant(f.Acked)},
			{"Polled (s)", instant(f.Polled)},
			{"Processed (s)", when(!f.unordered && f.output == "", instant(f.Processed))},
			{"Effect seen (s)", when(!f.unordered && f.output != "", instant(f.Processed))},
			{"Found (s)", when(f.unordered, instant(f.Processed))},
		} {
			if i == len(t) {
				t = append(t, fieldRow{Name: cell[0]})
			}
			t[i].Values = append(t[i].Values, escape(cell[1]))
		}
	}
	return slices.DeleteFunc(t, func(row fieldRow) bool { return strings.Join(row.Values, "") == "" })
}
