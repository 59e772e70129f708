package topiccheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// conclude gives a result its findings and its verdict. A proven anomaly that the claim forbids outranks every doubt.
func (c *check) conclude(r *Result, output *Log) {
	r.Anomalies = listed(c.proven, r.Claim)
	r.Suggested = listed(c.suggested, r.Claim)
	r.Excused = c.excused
	r.Notes = c.notes
	r.Unchecked = []string{}
	for _, kind := range Kinds() {
		if needsOutput(kind) && r.Against == nil {
			continue
		}
		r.Checks = append(r.Checks, Checked{kind, c.examined[kind]})
		if forbids(r.Claim, kind) && c.examined[kind] == 0 {
			r.Unchecked = append(r.Unchecked, kind+" needs "+c.needs(r, kind)+".")
		}
	}

	r.Reasons = append([]string{}, inputReasons("The input", r.Topic, c.log)...)
	if r.Against != nil {
		r.Reasons = append(r.Reasons, inputReasons("The output", r.Against.Topic, output)...)
		if r.Against.Arrived == 0 && r.Against.Counts.Records > 0 {
			reason := "The output has none of the input's ids."
			if !c.Given.AgainstID {
				reason += " If it has them in another field, give --against-id-path."
			}
			r.Reasons = append(r.Reasons, reason)
		}
	}
	r.Reasons = slices.Concat(r.Reasons, c.doubtReasons(r), c.evidenceReasons(r))
	switch {
	case slices.ContainsFunc(r.Anomalies, func(a Anomaly) bool { return !a.Allowed }):
		r.Verdict = checker.Violation
	case len(r.Reasons) > 0:
		r.Verdict = checker.Inconclusive
	default:
		r.Verdict = checker.Pass
	}
	if r.Reasons == nil {
		r.Reasons = []string{}
	}
}

func needsOutput(kind string) bool {
	return kind == LostDelivery || kind == Redelivery || kind == KeyReorder
}

// needs says what a scan needs to find an anomaly. It names no flag that was given.
func (c *check) needs(r *Result, kind string) string {
	flags := ""
	switch {
	case needsOutput(kind) && r.Against == nil:
		flags = "--against, and "
	case kind == DuplicateWrite && !c.Given.ID && !c.Given.Seq:
		flags = "--id-path or --seq-path, and "
	case (kind == SequenceGap || kind == WriteReorder) && !c.Given.Seq:
		flags = "--seq-path, and "
	}
	return flags + kinds[kind].needs
}

func listed(found map[string]*Anomaly, claim history.Claim) []Anomaly {
	list := []Anomaly{}
	for _, kind := range Kinds() {
		if a := found[kind]; a != nil {
			a.Allowed = !forbids(claim, kind)
			list = append(list, *a)
		}
	}
	return list
}

// doubtReasons has the forbidden anomalies that are neither proven nor ruled out.
func (c *check) doubtReasons(r *Result) (reasons []string) {
	for _, a := range r.Suggested {
		if !a.Allowed {
			reasons = append(reasons, fmt.Sprintf("%s ×%s is suggested, and not proven: %s.",
				a.Kind, humanize.Comma(a.Count), strings.Join(c.doubts[a.Kind], "; or ")))
		}
	}
	claimsKeyOrder := r.Claim.Order == history.KeyOrder || r.Claim.Order == history.TotalOrder
	if !claimsKeyOrder || slices.Contains(r.Claim.Allow, KeySplit) {
		return reasons
	}
	if c.splitKeys > 0 && !forbids(r.Claim, KeySplit) {
		reasons = append(reasons, fmt.Sprintf("Kafka keeps no order among partitions, and %s of the keys are in "+
			"several. To accept that, give --allow key-split; to fail on it, --forbid key-split.",
			humanize.Comma(c.splitKeys)))
	} else if c.splitOutputs > 0 {
		reasons = append(reasons, fmt.Sprintf("Kafka keeps no order among partitions, and %s of the keys reached "+
			"several of the output. To accept that, give --allow key-split.", humanize.Comma(c.splitOutputs)))
	}
	return reasons
}

// evidenceReasons has what the user asked for and nothing could have shown.
func (c *check) evidenceReasons(r *Result) (reasons []string) {
	couldFail := func(among ...string) bool {
		return slices.ContainsFunc(among, func(kind string) bool {
			return forbids(r.Claim, kind) && c.examined[kind] > 0
		})
	}
	if !couldFail(Kinds()...) {
		reason := "Nothing could have failed. Gaps and inversions need " + c.needs(r, SequenceGap) + "."
		if !forbids(r.Claim, DuplicateWrite) && !slices.Contains(r.Claim.Allow, DuplicateWrite) {
			reason += " Repeats need --delivery exactly-once."
		}
		return []string{reason}
	}
	if c.Claim.Delivery != "" && !couldFail(SequenceGap, DuplicateWrite, LostDelivery, Redelivery) {
		reasons = append(reasons, "Nothing could have broken --delivery "+c.Claim.Delivery+".")
	}
	switch {
	case c.Claim.Order == history.TotalOrder:
		reasons = append(reasons, "Numbers that count for each key cannot show --order total. Claim --order key.")
	case c.Claim.Order != "" && c.Claim.Order != history.NoOrder && !couldFail(WriteReorder, KeyReorder):
		reasons = append(reasons, "Nothing could have broken --order "+c.Claim.Order+".")
	}
	for _, kind := range c.Claim.Forbid {
		if kind != "" && c.examined[kind] == 0 {
			reasons = append(reasons, "--forbid "+kind+" needs "+c.needs(r, kind)+".")
		}
	}
	return reasons
}
