package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// runView is a result in words. Its strings have been through plain.
type runView struct {
	Badge                badge
	Name, Sentence       string
	Cluster, Image       string
	Claim, Records, Seed string
	// Errors names the commonest error of sends.
	Errors             string
	Reasons            []string
	Risks              []riskView
	Incidents          []string
	Forbidden, Allowed []anomalyView
	Faults             []faultView
	Checks             []checkView
	// Unshown names the checks that a foreign history's format, or a run without consumers, cannot support, a line per reason.
	Unshown  []string
	Settings []scopeView
	// Story is nil unless the verdict is a violation.
	Story *storyView
	Speed string
	// Clients is empty if all are built in.
	Clients string
}

type checkView struct{ Name, Examined, NotApplicable string }

type scopeView struct {
	Name     string
	Settings []settingView
}

type settingView struct{ Name, Value string }

func viewRun(r *checker.Result) runView {
	v := runView{
		Badge:    verdictBadge(r.Verdict),
		Name:     cmp.Or(plain(r.Scenario), "history"),
		Cluster:  describeCluster(r.Cluster),
		Image:    plain(r.Cluster.Image),
		Claim:    describeClaim(r.Claim),
		Records:  describeCounts(r.Counts),
		Reasons:  plainLines(strings.Join(r.Reasons, "\n")),
		Settings: viewSettings(r.Settings),
		Story:    viewStory(r),
		Clients:  describeClients(r.Settings),
	}
	if len(r.SendErrors) > 0 {
		v.Errors = counted(r.SendErrors[0].Count, "send") + " ended with: " + plain(r.SendErrors[0].Error)
	}
	if ranHere(r.Cluster) {
		v.Seed = fmt.Sprintf("%d (it fixes the plan, not the timing)", r.Seed)
		v.Speed = headline(r.Price)
	}
	if !ranHere(r.Cluster) || r.Counts.Acked > 0 && r.Counts.Polled+r.Counts.Processed == 0 {
		v.Unshown = describeUnshown(r.Checks)
	}
	for _, a := range r.Anomalies {
		if a.Allowed {
			v.Allowed = append(v.Allowed, viewAnomaly(a, r.Pages))
		} else {
			v.Forbidden = append(v.Forbidden, viewAnomaly(a, r.Pages))
		}
	}
	v.Risks, v.Incidents = viewRisks(r.Risks), describeIncidents(r.Incidents)
	for _, f := range r.Faults {
		v.Faults = append(v.Faults, viewFault(f))
	}
	for _, c := range r.Checks {
		examined := number(c.Examined)
		if c.Of > 0 {
			examined += " of " + number(c.Of)
		}
		v.Checks = append(v.Checks, checkView{plain(c.Name), examined, plain(c.NotApplicable)})
	}
	v.Sentence = sentence(r, v)
	return v
}

// ranHere says that Ordeal planned the run, so that its seed means something.
func ranHere(c history.Cluster) bool {
	return c.Kind == "docker" || c.Kind == "embedded" || c.Kind == "external"
}

// sentence says what happened. The story says why.
func sentence(r *checker.Result, v runView) string {
	switch r.Verdict {
	case checker.Violation:
		var found []string
		for _, a := range v.Forbidden {
			found = append(found, a.Cases+" of "+a.Kind)
		}
		return "The claim did not hold: the history shows " + cmp.Or(strings.Join(found, ", "), "a forbidden anomaly") + "."
	case checker.Pass:
		held, landings := "The claim held for "+counted(r.Counts.Acked, "acknowledged record"), 0
		for _, f := range r.Faults {
			landings += f.Landings
		}
		switch {
		case landings > 0:
			return held + ", through " + counted(landings, "fault firing") + "."
		case len(r.Faults) == 0:
			return held + ". No fault was tried."
		}
		return held + "."
	}
	return "This history proves the claim neither kept nor broken."
}

func describeCluster(c history.Cluster) string {
	if c.Kind == "embedded" {
		return "embedded (it tests clients, not brokers)"
	}
	kind := cmp.Or(plain(c.Kind), "not recorded")
	if c.Kafka == "" {
		return kind
	}
	return kind + ", Kafka " + plain(c.Kafka)
}

func describeClients(settings map[string]map[string]string) string {
	var named []string
	for _, scope := range slices.Backward(slices.Sorted(maps.Keys(settings))) {
		if client := cmp.Or(settings[scope]["client"], settings[scope]["program"]); client != "" && client != "built-in" {
			named = append(named, scope+" "+client)
		}
	}
	return plain(strings.Join(named, ", "))
}

func describeClaim(c history.Claim) string {
	order := c.Order + " order"
	if c.Order == "none" || c.Order == "" {
		order = "no order"
	}
	s := c.Delivery + " delivery, " + order
	if len(c.Forbid) > 0 {
		s += "; forbids " + strings.Join(c.Forbid, ", ")
	}
	if len(c.Allow) > 0 {
		s += "; allows " + strings.Join(c.Allow, ", ")
	}
	return plain(s)
}

func describeCounts(c checker.Counts) string {
	some := func(n int64, what string) string {
		if n == 0 {
			return ""
		}
		return number(n) + what
	}
	return joined(", ", number(c.Sent)+" sent", number(c.Acked)+" acknowledged", some(c.Failed, " failed"),
		some(c.Unknown, " unknown"), some(c.Logged, " in the log"), some(c.Processed, " processed"))
}

func describeUnshown(checks []checker.Check) []string {
	var reasons []string
	names := map[string][]string{}
	for _, c := range checks {
		if c.NotApplicable == "" {
			continue
		}
		if names[c.NotApplicable] == nil {
			reasons = append(reasons, c.NotApplicable)
		}
		names[c.NotApplicable] = append(names[c.NotApplicable], c.Name)
	}
	var lines []string
	for _, reason := range reasons {
		lines = append(lines, plain(strings.Join(names[reason], ", ")+": "+reason))
	}
	return lines
}

func viewSettings(settings map[string]map[string]string) []scopeView {
	var scopes []scopeView
	for _, scope := range slices.Sorted(maps.Keys(settings)) {
		v := scopeView{Name: plain(scope)}
		for _, name := range slices.Sorted(maps.Keys(settings[scope])) {
			v.Settings = append(v.Settings, settingView{plain(name), plain(settings[scope][name])})
		}
		if len(v.Settings) > 0 {
			scopes = append(scopes, v)
		}
	}
	return scopes
}
