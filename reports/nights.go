package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// nightsShown is how far back the trends and the search for flaky scenarios go.
const nightsShown = 14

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
	good, bad            bool
	throughput, recovery []float64
}

func viewNights(s Suite) *nightsView {
	if len(s.Earlier) == 0 {
		return nil
	}
	suites := append(slices.Clone(s.Earlier[max(len(s.Earlier)-nightsShown+1, 0):]), s)
	const day = "2 January 2006"
	v := &nightsView{Count: len(suites), From: suites[0].Started.Format(day), To: s.Started.Format(day)}
	byName := map[string][]night{}
	for i, suite := range suites {
		for _, e := range suite.Entries {
			// An entry that expects nothing stands for a missing shard, not for a scenario.
			if name := plain(joined(" @", e.Scenario, e.Kafka)); outcomeOf(e) != skipped && e.Expected != "" {
				if byName[name] == nil {
					byName[name] = make([]night, len(suites))
				}
				byName[name][i].add(e)
			}
		}
	}
	news := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		row := viewTrends(name, byName[name])
		v.Rows, news[row.State] = append(v.Rows, row), append(news[row.State], name)
	}
	states := []badge{{"✗", "newly failing", "bad", ""}, {"~", "flaky", "unsure", ""}, {"✗", "still failing", "bad", ""}, {"✓", "fixed", "good", ""}}
	for _, b := range states {
		if names := news[b.Word]; names != nil {
			v.News = append(v.News, newsView{b, strings.Join(names, ", ")})
		}
	}
	slices.SortStableFunc(v.Rows, func(a, b trendRow) int { return cmp.Compare(min(len(b.State), 1), min(len(a.State), 1)) })
	return v
}

func (n *night) add(e Entry) {
	surprise := outcomeOf(e).surprising()
	if n.good, n.bad = n.good || !surprise, n.bad || surprise; e.Result == nil {
		return
	}
	if speed := e.Result.Price.Throughput; speed > 0 {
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

// viewTrends calls a scenario flaky if it went both ways in its newest night, or has failed in two
// separate spells.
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
	row.Throughput = viewTrend(throughput, func(v float64) string { return number(int64(v)) + " a second" })
	row.Recovery = viewTrend(recovery, elapsed)
	newest, failedBefore := nights[len(nights)-1], len(failed) > 1 && failed[len(failed)-2]
	switch changes := len(slices.Compact(failed)) - 1; {
	case newest.good && newest.bad, changes > 2, changes == 2 && newest.bad:
		row.State = "flaky"
	case newest.bad && failedBefore:
		row.State = "still failing"
	case newest.bad:
		row.State = "newly failing"
	case newest.good && failedBefore:
		row.State = "fixed"
	}
	return row
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// viewTrend draws from zero, so that noise does not look like a cliff.
func viewTrend(values []float64, format func(float64) string) (t trend) {
	if len(values) == 0 {
		return t
	}
	last := len(values) - 1
	if t.Text = format(values[last]); last == 0 || slices.Max(values) <= 0 {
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
