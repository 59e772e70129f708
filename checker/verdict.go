package checker

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/checker/risk"
	"github.com/ordeal-harness/ordeal/history"
)

// maxReasons bounds a list that a history could make endless.
const maxReasons = 20

// conclude gives the verdict. A proven violation outranks every reason to be inconclusive.
func (a *analysis) conclude(result *Result, checked []*check) {
	reasons := a.runReasons(result)
	for _, c := range checked {
		reasons = append(reasons, c.reasons...)
	}
	violated := false
	for _, found := range result.Anomalies {
		switch {
		case found.Allowed:
		case !result.Breaks(found):
			reasons = append(reasons, fmt.Sprintf("nobody read %s, and no read proves a loss",
				counted(found.Count, "acknowledged record")))
		default:
			violated = true
		}
	}
	// An empty check is usually a symptom, so report it only when nothing else explains the run.
	if len(reasons) == 0 && !violated {
		reasons = a.vacuousReasons(checked)
	}
	reasons = reasons[:min(len(reasons), maxReasons-1)]
	if !violated {
		reasons = append(reasons, risk.UnknownDefaults(a.Header)...)
		reasons = append(reasons, a.unservedRacks(result.FollowerReads)...)
	}
	if len(result.Risks) > 0 && !violated {
		reasons = append(reasons, a.riskReason(result.Risks))
	}
	result.Reasons = reasons
	switch {
	case violated:
		result.Verdict = Violation
	case len(reasons) > 0:
		result.Verdict = Inconclusive
	default:
		result.Verdict = Pass
	}
}

// vacuousReasons names the checks that the claim needs, and that could not have failed.
func (a *analysis) vacuousReasons(checked []*check) (reasons []string) {
	for _, c := range checked {
		named := slices.IndexFunc(c.finds, a.policy.names)
		gaps := c.unchecked
		if c.notApplicable != "" {
			gaps = []string{c.notApplicable}
		}
		switch {
		case !slices.ContainsFunc(c.finds, func(kind anomaly.Kind) bool { return a.policy.forbids(kind, false) }):
		case c.vacuous != "":
			reasons = append(reasons, c.vacuous)
		case named >= 0 && len(gaps) > 0:
			reasons = append(reasons, fmt.Sprintf("the claim forbids %s by name, and nothing could show it: %s",
				c.finds[named], gaps[0]))
		case c.notApplicable == "" && c.examined == 0 && len(reasons) == 0:
			reasons = append(reasons, fmt.Sprintf("the claim needs the %s check, which found no %s to examine",
				c.name, cmp.Or(c.unit, "record")))
		}
	}
	return reasons
}

// runReasons says why the run cannot pass, whatever its checks found.
func (a *analysis) runReasons(result *Result) (reasons []string) {
	add := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	ended := false
	failed := false
	recovered := true
	unrepaired := map[uint64]bool{}
	for _, e := range a.Others {
		switch e.Type {
		case history.Problem:
			add("%s", a.Text(e.Text))
			failed = failed || a.Text(e.Key) == history.ProblemHarness
		case history.Phase:
			ended = ended || a.Text(e.Text) == history.PhaseEnd
			recovered = recovered || a.Text(e.Text) == history.PhaseRecovered
		case history.FaultStart:
			recovered = false
			unrepaired[e.Op] = true
		case history.FaultEnd:
			delete(unrepaired, e.Op)
		}
	}
	if failed { // all that the run then lacks follows from that
		return append(reasons, repairReasons(result.Faults)...)
	}
	if a.Truncated {
		add("the history is cut short")
	} else if !ended {
		add("the history is cut short: it does not reach the phase %q", history.PhaseEnd)
	}
	reasons = slices.Concat(reasons, repairReasons(result.Faults), a.sendReasons(result))
	if a.Truncated || !ended {
		return reasons
	}
	reasons = append(reasons, a.faultReasons(result.Faults)...)
	if a.Imported() {
		return reasons
	}
	if !recovered || len(unrepaired) > 0 {
		add("the cluster was not seen to recover from the faults")
	}
	return slices.Concat(reasons, a.readerReasons(), a.effectReasons(result.Effects))
}

// sendReasons rejects a workload of which brokers took less than half.
func (a *analysis) sendReasons(result *Result) []string {
	var sent, refused, acked int64
	for record := range a.Sent {
		if !a.Workload(record) {
			continue
		}
		sent++
		if a.WasAcked(record) {
			acked++
		} else if a.Outcome(record) != history.OK && !a.Log.Holds(record) {
			refused++
		}
	}
	hint := ""
	if len(result.SendErrors) > 0 {
		hint = "; fix the most common error first: " + result.SendErrors[0].Error
	}
	switch {
	case acked == 0:
		return []string{"no record of the workload was acknowledged" + hint}
	case 2*refused > sent:
		return []string{fmt.Sprintf("most sends were refused or never written, %d of %d%s", refused, sent, hint)}
	}
	return a.idleEntryReasons(hint)
}

// readerReasons says where the final read or a group fell short.
func (a *analysis) readerReasons() (reasons []string) {
	unread := map[int64]bool{}
	for run := range a.Sends.Topic.Runs() {
		if topic := run.Value; run.From < a.Sent && !unread[topic] && !a.Log.Complete(history.Name(topic)) {
			unread[topic] = true
			reasons = append(reasons,
				fmt.Sprintf("the final read of %s did not reach the end of every partition", a.text(topic)))
		}
	}
	unknown := func(topic string) bool { return len(a.PartitionsOf(topic)) == 0 }
	for _, g := range a.Groups {
		switch {
		case !g.Declared:
			reasons = append(reasons,
				fmt.Sprintf("the header does not list the group %s, so its topics are not known", g.Name))
		case len(g.Topics) == 0 || slices.ContainsFunc(g.Topics, unknown):
			reasons = append(reasons, fmt.Sprintf(
				"the group %s reads the topics %q, and the history does not have them all", g.Name, g.Topics))
		case g.Effect != nil: // it has reasons of its own
		case g.Sink == "" && len(g.State) > 0 && a.policy.forbids(anomaly.WrongState, false):
			reasons = append(reasons,
				fmt.Sprintf("the group %s has a state, and the header does not say of which sink", g.Name))
		case !slices.ContainsFunc(g.Firsts, func(row int32) bool { return !a.Harness(a.Processes.Record(int(row))) }):
			reasons = append(reasons, fmt.Sprintf("the group %s processed nothing", g.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.PollGroups)) {
		if !slices.ContainsFunc(a.Groups, func(g *facts.Group) bool { return g.Name == a.Text(name) }) {
			reasons = append(reasons, fmt.Sprintf("polls name the group %s, which the header does not list, "+
				"so its topics are not known; list it under groups, and record what it processed", a.Text(name)))
		}
	}
	return reasons
}

// listProblems returns the first problems, and the last, which is usually the one that ended the run.
func listProblems(f *facts.Facts) (problems []Problem) {
	for _, e := range f.Others {
		if e.Type == history.Problem {
			kept := problems[:min(len(problems), maxReasons-1)]
			problems = append(kept, Problem{Code: f.Text(e.Key), Text: f.Text(e.Text)})
		}
	}
	return problems
}
