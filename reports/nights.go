package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// nightsShown is how far back the trends and the search for flaky scenarios go.
const nightsShown = 14

// The states of a scenario across nights. One that goes on as expected has none.
const (
	newlyFailing    = "newly failing"
	stillFailing    = "still failing"
	flaky           = "flaky"
	fixed           = "fixed"
	notRunTonight   = "not run"
	failedAndNotRun = "not run since it failed"
)

// nightsView compares a suite with those before it.
type nightsView struct {
	Count    int
	From, To string
	News     []newsView
	Rows     []trendRow
}

type newsView struct {
	Badge badge
	Names string
}

type trendRow struct {
	Name, State          string
	Nights               []badge
	Throughput, Recovery trend
}

type trend struct {
	// Points are those of an SVG polyline.
	Points, Text string
}

// night is how one scenario did in one suite.
type night struct {
	good, bad bool
	// standing says that it failed on an earlier night, and has had no verdict since.
	standing             bool
	throughput, recovery []float64
}

func viewNights(s Suite) *nightsView {
	if len(s.Earlier) == 0 {
		return nil
	}
	suites := append(slices.Clone(s.Earlier[max(len(s.Earlier)-nightsShown+1, 0):]), s)
	const day = "2 January 2006"
	v := &nightsView{Count: len(suites), From: suites[0].Started.Format(day), To: s.Started.Format(day)}
	bySubject := map[Subject][]night{}
	named := setupNamer(s)
	for i, suite := range suites {
		for _, e := range suite.Entries {
			// An entry that expects nothing stands for a missing shard, not for a scenario.
			planned := i == len(suites)-1 && e.Status != Skipped && e.ExpectedVerdict != ""
			if e.Source == FromSingleRun || !e.Judged() && !planned {
				continue
			}
			if bySubject[e.Subject()] == nil {
				bySubject[e.Subject()] = make([]night, len(suites))
			}
			bySubject[e.Subject()][i].add(e)
		}
	}
	for subject, nights := range bySubject {
		name := named(joined(" @", subject.Scenario, subject.Kafka), subject.Setup)
		v.Rows = append(v.Rows, viewTrends(name, nights))
	}
	slices.SortFunc(v.Rows, func(a, b trendRow) int {
		return cmp.Or(cmp.Compare(min(len(b.State), 1), min(len(a.State), 1)), cmp.Compare(a.Name, b.Name))
	})
	news := map[string][]string{}
	for _, row := range v.Rows {
		news[row.State] = append(news[row.State], row.Name)
	}
	for _, b := range []badge{
		{"✗", newlyFailing, "bad", ""}, {"~", flaky, "unsure", ""}, {"✗", stillFailing, "bad", ""},
		{"✗", failedAndNotRun, "bad", ""}, {"✓", fixed, "good", ""}, {"·", notRunTonight, "skip", ""},
	} {
		if names := news[b.Word]; names != nil {
			v.News = append(v.News, newsView{b, strings.Join(names, ", ")})
		}
	}
	return v
}

func (n *night) add(e Entry) {
	n.standing = n.standing || e.Source == FromEarlierNight
	if e.Source != "" || !e.Judged() {
		return
	}
	surprise := outcomeOf(e).surprising()
	n.good = n.good || !surprise
	n.bad = n.bad || surprise
	if e.Result == nil {
		return
	}
	if speed := e.Result.Performance.Throughput; speed > 0 {
		n.throughput = append(n.throughput, speed)
	}
	var recoveries []float64
	for _, fault := range e.Result.Faults {
		for _, f := range fault.Firings {
			if f.Recovery != nil {
				recoveries = append(recoveries, *f.Recovery)
			}
		}
	}
	if recoveries != nil {
		n.recovery = append(n.recovery, slices.Max(recoveries))
	}
}

// viewTrends passes over the nights with no verdict. It calls a scenario flaky if it went both ways
// in the newest night, or has failed in two separate periods, unless the last two verdicts are failures.
func viewTrends(name string, nights []night) trendRow {
	row := trendRow{Name: name}
	var failed []bool
	var throughput, recovery []float64
	for _, n := range nights {
		row.Nights = append(row.Nights, map[[2]bool]badge{
			{false, false}: {Sign: "·", Class: "skip"}, {true, false}: {Sign: "✓", Class: "good"},
			{false, true}: {Sign: "✗", Class: "bad"}, {true, true}: {Sign: "~", Class: "unsure"},
		}[[2]bool{n.good, n.bad}])
		if n.good || n.bad {
			failed = append(failed, n.bad)
		}
		if n.throughput != nil {
			throughput = append(throughput, median(n.throughput))
		}
		if n.recovery != nil {
			recovery = append(recovery, median(n.recovery))
		}
	}
	newest := nights[len(nights)-1]
	failedBefore := len(failed) > 1 && failed[len(failed)-2]
	if newest.throughput != nil {
		row.Throughput = viewTrend(throughput, func(v float64) string { return number(int64(v)) + " a second" })
	}
	if newest.recovery != nil {
		row.Recovery = viewTrend(recovery, elapsed)
	}
	ran := newest.good || newest.bad
	failedLast := len(failed) > 0 && failed[len(failed)-1]
	changes := len(slices.Compact(failed)) - 1
	switch {
	case !ran && (failedLast || newest.standing):
		row.State = failedAndNotRun
	case !ran:
		row.State = notRunTonight
	case newest.good && newest.bad:
		row.State = flaky
	case newest.bad && failedBefore:
		row.State = stillFailing
	case changes > 2, changes == 2 && newest.bad:
		row.State = flaky
	case newest.bad:
		row.State = newlyFailing
	case newest.good && failedBefore:
		row.State = fixed
	}
	return row
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// viewTrend draws from zero, so that noise does not look like a cliff.
func viewTrend(values []float64, format func(float64) string) (t trend) {
	last := len(values) - 1
	t.Text = format(values[last])
	if last == 0 || slices.Max(values) <= 0 {
		return t
	}
	for i, value := range values {
		t.Points += fmt.Sprintf("%.1f,%.1f ", 2+80*float64(i)/float64(last), 20-18*value/slices.Max(values))
	}
	if before := median(values[:last]); before > 0 {
		t.Text += fmt.Sprintf(" (%+.0f%%)", 100*(values[last]/before-1))
	}
	return t
}
