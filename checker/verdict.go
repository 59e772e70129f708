package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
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
	for _, q := range inquiries {
		needed := slices.ContainsFunc(q.finds, func(kind anomaly.Kind) bool { return t.policy.forbids(kind, false) })
		// Where there is another reason, it is the cause of this one.
		if needed && q.examined == 0 && q.notApplicable == "" && len(reasons) == 0 {
			reasons = append(reasons, fmt.Sprintf("the claim needs the %s check, which found no %s to examine", q.name,
				cmp.Or(map[string]string{"poll-order": "poll", "key-order": "processed record that has a key"}[q.name], "record")))
		}
	}
	result.Reasons = reasons[:min(len(reasons), maxReasons)]
	switch {
	case violated:
		result.Verdict = Violation
	case len(reasons) > 0:
		result.Verdict = Inconclusive
	default:
		result.Verdict = Pass
	}
}

// doubtRun says why the run as a whole cannot earn a pass.
func (t *trial) doubtRun(result *Result) (reasons []string) {
	say := func(format string, args ...any) { reasons = append(reasons, fmt.Sprintf(format, args...)) }
	ended, recovered, unrepaired := false, true, map[uint64]bool{}
	for _, e := range t.Others {
		switch e.Type {
		case history.Problem:
			say("%s", t.Text(e.Text))
		case history.Phase:
			ended = ended || t.Text(e.Text) == history.PhaseEnd
			recovered = recovered || t.Text(e.Text) == history.PhaseRecovered
		case history.FaultStart:
			recovered, unrepaired[e.Op] = false, true
		case history.FaultEnd:
			if delete(unrepaired, e.Op); e.Outcome != history.OK {
				say("a fault could not be made or repaired: %s", t.Text(e.Text))
			}
		}
	}
	if t.Truncated {
		say("the history is cut short")
	} else if !ended {
		say("the history is cut short: it does not reach the phase %q", history.PhaseEnd)
	}
	if result.Counts.Acked == 0 {
		say("no record was acknowledged")
	}
	if t.Imported() || t.Truncated || !ended {
		return reasons
	}
	for _, fault := range result.Faults[:len(t.Header.Faults)] {
		switch {
		case fault.Landed || fault.LeftOut != "":
		case fault.Fired == 0:
			say("the fault %s never fired", fault.Kind)
		default:
			say("the fault %s did not land: %s", fault.Kind, fault.Firings[fault.Fired-1].Proof)
		}
	}
	if !recovered || len(unrepaired) > 0 {
		say("the cluster was not seen to recover from the faults")
	}
	return append(reasons, t.doubtReaders()...)
}

// doubtReaders says where the final read or a group fell short.
func (t *trial) doubtReaders() (reasons []string) {
	unread, last := map[int64]bool{}, int64(-1)
	for record := range t.Sent {
		if topic := t.Sends.Topic.At(record); topic != last {
			if last = topic; !unread[topic] && !t.Log.Complete(history.Name(topic)) {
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
			reasons = append(reasons, fmt.Sprintf("the header does not list the group %s, so what it owes is not known", g.Name))
		case len(g.Topics) == 0 || slices.ContainsFunc(g.Topics, unknown):
			reasons = append(reasons, fmt.Sprintf("the group %s owes the topics %q, and the history does not have them all", g.Name, g.Topics))
		case g.Sink == "" && len(g.State) > 0 && t.policy.forbids(anomaly.WrongState, false):
			reasons = append(reasons, fmt.Sprintf("the group %s has a state, and the header does not say of which sink", g.Name))
		case len(g.Firsts) == 0:
			reasons = append(reasons, fmt.Sprintf("the group %s processed nothing", g.Name))
		}
	}
	return reasons
}
