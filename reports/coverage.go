package reports

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// gap is something that a run says nothing about. Short names it for a summary, and may be empty.
type gap struct {
	Topic, Short string
	Lines        []string
}

type checkView struct {
	Name, Finds, Examined, NotApplicable, Found string
	// Broke says that it found something that breaks the claim.
	Broke bool
}

// viewChecks puts the checks that had nothing to look at last.
func viewChecks(r *checker.Result) []checkView {
	var ran, idle []checkView
	allowed := allowedKinds(r)
	for _, c := range r.Checks {
		v := checkView{Name: escape(c.Name), Examined: number(c.Examined), NotApplicable: escape(c.NotApplicable)}
		if c.Of > 0 {
			v.Examined += " of " + number(c.Of)
		}
		v.Finds = escape(strings.Join(c.Finds, ", "))
		// Only a result that names what its checks look for also says what each found.
		if slices.ContainsFunc(r.Checks, func(c checker.Check) bool { return len(c.Finds) > 0 }) {
			v.Found, v.Broke = describeFound(r, c, allowed)
		}
		leftUnchecked := func(line string) bool { return strings.HasPrefix(line, c.Name+": ") }
		if v.Found == "none" && slices.ContainsFunc(r.Unchecked, leftUnchecked) {
			v.Found = "none, but it is partly unchecked"
		}
		if c.NotApplicable == "" || len(c.Found) > 0 {
			v.NotApplicable = ""
			ran = append(ran, v)
		} else {
			idle = append(idle, v)
		}
	}
	return append(ran, idle...)
}

func describeFound(r *checker.Result, c checker.Check, allowed []string) (text string, broke bool) {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(c.Found)) {
		part := escape(kind) + " ×" + number(c.Found[kind])
		forbidden := slices.IndexFunc(r.Anomalies, func(a checker.Anomaly) bool { return a.Kind == kind && !a.Allowed })
		if forbidden < 0 {
			part += " (allowed)"
		} else {
			broke = broke || r.Breaks(r.Anomalies[forbidden])
		}
		parts = append(parts, part)
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, ", "), broke
	case len(c.Finds) > 0 && !slices.ContainsFunc(c.Finds, func(k string) bool { return !slices.Contains(allowed, k) }):
		return "none (allowed)", false
	}
	return "none", false
}

func allowedKinds(r *checker.Result) (kinds []string) {
	for _, a := range r.Allows() {
		kinds = append(kinds, a.Kind)
	}
	return kinds
}

// findGaps says what the claim, the cluster, the faults, the clients and the checks leave untested.
func findGaps(r *checker.Result) []gap {
	gaps := []gap{claimGap(r), clusterGap(r), faultGap(r), clientGap(r), checkGap(r)}
	return slices.DeleteFunc(gaps, func(g gap) bool { return len(g.Lines) == 0 })
}

func claimGap(r *checker.Result) gap {
	g := gap{Topic: "Claim"}
	for _, a := range r.Allows() {
		meaning := strings.ToLower(a.Meaning[:1]) + strings.TrimSuffix(a.Meaning[1:], ".")
		g.Lines = append(g.Lines, "It allows "+a.Kind+", where "+meaning+".")
	}
	return g
}

func clusterGap(r *checker.Result) gap {
	g := gap{Topic: "Cluster"}
	switch {
	case !r.Cluster.Driven:
		g.Lines = []string{"Ordeal did not run this workload, so it knows only what the history records."}
	case !r.Cluster.Replicates:
		g.Short = "real brokers and their failover"
		g.Lines = []string{"This cluster has no replication, so no failover could lose a write. " +
			"It tests clients, not brokers."}
	case r.Timeline.Bin > 0 && !changedLeader(r.Timeline.Changes):
		g.Short = "a change of leader"
		g.Lines = []string{"No partition was seen to change its leader."}
	}
	return g
}

func changedLeader(changes []checker.Change) bool {
	leaders := map[partition]int32{}
	for _, c := range changes {
		if p := (partition{c.Topic, c.Partition}); c.Group == "" && c.Leader >= 0 {
			if before, seen := leaders[p]; seen && before != c.Leader {
				return true
			}
			leaders[p] = c.Leader
		}
	}
	return false
}

func faultGap(r *checker.Result) gap {
	g := gap{Topic: "Faults"}
	var met []checker.Firing
	idle := 0
	for _, f := range r.Faults {
		met = append(met, slices.DeleteFunc(slices.Clone(f.Firings), func(g checker.Firing) bool {
			return !g.Landed || g.Exposed == 0
		})...)
		if f.Exposed == 0 {
			v := viewFault(f)
			idle++
			g.Lines = append(g.Lines, v.Name+" "+v.Outcome+".")
		}
	}
	if more := len(g.Lines) - faultsShown; more > 0 {
		g.Lines = append(g.Lines[:faultsShown], counted(more, "more fault")+" met no record.")
	}
	g.Short = when(idle > 0, counted(idle, "planned fault")+" that met no record")
	if idle == len(r.Faults) {
		g.Short = "any fault"
		g.Lines = append([]string{"No fault met a record."}, g.Lines...)
	} else if missing := missingTraits(met); r.Cluster.Driven && len(missing) > 0 {
		g.Short = joined("; ", g.Short, strings.Join(missing[:min(len(missing), 2)], "; ")) +
			when(len(missing) > 2, "; other faults")
		g.Lines = append(g.Lines, "No fault that met a record is known to bring about "+oneOf(missing)+".")
	}
	return g
}

// missingTraits names the troubles that none of some firings makes.
func missingTraits(firings []checker.Firing) (missing []string) {
	for _, trouble := range []struct {
		trait history.Trait
		name  string
	}{
		{history.CrashesClients, "a client's crash"},
		{history.DropsAcks, "a lost acknowledgement"},
		{history.FreezesConsumer, "a frozen consumer"},
		{history.AddsPartitions, "added partitions"},
		{history.LosesUnflushed, "a loss of power"},
		{history.WipesDisk, "a lost disk"},
	} {
		if !slices.ContainsFunc(firings, func(f checker.Firing) bool { return f.Has(trouble.trait) }) {
			missing = append(missing, trouble.name)
		}
	}
	return missing
}

func clientGap(r *checker.Result) gap {
	if !r.Cluster.Driven || describeClients(r.Scopes) != "" || len(r.Effects)+len(r.Clients) > 0 {
		return gap{}
	}
	return gap{"Clients", "your own client library", []string{
		"The clients were Ordeal's built-in ones. Another library may behave differently with the same settings.",
	}}
}

func checkGap(r *checker.Result) gap {
	g := gap{Topic: "Checks", Lines: append(escapeAll(r.Unchecked), describeUnchecked(r.Checks)...)}
	for _, c := range r.Checks {
		if c.Examined < c.Of {
			g.Lines = append(g.Lines, fmt.Sprintf("%s: it took a sample, %s of %s; ordeal check --thorough takes all",
				escape(c.Name), number(c.Examined), number(c.Of)))
		}
	}
	return g
}
