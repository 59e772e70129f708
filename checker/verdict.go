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

// conclude gives the verdict. A proven violation outranks every doubt.
func (t *trial) conclude(result *Result, inquiries []*inquiry) {
	reasons := t.doubtRun(result)
	for _, q := range inquiries {
		reasons = append(reasons, q.doubts...)
	}
	violated := false
	for _, a := range result.Anomalies {
		switch {
		case a.Allowed:
		case a.Kind == anomaly.Unseen.String() && !t.policy.names(anomaly.Unseen):
			reasons = append(reasons, fmt.Sprintf("nobody read %s, and no read proves a loss", counted(a.Count, "acknowledged record")))
		default:
			violated = true
		}
	}
	// An empty check is usually a symptom, so report it only when nothing else explains the run.
	if len(reasons) == 0 && !violated {
		reasons = t.doubtChecks(inquiries)
	}
	reasons = reasons[:min(len(reasons), maxReasons-1)]
	if !violated {
		reasons = append(reasons, risk.UnknownDefaults(t.Header)...)
	}
	if len(result.Risks) > 0 && !violated {
		reasons = append(reasons, t.doubtRisks(result.Risks))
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

// doubtChecks names the checks that the claim needs, and that could not have failed.
func (t *trial) doubtChecks(inquiries []*inquiry) (reasons []string) {
	for _, q := range inquiries {
		named := slices.IndexFunc(q.finds, t.policy.names)
		gaps := q.unchecked
		if q.notApplicable != "" {
			gaps = []string{q.notApplicable}
		}
		switch {
		case !slices.ContainsFunc(q.finds, func(kind anomaly.Kind) bool { return t.policy.forbids(kind, false) }):
		case q.blind != "":
			reasons = append(reasons, q.blind)
		case named >= 0 && len(gaps) > 0:
			reasons = append(reasons, fmt.Sprintf("the claim forbids %s by name, and nothing could show it: %s",
				q.finds[named], gaps[0]))
		case q.notApplicable == "" && q.examined == 0 && len(reasons) == 0:
			reasons = append(reasons, fmt.Sprintf("the claim needs the %s check, which found no %s to examine",
				q.name, cmp.Or(q.unit, "record")))
		}
	}
	return reasons
}

// doubtRun says why the run as a whole cannot earn a pass.
func (t *trial) doubtRun(result *Result) (reasons []string) {
	say := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	ended := false
	recovered := true
	unrepaired := map[uint64]bool{}
	for _, e := range t.Others {
		switch e.Type {
		case history.Problem:
			say("%s", t.Text(e.Text))
		case history.Phase:
			ended = ended || t.Text(e.Text) == history.PhaseEnd
			recovered = recovered || t.Text(e.Text) == history.PhaseRecovered
		case history.FaultStart:
			recovered = false
			unrepaired[e.Op] = true
		case history.FaultEnd:
			delete(unrepaired, e.Op)
		}
	}
	if t.Truncated {
		say("the history is cut short")
	} else if !ended {
		say("the history is cut short: it does not reach the phase %q", history.PhaseEnd)
	}
	reasons = slices.Concat(reasons, doubtRepairs(result.Faults), t.doubtSends(result))
	if t.Truncated || !ended {
		return reasons
	}
	reasons = append(reasons, t.doubtFaults(result.Faults)...)
	if t.Imported() {
		return reasons
	}
	if !recovered || len(unrepaired) > 0 {
		say("the cluster was not seen to recover from the faults")
	}
	return append(reasons, t.doubtReaders()...)
}

// doubtSends objects to a workload of which brokers took less than half.
func (t *trial) doubtSends(result *Result) []string {
	var sent, refused, acked int64
	for record := range t.Sent {
		if !t.Workload(record) {
			continue
		}
		sent++
		if t.Acked(record) != facts.Never {
			acked++
		} else if t.Outcome(record) != history.OK && !t.Log.Holds(record) {
			refused++
		}
	}
	advice := ""
	if len(result.SendErrors) > 0 {
		advice = "; fix the most common error first: " + result.SendErrors[0].Error
	}
	switch {
	case acked == 0:
		return []string{"no record of the workload was acknowledged" + advice}
	case 2*refused > sent:
		return []string{fmt.Sprintf("most sends were refused or never written, %d of %d%s", refused, sent, advice)}
	}
	return nil
}

// doubtReaders says where the final read or a group fell short.
func (t *trial) doubtReaders() (reasons []string) {
	unread := map[int64]bool{}
	last := int64(-1)
	for record := range t.Sent {
		if topic := t.Sends.Topic.At(record); topic != last {
			last = topic
			if !unread[topic] && !t.Log.Complete(history.Name(topic)) {
				unread[topic] = true
				reasons = append(reasons, fmt.Sprintf("the final read of %s did not reach the end of every partition", t.text(topic)))
			}
		}
	}
	unknown := func(topic string) bool {
		return !slices.ContainsFunc(t.Partitions, func(p facts.Partition) bool { return t.Text(p.Topic) == topic })
	}
	for _, g := range t.Groups {
		switch {
		case !g.Declared:
			reasons = append(reasons, fmt.Sprintf("the header does not list the group %s, so its topics are not known", g.Name))
		case len(g.Topics) == 0 || slices.ContainsFunc(g.Topics, unknown):
			reasons = append(reasons, fmt.Sprintf("the group %s reads the topics %q, and the history does not have them all", g.Name, g.Topics))
		case g.Sink == "" && len(g.State) > 0 && t.policy.forbids(anomaly.WrongState, false):
			reasons = append(reasons, fmt.Sprintf("the group %s has a state, and the header does not say of which sink", g.Name))
		case !slices.ContainsFunc(g.Firsts, func(row int32) bool { return !t.Harness(t.Processes.Record(int(row))) }):
			reasons = append(reasons, fmt.Sprintf("the group %s processed nothing", g.Name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t.PollGroups)) {
		if !slices.ContainsFunc(t.Groups, func(g *facts.Group) bool { return g.Name == t.Text(name) }) {
			reasons = append(reasons, fmt.Sprintf("polls name the group %s, which the header does not list, so its topics "+
				"are not known; list it under groups, and record what it processed", t.Text(name)))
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
