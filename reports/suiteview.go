package reports

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/history"
)

// suiteView is a suite in words. Its strings have been through plain.
type suiteView struct {
	Badge          badge
	Sentence, Time string
	Clusters       []string
	Tallies        []tallyView
	// Entries are in the order in which they ran.
	Entries []entryView
	// Nights is nil unless there are earlier suites.
	Nights *nightsView
	// Unread names the earlier suites that could not be read, or is empty.
	Unread string
}

type tallyView struct {
	Badge badge
	Text  string
}

type entryView struct {
	outcome outcome
	seconds float64
	dir     string
	// run is nil where there is no result.
	run *runView

	Badge                       badge
	Name, Kafka, Expected, Time string
	// Got is the verdict with its forbidden anomalies, or empty.
	Got                      string
	Detail, Risks, Incidents []string
	// Reasons says what kept the run from passing, other than the error in Detail.
	Reasons []string
	// Unchecked says which guarantees could not be checked for some of the effects.
	Unchecked []string
	// Report is the link to the run's page, or empty.
	Report string
}

func viewEntry(e Entry) entryView {
	o := outcomeOf(e)
	v := entryView{
		outcome: o, seconds: e.Seconds, dir: e.Dir, Badge: o.badge(),
		Name: escape(e.Scenario), Kafka: escape(e.Kafka), Expected: escape(e.Expected), Detail: plainLines(e.Detail),
	}
	if o == skipped {
		return v
	}
	if o != notRun {
		v.Time = elapsed(e.Seconds)
	}
	if e.Result != nil {
		run := viewRun(e.Result)
		v.run = &run
		v.Got = joined(": ", escape(e.Result.Verdict), tally(run.Forbidden))
		v.Risks = run.riskLines()
		v.Incidents = run.Incidents
		v.Reasons = reasonsBesideError(e)
		v.Unchecked = escapeAll(e.Result.Unchecked)
		if filepath.IsLocal(e.Dir) {
			v.Report = href(filepath.Join(e.Dir, reportFile))
		}
	}
	return v
}

// setupNamer returns a function that puts a run's setup after its name, where there are several.
func setupNamer(s Suite) func(name, setup string) string {
	setups := map[string]bool{}
	for _, night := range append(slices.Clone(s.Earlier), s) {
		for _, e := range night.Entries {
			setups[e.Setup] = true
		}
	}
	delete(setups, "")
	return func(name, setup string) string {
		if len(setups) > 1 && setup != "" {
			name += " (" + setup + ")"
		}
		return escape(name)
	}
}

// reasonsBesideError returns a result's reasons. If the run ended in an error, Detail has that, so
// the problem that records it is left out.
func reasonsBesideError(e Entry) []string {
	reasons := slices.Clone(e.Result.Reasons)
	for _, p := range e.Result.Problems {
		if e.Status == Errored && e.Detail != "" && p.Code == history.ProblemHarness {
			reasons = slices.DeleteFunc(reasons, func(reason string) bool { return reason == p.Text })
		}
	}
	return plainLines(strings.Join(reasons, "\n"))
}

func viewSuite(s Suite) suiteView {
	var (
		v       suiteView
		counts  [passed + 1]int
		seconds float64
	)
	named := setupNamer(s)
	for _, e := range s.Entries {
		entry := viewEntry(e)
		entry.Name = named(e.Scenario, e.Setup)
		v.Entries = append(v.Entries, entry)
		counts[entry.outcome]++
		seconds += e.Seconds
		if entry.run != nil && !slices.Contains(v.Clusters, entry.run.Cluster) {
			v.Clusters = append(v.Clusters, entry.run.Cluster)
		}
	}
	v.Time = elapsed(cmp.Or(s.Seconds, seconds))
	for o, n := range slices.Backward(counts[:]) {
		if n == 0 {
			continue
		}
		b := outcome(o).badge()
		text := number(n) + " " + b.Word
		if outcome(o) == errored {
			text = counted(n, b.Word)
		}
		v.Tallies = append(v.Tallies, tallyView{b, text})
	}

	tried := len(s.Entries) - counts[skipped]
	surprises := counts[unexpected] + counts[errored] + counts[notRun] + counts[inconclusive]
	v.Badge = unexpected.badge()
	v.Sentence = number(surprises) + " of " + counted(tried, "run") + " did not end as expected"
	switch {
	case tried == 0:
		v.Badge = inconclusive.badge()
		v.Sentence = "No scenario ran, so nothing was tested"
	case surprises == 0:
		v.Badge = passed.badge()
		v.Sentence = counted(tried, "run") + " ended as expected"
		if counts[skipped] > 0 {
			v.Sentence += "; " + number(counts[skipped]) + " skipped"
		}
	case counts[unexpected] == 0 && counts[errored]+counts[notRun] > 0:
		v.Badge = errored.badge()
	case counts[unexpected] == 0:
		v.Badge = inconclusive.badge()
	}
	if len(s.Unread) > 0 {
		v.Unread = escape("the suite.json of an earlier night is damaged in " + strings.Join(s.Unread, ", "))
	}
	if s.Shards > 1 {
		v.Sentence = fmt.Sprintf("Shard %d of %d: %s", s.Shard, s.Shards, v.Sentence)
	}
	if s.Incomplete != "" {
		v.Sentence = "Incomplete: " + escape(s.Incomplete) + ". " + v.Sentence
	}
	v.Nights = viewNights(s)
	return v
}

// Cause says why a run that was not meant to ended in a violation, or is empty.
func (e entryView) Cause() string {
	if e.outcome != unexpected || e.run == nil || e.run.Explanation == nil {
		return ""
	}
	return e.run.Explanation.Cause
}

// matrix has a row for each scenario and a column for each version of Kafka.
type matrix struct {
	Versions []string
	Rows     []matrixRow
}

type matrixRow struct {
	Name  string
	Cells [][]entryView
}

// Matrix returns nil unless some scenario ran on two versions. Its rows have surprises first.
func (v suiteView) Matrix() *matrix {
	m := &matrix{}
	needed := false
	for _, e := range v.Entries {
		m.Versions = append(m.Versions, e.Kafka)
	}
	m.Versions = slices.Compact(slices.Sorted(slices.Values(m.Versions)))
	rows := map[string]int{}
	first := map[string]string{}
	for _, e := range v.SurprisesFirst() {
		if _, known := rows[e.Name]; !known {
			rows[e.Name] = len(m.Rows)
			first[e.Name] = e.Kafka
			m.Rows = append(m.Rows, matrixRow{e.Name, make([][]entryView, len(m.Versions))})
		}
		cell := &m.Rows[rows[e.Name]].Cells[slices.Index(m.Versions, e.Kafka)]
		*cell = append(*cell, e)
		needed = needed || first[e.Name] != e.Kafka
	}
	if !needed {
		return nil
	}
	return m
}

// SurprisesFirst returns the entries in the order of the suite's page.
func (v suiteView) SurprisesFirst() []entryView {
	return slices.SortedStableFunc(slices.Values(v.Entries), func(a, b entryView) int {
		return cmp.Compare(a.outcome, b.outcome)
	})
}
