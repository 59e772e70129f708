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
	// Errors names the most common error of sends.
	Errors  string
	Reasons []string
	// Remedy says what would give an inconclusive run a verdict.
	Remedy             string
	Risks              []riskView
	Incidents          []string
	Forbidden, Allowed []anomalyView
	Faults             []faultView
	// Undecided has the anomalies that are not allowed and yet prove nothing, such as records that nobody read.
	Undecided []anomalyView
	// Unchecked names the checks that the history's format or its workload cannot support, a line per reason.
	Unchecked []string
	Settings  []scopeView
	// Explanation is nil unless the verdict is a violation.
	Explanation *explanationView
	Speed       string
	// Stalls gives the longest stops of writes and reads, unless both are under 0.1 s.
	Stalls string
	// Racks has a line for each rack.
	Racks []string
	// Clients is empty if all are built in.
	Clients string
	// Effects has a line for each effect of the user's service.
	Effects []string
}

type scopeView struct {
	Name     string
	Settings []settingView
}

type settingView struct{ Name, Value string }

func viewRun(r *checker.Result) runView {
	v := runView{
		Badge:       verdictBadge(r.Verdict),
		Name:        cmp.Or(escape(r.Scenario), "history"),
		Cluster:     describeCluster(r.Cluster),
		Image:       escape(r.Cluster.Image),
		Claim:       describeClaim(r.Claim),
		Records:     describeCounts(r.Counts),
		Reasons:     plainLines(strings.Join(r.Reasons, "\n")),
		Settings:    viewSettings(r.Settings),
		Explanation: viewExplanation(r),
		Clients:     describeClients(r.Scopes),
		Effects:     describeEffects(r.Effects),
	}
	if len(r.SendErrors) > 0 {
		v.Errors = counted(r.SendErrors[0].Count, "send") + " ended with: " + escape(r.SendErrors[0].Error)
	}
	if r.Cluster.Driven {
		v.Seed = fmt.Sprintf("%d (it fixes the plan, not the timing)", r.Seed)
		v.Speed = headline(r.Performance)
	}
	if a := r.Availability; a != nil && max(a.LongestWriteStall, a.LongestReadStall) >= 0.1 {
		v.Stalls = "writes stopped for at most " + stall(a.LongestWriteStall, a.WriteStallCause) +
			when(a.LongestReadStall > 0, ", and reads for "+stall(a.LongestReadStall, a.ReadStallCause))
	}
	if r.Availability != nil && r.Claim.MaxLatency > 0 {
		v.Stalls = joined("; ", v.Stalls,
			fmt.Sprintf("99%% of the load's sends were answered within %.3fs of being due", r.Availability.Latency.P99))
	}
	v.Racks = viewRacks(r)
	if !r.Cluster.Driven || r.Counts.Acked > 0 && r.Counts.Polled+r.Counts.Processed == 0 && r.Effects == nil {
		v.Unchecked = describeUnchecked(r.Checks)
	}
	v.Unchecked = append(v.Unchecked, escapeAll(r.Unchecked)...)
	for _, a := range r.Anomalies {
		switch view := viewAnomaly(r, a); {
		case a.Allowed:
			v.Allowed = append(v.Allowed, view)
		case r.Breaks(a):
			v.Forbidden = append(v.Forbidden, view)
		default:
			v.Undecided = append(v.Undecided, view)
		}
	}
	v.Risks = viewRisks(r.Risks)
	v.Incidents = describeIncidents(r.Incidents)
	for _, f := range r.Faults {
		v.Faults = append(v.Faults, viewFault(f))
	}
	if r.Verdict == checker.Inconclusive {
		v.Remedy, _ = remedyOf(r)
	}
	v.Sentence = sentence(r, v)
	return v
}

// sentence says what happened. The explanation says why.
func sentence(r *checker.Result, v runView) string {
	switch r.Verdict {
	case checker.Violation:
		var found []string
		for _, a := range v.Forbidden {
			found = append(found, a.Cases+" of "+a.Kind)
		}
		shown := cmp.Or(strings.Join(found, ", "), "a forbidden anomaly")
		return "The claim did not hold: the history shows " + shown + "." +
			when(interrupted(r), " The run was interrupted, so there may be more.")
	case checker.Pass:
		held := "The claim held for " + counted(r.Counts.Acked, "acknowledged record")
		landings := 0
		for _, f := range r.Faults {
			landings += f.Landings
		}
		switch {
		case landings > 0:
			return held + ", through " + counted(landings, "fault firing") + "."
		case len(r.Faults) == 0:
			return held + ". The history records no fault."
		}
		return held + "."
	}
	if interrupted(r) {
		return "The run was interrupted" + when(r.Timeline.End > 0, " after "+elapsed(r.Timeline.End)) +
			". Nothing until then broke the claim, but that is no pass."
	}
	return "This history proves the claim neither kept nor broken."
}

// hasFix says whether the scenario ran with its fix laid over it.
func hasFix(r *checker.Result) bool { return slices.Contains(r.Rerun, "--fixed") }

func interrupted(r *checker.Result) bool {
	return slices.ContainsFunc(r.Problems, func(p checker.Problem) bool { return p.Code == history.ProblemInterrupted })
}

func describeCluster(c history.Cluster) string {
	kind := cmp.Or(escape(c.Kind), "not recorded")
	if c.Driven && !c.Replicates {
		return kind + " (it tests clients, not brokers)"
	}
	if c.Kafka == "" {
		return kind
	}
	return kind + ", Kafka " + escape(c.Kafka)
}

func describeClients(scopes map[string]history.Scope) string {
	var named []string
	producersFirst := func(a, b string) int {
		return cmp.Or(cmp.Compare(scopes[b].Role, scopes[a].Role), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(scopes), producersFirst) {
		if program := scopes[name].Program; program != "" {
			named = append(named, name+" "+program)
		}
	}
	return escape(strings.Join(named, ", "))
}

func describeClaim(c history.Claim) string {
	order := c.Order + " order"
	if c.Order == history.NoOrder || c.Order == "" {
		order = "no order"
	}
	s := c.Delivery + " delivery, " + order
	s += when(c.MaxUnavailable > 0, "; writes stop for at most "+fmt.Sprint(c.MaxUnavailable, "s"))
	s += when(c.MaxLatency > 0, "; 99% of sends take at most "+fmt.Sprint(c.MaxLatency, "s"))
	if len(c.Forbid) > 0 {
		s += "; forbids " + strings.Join(c.Forbid, ", ")
	}
	if len(c.Allow) > 0 {
		s += "; allows " + strings.Join(c.Allow, ", ")
	}
	return escape(s)
}

func describeCounts(c checker.Counts) string {
	sent := number(c.Sent) + " sent" + when(c.Derived > 0, " ("+number(c.Derived)+" of them by consumers)")
	return joined(", ", sent, number(c.Acked)+" acknowledged", ifAny(c.Failed-c.Aborted, " failed"),
		ifAny(c.Aborted, " in aborted transactions"), ifAny(c.Unknown, " unknown"),
		ifAny(c.Logged-c.Expired-c.Compacted, " in the log"), ifAny(c.Expired, " gone from its start"),
		ifAny(c.Compacted, " compacted away"), ifAny(c.Processed, " processed"))
}

func ifAny(n int64, what string) string { return when(n != 0, number(n)+what) }

func describeUnchecked(checks []checker.Check) []string {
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
		lines = append(lines, escape(strings.Join(names[reason], ", ")+": "+reason))
	}
	return lines
}

func viewSettings(settings map[string]map[string]string) []scopeView {
	var scopes []scopeView
	for _, scope := range slices.Sorted(maps.Keys(settings)) {
		v := scopeView{Name: escape(scope)}
		for _, name := range slices.Sorted(maps.Keys(settings[scope])) {
			v.Settings = append(v.Settings, settingView{escape(name), escape(settings[scope][name])})
		}
		if len(v.Settings) > 0 {
			scopes = append(scopes, v)
		}
	}
	return scopes
}
