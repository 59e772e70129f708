package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/checker"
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
	// dir and scenario are as they are stored.
	dir, scenario string
	// earlier says that the run is of an earlier night.
	earlier bool
	// result and run are nil where there is no result.
	result *checker.Result
	run    *runView

	Badge                             badge
	Name, Kafka, Seed, Expected, Time string
	// Variant names the libraries that ran, and says if the scenario had its fix.
	Variant string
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
		outcome: o, seconds: e.Seconds, dir: e.Dir, scenario: e.Scenario,
		earlier: e.Source == FromEarlierNight, Badge: o.badge(),
		Name: escape(e.Scenario), Kafka: escape(e.Kafka), Expected: escape(e.Expected), Detail: plainLines(e.Detail),
	}
	if o == skipped {
		return v
	}
	if seed := e.seed(); seed != nil {
		v.Seed = fmt.Sprint(*seed)
	}
	if e.Seconds > 0 {
		v.Time = elapsed(e.Seconds)
	}
	if e.Result != nil {
		run := viewRun(e.Result)
		v.result, v.run = e.Result, &run
		v.Got = joined(": ", escape(e.Result.Verdict), tally(run.Forbidden))
		v.Variant = joined("; ", when(hasFix(e.Result), "with its fix"), run.Clients)
		v.Risks = run.riskLines()
		v.Incidents = run.Incidents
		v.Reasons = reasonsBesideError(e)
		v.Unchecked = escapeAll(e.Result.Unchecked)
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

func viewSuite(s Suite, pageOf linker) suiteView {
	var (
		v       suiteView
		counts  [passed + 1]int
		seconds float64
	)
	named := setupNamer(s)
	for _, e := range s.Entries {
		entry := viewEntry(e)
		entry.Name = named(e.Scenario, e.Setup)
		entry.Report = pageOf(e)
		v.Entries = append(v.Entries, entry)
		counts[entry.outcome]++
		if !entry.earlier {
			seconds += e.Seconds
		}
		if entry.run != nil && !entry.earlier && !slices.Contains(v.Clusters, entry.run.Cluster) {
			v.Clusters = append(v.Clusters, entry.run.Cluster)
		}
	}
	if s.Seconds > 0 {
		v.Time = elapsed(s.Seconds)
	} else if seconds > 0 {
		v.Time = elapsed(seconds) + ", all runs added up"
	}
	for o, n := range slices.Backward(counts[:]) {
		if n == 0 {
			continue
		}
		b := outcome(o).badge()
		text := number(n) + " " + b.Word
		switch outcome(o) {
		case errored:
			text = counted(n, b.Word)
		case missing:
			text = counted(n, "part") + " missing"
		case failedAsExpected:
			text = number(n) + " failed as " + english.PluralWord(n, "it", "they") + " should"
		default:
		}
		v.Tallies = append(v.Tallies, tallyView{b, text})
	}

	v.Badge, v.Sentence = headlineOf(counts, len(s.Entries))
	if len(s.Unread) > 0 {
		v.Unread = escape("the suite.json of an earlier night is damaged in " + strings.Join(s.Unread, ", "))
	}
	if s.Shards > 1 {
		v.Sentence = fmt.Sprintf("Shard %d of %d: %s", s.Shard, s.Shards, v.Sentence)
	}
	if s.Incomplete != "" {
		v.Sentence = "Incomplete: " + escape(s.Incomplete) + ". " + v.Sentence
	} else if counts[missing] > 0 {
		v.Sentence = "Incomplete: " + counted(counts[missing], "folder") + " cannot be shown. " + v.Sentence
	}
	v.Nights = viewNights(s, pageOf)
	return v
}

// headlineOf sums up a suite by how many of its entries had each outcome.
func headlineOf(counts [passed + 1]int, entries int) (badge, string) {
	tried := entries - counts[skipped] - counts[missing]
	surprises := counts[unexpected] + counts[errored] + counts[notRun] + counts[inconclusive]
	sentence := number(surprises) + " of " + counted(tried, "run") + " did not end as expected"
	switch {
	case tried == 0:
		sentence = "No scenario ran, so nothing was tested"
	case surprises == 0:
		sentence = counted(tried, "run") + " ended as expected"
		if counts[skipped] > 0 {
			sentence += "; " + number(counts[skipped]) + " skipped"
		}
	}
	switch {
	case counts[unexpected] > 0:
		return unexpected.badge(), sentence
	case counts[errored]+counts[missing]+counts[notRun] > 0:
		return errored.badge(), sentence
	case tried == 0 || surprises > 0:
		return inconclusive.badge(), sentence
	}
	return passed.badge(), sentence
}

// Cause says why a run that was not meant to ended in a violation, or is empty.
func (e entryView) Cause() string {
	if e.outcome != unexpected || e.run == nil || e.run.Explanation == nil {
		return ""
	}
	if e.earlier && !e.run.Explanation.Proven { // Its history was not read, and may well show the cause.
		return ""
	}
	return e.run.Explanation.Cause
}

// SurprisesFirst returns the entries in the order of the suite's page.
func (v suiteView) SurprisesFirst() []entryView {
	return slices.SortedStableFunc(slices.Values(v.Entries), func(a, b entryView) int {
		return cmp.Compare(a.outcome, b.outcome)
	})
}

// Surprises, Skipped and AsExpected divide the entries among them.
func (v suiteView) Surprises() []entryView { return v.between(unexpected, inconclusive) }

func (v suiteView) Skipped() []entryView { return v.between(skipped, skipped) }

func (v suiteView) AsExpected() []entryView { return v.between(inconclusiveAsExpected, passed) }

// FailsOnPurpose says whether some run was meant to end in a violation, and did.
func (v suiteView) FailsOnPurpose() bool {
	return len(v.between(failedAsExpected, failedAsExpected)) > 0
}

func (v suiteView) between(first, last outcome) []entryView {
	outside := func(e entryView) bool { return e.outcome < first || e.outcome > last }
	return slices.DeleteFunc(v.SurprisesFirst(), outside)
}
