package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/shell"
)

// huntView is a hunt in words.
type huntView struct {
	Sentences      []string
	Claim, Cluster string
	Findings       []findingView
	Problems       []problemView
	// FirstError leads to the first run that ended in an error, if one did.
	FirstError *link
	Explored   []pair
	// Growth says whether runs were still reaching new states.
	Growth string
	// Risky says that the settings keep every run from passing.
	Risky    bool
	Faults   []HuntedFault
	Untested []string
}

type pair struct{ Name, Value string }

type findingView struct {
	Anomalies, When string
	Run             link
	// Diagnosis is nil, and Faults empty, if the run cannot be read.
	Diagnosis *Diagnosis
	Faults    string
	// Also is an example of what no earlier finding has, unless the diagnosis is of that.
	Also string
}

type problemView struct {
	Summary, When string
	Runs          []link
}

func huntPage(dir string, h *Hunt) page {
	v := huntView{
		Sentences: huntSentences(h), Cluster: h.Cluster, Explored: explored(h), Growth: growth(h), Faults: h.Faults,
		Untested: untestedByHunt(h), Risky: len(h.Risks) > 0 && h.Passed == 0,
	}
	if h.Claim.Delivery != "" {
		v.Claim, v.Cluster = describeClaim(h.Claim), cmp.Or(describeHost(h.Host), h.Cluster)
	}
	for i, f := range h.Findings {
		v.Findings = append(v.Findings, viewFinding(dir, f, h.newIn(i), h.Runs))
	}
	for _, p := range h.Problems {
		problem := problemView{Summary: p.Summary, When: "In " + counted(p.Runs, "run") + "."}
		if p.Recovered {
			problem.When += " It is an incident: the run went on."
		}
		for _, folder := range p.Dirs {
			problem.Runs = append(problem.Runs, link{folder, runLink(dir, folder)})
		}
		v.Problems = append(v.Problems, problem)
	}
	if h.Errors > 0 {
		v.FirstError = &link{"error", runLink(dir, "error")}
	}
	return page{
		Kind: "hunt", Badge: h.badge(), Heading: h.Scenario, Date: dated(h.Started), Seed: fmt.Sprint(h.Seed),
		Body: v, Files: []link{{huntFile, href(huntFile)}}, Next: huntNext(dir, h),
	}
}

// describeHost returns "" if no run has recorded its cluster.
func describeHost(c history.Cluster) string {
	if c.Kind == "" {
		return ""
	}
	return describeCluster(c)
}

func (h *Hunt) violations() int { return h.Runs - h.Passed - h.Inconclusive - h.Errors }

func huntSentences(h *Hunt) (sentences []string) {
	runs := counted(h.Runs, "run")
	switch {
	case len(h.Findings) > 0:
		var kinds []string
		for _, f := range h.Findings {
			kinds = append(kinds, f.Anomalies...)
		}
		slices.Sort(kinds)
		sentences = append(sentences, fmt.Sprintf("The claim did not hold in %s of %s. That makes %s, with %s.",
			number(h.violations()), runs, counted(len(h.Findings), "finding"),
			strings.Join(slices.Compact(kinds), ", "))+
			when(h.Inconclusive > 0, " Of the other runs, "+number(h.Inconclusive)+" had no verdict.")+
			when(h.Findings[0].Unconfirmed, " Nothing is confirmed on real Kafka yet."))
	case h.Runs == 0:
		sentences = append(sentences, "No run has ended, so nothing was tested.")
	case h.Passed == 0:
		sentences = append(sentences, "No violation was found in "+runs+", but none passed, so that shows nothing.")
	default:
		sentences = append(sentences, "No violation was found in "+runs+", of which "+number(h.Passed)+" passed.")
	}
	if h.Errors > 0 {
		sentences = append(sentences, counted(h.Errors, "run")+" ended in an error.")
	}
	if len(h.Problems) > 0 {
		sentences = append(sentences, "The runs also met "+counted(len(h.Problems), "problem")+", listed below.")
	}
	switch {
	case h.Error != "":
		sentences = append(sentences, "An error ended the hunt early: "+h.Error)
	case !h.Finished:
		sentences = append(sentences, "The hunt is still going, or was killed. These are its totals so far.")
	}
	return sentences
}

// newIn returns the first anomaly of a finding that no earlier one has, or "" if only their combination is new.
func (h *Hunt) newIn(finding int) string {
	for _, kind := range h.Findings[finding].Anomalies {
		has := func(f *Finding) bool {
			return f.Client == h.Findings[finding].Client && slices.Contains(f.Anomalies, kind)
		}
		if !slices.ContainsFunc(h.Findings[:finding], has) {
			return kind
		}
	}
	return ""
}

func viewFinding(dir string, f *Finding, news string, runs int) findingView {
	v := findingView{
		Anomalies: f.Title(), Run: link{f.Dir, runLink(dir, f.Dir)},
		When: fmt.Sprintf("In %s of %s, first after %s.",
			number(f.Runs), counted(runs, "run"), wholeSeconds(f.Seconds)),
	}
	if f.Unconfirmed {
		v.When += " It is unconfirmed: the embedded cluster may answer a client otherwise than Kafka does."
	}
	if f.Result == nil {
		return v
	}
	v.Diagnosis = Diagnose(f.Result)
	for _, a := range f.Result.Anomalies {
		if a.Kind == news && len(a.Examples) > 0 && v.Diagnosis != nil && v.Diagnosis.Anomaly != news {
			v.Also = news + ": " + a.Examples[0].Summary
		}
	}
	var landed []string
	for _, fault := range f.Result.Faults {
		if fault.Landings > 0 && !slices.Contains(landed, fault.Kind) {
			landed = append(landed, fault.Kind)
		}
	}
	v.Faults = cmp.Or(strings.Join(landed, ", "), "none landed")
	return v
}

func wholeSeconds(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }

func explored(h *Hunt) []pair {
	pairs := []pair{
		{"Hunted for", wholeSeconds(h.Seconds)}, {"Runs", number(h.Runs)},
		{"With a violation", number(h.violations())}, {"Passed", number(h.Passed)},
		{"Inconclusive", number(h.Inconclusive)}, {"With an error", number(h.Errors)},
		{"States reached", number(h.States)},
	}
	if h.Acked > 0 {
		pairs = append(pairs, pair{"Records acknowledged", number(h.Acked)})
	}
	return pairs
}

func growth(h *Hunt) string {
	switch h.LastNewState {
	case 0:
		return ""
	case h.Runs:
		return "The last run still reached a new state, so a longer hunt is likely to reach more."
	default:
		return fmt.Sprintf("Run %s of %s was the last to reach a new state.", number(h.LastNewState), number(h.Runs))
	}
}

func untestedByHunt(h *Hunt) (lines []string) {
	if h.Host.Driven && !h.Host.Replicates {
		lines = append(lines, "Brokers: this cluster has no real replication, so no failover can lose a write. "+
			"--cluster docker tests real Kafka.")
	}
	if h.Host.Shared {
		lines = append(lines, "Faults on brokers, unless the scenario has commands for them: the cluster is yours.")
	}
	var missed []string
	for _, f := range h.Faults {
		if f.Landings == 0 {
			missed = append(missed, f.Kind)
		}
	}
	if missed != nil {
		lines = append(lines, "Planned, but never landed: "+strings.Join(missed, ", ")+".")
	}
	for _, r := range h.Risks {
		found := func(f *Finding) bool { return slices.Contains(f.Anomalies, r.Anomaly) }
		if !slices.ContainsFunc(h.Findings, found) {
			what := joined(" with ", r.Anomaly, strings.Join(r.Settings, ", "))
			lines = append(lines, fmt.Sprintf("%s is a risk that no run hit: %s; %s would show it.",
				what, r.Why, r.Fault))
		}
	}
	if len(h.Faults) > 0 {
		lines = append(lines, "Any kind of fault that the table above does not list.")
	}
	return append(lines, "Other settings and claims: a hunt varies only the faults, their timing and the load.")
}

func huntNext(dir string, h *Hunt) (next []nextStep) {
	offer := func(why, command string) {
		if h.Host.Shared {
			why += addConnection
		}
		if command != "" {
			next = append(next, nextStep{why, command})
		}
	}
	for i, f := range h.Findings {
		if f.Unconfirmed {
			offer(fmt.Sprintf("From this folder, confirm finding %d on real Kafka.", i+1),
				commandFor(dir, f.Dir, "replay", "", "--cluster", "docker"))
		}
		var flags []string
		if kind := h.newIn(i); kind != "" && kind != f.Anomalies[0] { // or it would shrink to an earlier finding
			flags = []string{"--anomaly", kind}
		}
		offer(fmt.Sprintf("From this folder, reduce finding %d to a short scenario.", i+1),
			commandFor(dir, f.Dir, "shrink", "", flags...))
	}
	if h.Errors > 0 {
		offer("From this folder, see whether the first error comes again.", commandFor(dir, "error", "replay", ""))
	}
	for _, p := range h.Problems {
		if !p.Recovered {
			offer("From this folder, see whether this problem comes again: "+p.Summary,
				commandFor(dir, p.Dirs[0], "replay", ""))
		}
	}
	if next != nil {
		return next
	}
	why := "Hunt again, with a new seed."
	if len(h.Risks) > 0 {
		why = "Change the settings that leave a risk, and hunt again."
	}
	flags := h.Flags
	if h.Source == "" {
		why += " If the scenario is a file of yours, give its path."
		flags = []string{"--cluster", h.Cluster}
	}
	length := fmt.Sprintf("%.0fm", max(30, 2*h.Seconds/60))
	args := slices.Concat([]string{"hunt", "--for", length}, flags, []string{"--", cmp.Or(h.Source, h.Scenario)})
	if !strings.HasPrefix(args[len(args)-1], "-") {
		args = slices.Delete(args, len(args)-2, len(args)-1)
	}
	offer(why, shell.OrdealIn(h.Directory, args...))
	return next
}
