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
func (c *check) conclude(r *Result) {
	r.Anomalies = listed(c.proven, r.Claim)
	r.Suggested = listed(c.suggested, r.Claim)
	r.Excused = c.excused
	r.Notes = c.notes
	r.Unchecked = []string{}
	for _, kind := range Kinds() {
		needsOutput := kind == LostDelivery || kind == Redelivery || kind == KeyReorder
		if needsOutput && r.Against == nil {
			continue
		}
		r.Checks = append(r.Checks, Checked{kind, c.examined[kind]})
		if forbids(r.Claim, kind) && c.examined[kind] == 0 {
			r.Unchecked = append(r.Unchecked, kind+" needs "+kinds[kind].needs+".")
		}
	}

	r.Reasons = append([]string{}, inputReasons("The input", r.Topic)...)
	if r.Against != nil {
		r.Reasons = append(r.Reasons, inputReasons("The output", r.Against.Topic)...)
		if r.Against.Arrived == 0 && r.Against.Counts.Records > 0 {
			r.Reasons = append(r.Reasons,
				"The output has none of the input's ids. If it has them in another field, give --against-id-path.")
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

func inputReasons(name string, t Topic) (reasons []string) {
	unreadable, all := t.Counts.Unreadable, t.Counts.Records
	for _, source := range t.Sources {
		unreadable += source.DamagedLines
		all += source.DamagedLines
		if source.Incomplete != "" {
			reasons = append(reasons, name+" was not read to its end: "+source.Incomplete+".")
		}
	}
	switch {
	case all == 0:
		reasons = append(reasons, name+" has no record in the time that was scanned.")
	case 2*unreadable > all:
		reason := fmt.Sprintf("%s is mostly unreadable: %s of %s records are damaged, or lack what the scan looks for.",
			name, humanize.Comma(unreadable), humanize.Comma(all))
		if slices.ContainsFunc(t.Unreadable, func(u Unreadable) bool { return u.Kind == NoEntity.String() }) {
			reason += " If a field says what the numbers count for, give --key-path."
		}
		reasons = append(reasons, reason)
	}
	return reasons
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
		reason := "Nothing could have failed. Gaps and inversions need --seq-path, and a key with two numbers."
		if !forbids(r.Claim, DuplicateWrite) {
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
			reasons = append(reasons, "--forbid "+kind+" needs "+kinds[kind].needs+".")
		}
	}
	return reasons
}
