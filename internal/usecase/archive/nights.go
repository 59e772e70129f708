package archive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/reports"
)

// newestNight sorts suites, which come the oldest first, into nights. It returns the newest, with the
// failures that no night has tested since.
func newestNight(suites []reports.Suite) (tonight reports.Suite) {
	var nights []reports.Suite
	for len(suites) > 0 {
		var night reports.Suite
		night, suites = takeNight(suites)
		nights = append(nights, night)
	}
	if len(nights) == 0 {
		return tonight
	}
	tonight = nights[0]
	tonight.Unread = nil // its entries say so
	tested := map[reports.Subject]bool{}
	for age, night := range nights {
		for _, e := range night.Entries {
			if age > 0 && e.Status == reports.Unexpected && !tested[e.Subject()] {
				e.Source = reports.FromEarlierNight
				e.Detail = join("\n", e.Detail, "this run is of "+night.Started.Format("2 January 2006")+
					", and no later night has a verdict for it; run it again, or remove the nights in which it failed")
				tonight.Entries = append(slices.Clip(tonight.Entries), e)
			}
		}
		for _, e := range night.Entries {
			tested[e.Subject()] = tested[e.Subject()] || e.Judged()
		}
		if age > 0 {
			tonight.Earlier = slices.Insert(tonight.Earlier, 0, night)
			tonight.Unread = slices.Concat(night.Unread, tonight.Unread)
		}
	}
	return tonight
}

// takeNight takes the newest suite, and those of the hours before it that no later suite follows up.
func takeNight(suites []reports.Suite) (night reports.Suite, rest []reports.Suite) {
	night = suites[len(suites)-1]
	for i, s := range slices.Backward(suites[:len(suites)-1]) {
		followed := func(later reports.Suite) bool { return follows(later, s) }
		if night.Started.Sub(s.Started) >= oneNight || slices.ContainsFunc(suites[i+1:], followed) {
			rest = slices.Insert(rest, 0, s)
			continue
		}
		night.Entries = slices.Concat(s.Entries, night.Entries)
		night.Unread = slices.Concat(s.Unread, night.Unread)
		night.Incomplete = join(", ", s.Incomplete, night.Incomplete)
		night.Plan = ""
	}
	return night, rest
}

// follows says whether a suite is a later night of another: it has the same plan, or some of
// the same subjects. Another plan does not make up for what is missing or damaged, unless it runs that again.
func follows(later, earlier reports.Suite) bool {
	if earlier.Plan != "" && earlier.Plan == later.Plan {
		return true
	}
	planned := map[reports.Subject]bool{}
	for _, e := range later.Entries {
		planned[e.Subject()] = true
	}
	known := slices.DeleteFunc(slices.Clone(earlier.Entries), func(e reports.Entry) bool { return e.Expected == "" })
	if len(known) == 0 { // a damaged suite of which nothing is left
		return later.Started.After(earlier.Started)
	}
	again := func(e reports.Entry) bool { return planned[e.Subject()] }
	unfinished := func(e reports.Entry) bool { return (e.Incomplete || e.Status == reports.Errored) && !again(e) }
	return slices.ContainsFunc(known, again) && !slices.ContainsFunc(earlier.Entries, unfinished)
}

// setSetups gives each entry its setup, which results record. A run that has none takes that of
// another of its plan, or else that of the nearest run of its scenario.
func setSetups(parts []*part) {
	byPlan := map[string]string{}
	nearest := map[reports.Subject]string{}
	scenarioOf := func(e *reports.Entry) reports.Subject {
		return reports.Subject{Scenario: e.Scenario, Kafka: e.Kafka}
	}
	for _, p := range slices.Backward(parts) {
		for i := range p.Entries {
			if e := &p.Entries[i]; e.Result != nil {
				e.Setup = join(" at ", setup(e.Result.Rerun), p.Target)
				byPlan[p.Plan] = e.Setup
				nearest[scenarioOf(e)] = e.Setup
			}
		}
	}
	delete(byPlan, "")
	for _, p := range parts {
		for i := range p.Entries {
			if e := &p.Entries[i]; e.Result != nil {
				nearest[scenarioOf(e)] = e.Setup
			} else if e.Expected != "" {
				e.Setup = cmp.Or(byPlan[p.Plan], nearest[scenarioOf(e)])
			}
		}
	}
}

// setup returns those of a run's flags that make it another test of its scenario.
func setup(flags []string) string {
	var kept []string
	for i, flag := range flags {
		switch flag {
		case "--fixed":
			kept = append(kept, flag)
		case "--cluster", "--image", "--client", "--duration":
			kept = append(kept, flags[i:min(i+2, len(flags))]...)
		}
	}
	return strings.Join(kept, " ")
}
