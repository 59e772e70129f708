package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// track is how one subject did on each night, the oldest first.
type track struct {
	Subject
	nights []night
}

// night is how one subject did in one suite.
type night struct {
	runs      []Entry
	good, bad bool
	// standing says that it failed on an earlier night, and has had no verdict since.
	standing bool
	// incomplete says that some of the suite is missing, which may be where its run is.
	incomplete           bool
	throughput, recovery []float64
}

// trackSubjects returns, sorted, each subject that has a verdict on some night or should have had one on the last.
func trackSubjects(suites []Suite) []*track {
	tracks := map[Subject]*track{}
	shown := map[Subject]bool{}
	for i, suite := range suites {
		for _, e := range suite.Entries {
			if e.Source == FromSingleRun || e.isGap() {
				continue
			}
			if tracks[e.Subject()] == nil {
				tracks[e.Subject()] = &track{e.Subject(), make([]night, len(suites))}
			}
			tracks[e.Subject()].nights[i].add(e)
			due := i == len(suites)-1 && e.Status != Skipped && e.ExpectedVerdict != ""
			shown[e.Subject()] = shown[e.Subject()] || e.Judged() || due
		}
	}
	maps.DeleteFunc(tracks, func(s Subject, _ *track) bool { return !shown[s] })
	for i, suite := range suites {
		incomplete := slices.ContainsFunc(suite.Entries, func(e Entry) bool { return e.isGap() && e.Source == "" })
		for _, t := range tracks {
			t.nights[i].incomplete = incomplete
		}
	}
	return slices.SortedFunc(maps.Values(tracks), func(a, b *track) int {
		return cmp.Or(
			cmp.Compare(a.Scenario, b.Scenario), compareKafka(a.Kafka, b.Kafka), cmp.Compare(a.Setup, b.Setup))
	})
}

func (n *night) add(e Entry) {
	if e.Source == FromEarlierNight {
		n.standing = true
		return
	}
	n.runs = append(n.runs, e)
	if !e.Judged() {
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

// badge returns one night's mark, and the run that it stands for: the most surprising, and if possible one with a
// verdict. That is the zero Entry if it has no run.
func (t track) badge(i int) (badge, Entry) {
	n := t.nights[i]
	ranBefore := slices.ContainsFunc(t.nights[:i+1], func(n night) bool { return n.runs != nil || n.standing })
	switch {
	case n.runs == nil && n.incomplete:
		return missing.badge(), Entry{}
	case n.runs == nil && ranBefore:
		return badge{"↓", "dropped from the suite", "unsure", ""}, Entry{}
	case n.runs == nil:
		return badge{"–", "not yet in the suite", "skip", ""}, Entry{}
	}
	runs := n.runs
	if n.bad {
		runs = slices.DeleteFunc(slices.Clone(runs), func(e Entry) bool { return !e.Judged() })
	}
	worst := slices.MinFunc(runs, func(a, b Entry) int { return cmp.Compare(outcomeOf(a), outcomeOf(b)) })
	if n.good && n.bad {
		return badge{"~", "went both ways", "unsure", ""}, worst
	}
	return outcomeOf(worst).badge(), worst
}

// state passes over the nights with no verdict. It calls a scenario flaky if it went both ways
// in the newest night, or has failed in two separate periods, unless the last two verdicts are failures.
func (t track) state() string {
	var failed []bool
	for _, n := range t.nights {
		if n.good || n.bad {
			failed = append(failed, n.bad)
		}
	}
	newest := t.nights[len(t.nights)-1]
	ran := newest.good || newest.bad
	failedBefore := len(failed) > 1 && failed[len(failed)-2]
	failedLast := len(failed) > 0 && failed[len(failed)-1]
	changes := len(slices.Compact(failed)) - 1
	switch {
	case !ran && (failedLast || newest.standing):
		return failedAndNoVerdict
	case !ran && newest.runs != nil:
		return noVerdict
	case !ran && newest.incomplete:
		return missingTonight
	case !ran:
		return noLongerRun
	case newest.good && newest.bad:
		return flaky
	case newest.bad && failedBefore:
		return stillFailing
	case changes > 2, changes == 2 && newest.bad:
		return flaky
	case newest.bad:
		return newlyFailing
	case failedBefore:
		return fixed
	}
	return ""
}

// edits returns the settings in which the newest night differs from the last before it that has any.
func (t track) edits() (edits []string) {
	settingsOf := func(n night) map[string]map[string]string {
		if len(n.runs) == 0 || n.runs[0].Result == nil {
			return nil
		}
		return n.runs[0].Result.Settings
	}
	var before map[string]map[string]string
	for _, n := range t.nights[:len(t.nights)-1] {
		if settings := settingsOf(n); len(settings) > 0 {
			before = settings
		}
	}
	now := settingsOf(t.nights[len(t.nights)-1])
	for _, scope := range slices.Sorted(maps.Keys(now)) {
		for _, name := range slices.Sorted(maps.Keys(now[scope])) {
			if was := before[scope][name]; before != nil && was != now[scope][name] {
				edit := fmt.Sprintf("%s %s was %s and is %s", scope, name, cmp.Or(was, "not set"), now[scope][name])
				edits = append(edits, shortened(escape(edit), longestReason/editsShown))
			}
		}
	}
	return edits
}

type trend struct {
	// Points are those of an SVG polyline.
	Points, Text string
}

// trends leaves a figure empty unless the newest night has it.
func (t track) trends() (throughput, recovery trend) {
	var speeds, recoveries []float64
	for _, n := range t.nights {
		if n.throughput != nil {
			speeds = append(speeds, median(n.throughput))
		}
		if n.recovery != nil {
			recoveries = append(recoveries, median(n.recovery))
		}
	}
	newest := t.nights[len(t.nights)-1]
	if newest.throughput != nil {
		throughput = viewTrend(speeds, func(v float64) string { return number(int64(v)) + "/s" })
	}
	if newest.recovery != nil {
		recovery = viewTrend(recoveries, elapsed)
	}
	return throughput, recovery
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// viewTrend draws from zero, so that noise does not look like a cliff.
func viewTrend(values []float64, format func(float64) string) (t trend) {
	last := len(values) - 1
	t.Text = format(values[last])
	if last == 0 || slices.Max(values) <= 0 {
		return t
	}
	for i, value := range values {
		t.Points += fmt.Sprintf("%.0f,%.1f ", 2+40*float64(i)/float64(last), 14-12*value/slices.Max(values))
	}
	if before := median(values[:last]); before > 0 {
		t.Text += fmt.Sprintf(" (%+.0f%%)", 100*(values[last]/before-1))
	}
	return t
}
