package audit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// Text describes, for a terminal, the audit whose folder is dir.
func (r *Report) Text(dir string) string {
	var lines []string
	field := func(label string, values ...string) {
		for _, value := range values {
			lines = append(lines, fmt.Sprintf("  %-13s%s", label, value))
			label = ""
		}
	}
	if r.Imitated == "" {
		field("client", r.Client+", the real library")
	} else {
		field("client", r.Client+", imitated by the built-in client: "+r.Imitated)
	}
	field("assumed", r.Assumed...)
	field("implied", r.Rules...)
	field("honoured", byRole(r.Honoured)...)
	field("ignored", byRole(r.Ignored)...)
	var unmodelled, against, changes []string
	for _, s := range r.Unmodelled {
		unmodelled = append(unmodelled, s.Name+": "+s.Why)
	}
	for _, e := range r.Held.Against {
		against = append(against, e.Guarantee+": "+e.Text)
	}
	for _, c := range r.Change {
		changes = append(changes, cmp.Or(c.File, "the "+c.Role)+": "+c.Text)
	}
	field("not modelled", unmodelled...)
	if r.Held.Delivery != "" {
		field("held", "delivery: "+r.Held.Delivery+"; order: "+r.Held.Order)
	}
	field("not held", against...)
	field("change", changes...)
	if r.Proof != nil {
		field("proof", r.Proof.text(dir))
	} else if len(changes) > 0 {
		field("proof", "none: no run has shown the change to be needed and enough")
	}
	return strings.Join(lines, "\n")
}

func (p *Proof) text(dir string) string {
	page := filepath.Join(dir, p.Dir, "report.html")
	if p.Verdict == checker.Pass {
		return "with the change, the same faults pass: " + page
	}
	why := strings.Join(slices.Concat(p.Anomalies, p.Reasons), "; ")
	return fmt.Sprintf("NONE: with the change the verdict is %s (%s): %s", p.Verdict, why, page)
}

// byRole returns one line for each role's settings.
func byRole(settings []Setting) (lines []string) {
	for i, s := range settings {
		word := strings.TrimSuffix(s.Name+"="+s.Value, "=")
		if i > 0 && settings[i-1].Role == s.Role {
			lines[len(lines)-1] += ", " + word
		} else {
			lines = append(lines, s.Role+": "+word)
		}
	}
	return lines
}
