package audit

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

// Text describes, for a terminal, the audit whose folder is dir.
func (r *Report) Text(dir string) string {
	var lines []string
	field := func(label string, values ...string) {
		for _, value := range values {
			lines = append(lines, fmt.Sprintf("  %-13s%s", label, usertext.Escape(value)))
			label = ""
		}
	}
	field("client", r.clientText())
	field("framework", r.frameworkText()...)
	field("warning", r.Warnings...)
	field("assumed", slices.DeleteFunc(slices.Clone(r.Assumed), func(text string) bool {
		return slices.ContainsFunc(r.HangsOn, func(d Dependence) bool { return d.Assumed == text })
	})...)
	field("hangs on", each(r.HangsOn, Dependence.text)...)
	field("implied", r.Rules...)
	field("honoured", byRole(r.Honoured)...)
	field("ignored", byRole(r.Ignored)...)
	field("not modelled", each(r.Unmodelled, func(s Setting) string { return s.Name + ": " + s.Why })...)
	if r.Rest != nil {
		field("the rest", r.Rest.Verdict+", with "+r.Rest.Held.text(), testItself)
	}
	if r.Held.Delivery != "" {
		field("held", r.Held.text())
	}
	field("not held", each(r.Held.Against, func(e Evidence) string { return e.Guarantee + ": " + e.Text })...)
	field("change", each(r.Change, func(c Change) string { return cmp.Or(c.File, "the "+c.Role) + ": " + c.Text })...)
	if r.Patch != nil {
		field("patch", r.Patch.text(dir)...)
	}
	if r.Proof != nil {
		field("proof", r.Proof.text(dir, r.Rest != nil))
	} else if len(r.Change) > 0 {
		field("proof", "none: no run has shown the change to be needed and enough")
	}
	return strings.Join(lines, "\n")
}

func each[T any](items []T, text func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, text(item))
	}
	return lines
}

func (r *Report) clientText() string {
	switch {
	case r.Imitated == "":
		return r.Client + ", the real library"
	case r.Ran[producer].Driven():
		return r.Client + ", the real library as the producer; the built-in client as the consumer: " + r.Imitated
	}
	return r.Client + ", imitated by the built-in client: " + r.Imitated
}

func (r *Report) frameworkText() (lines []string) {
	const imitated = ", whose behaviour Ordeal's own loop imitates"
	if name := r.Frameworks[producer]; name != "" && name == r.Frameworks[consumer] && len(r.Frameworks) == 2 {
		return []string{name + imitated}
	}
	for _, role := range []string{producer, consumer} {
		for _, label := range slices.Sorted(maps.Keys(r.Frameworks)) {
			if strings.HasPrefix(label, role) {
				lines = append(lines, label+": "+r.Frameworks[label]+imitated)
			}
		}
	}
	return lines
}

func (d Dependence) text() string {
	if len(d.Anomalies) == 0 {
		return d.Assumed + "; " + d.Otherwise + ", nothing is left open"
	}
	return d.Assumed + "; " + d.Otherwise + ": " + strings.Join(d.Anomalies, ", ")
}

func (h Held) text() string { return "delivery: " + h.Delivery + "; order: " + h.Order }

func (p *Proof) text(dir string, ofTheRest bool) string {
	page := filepath.Join(dir, p.Dir, "report.html")
	switch {
	case p.Verdict == checker.Pass && ofTheRest:
		return "with the change, the same faults pass, leaving out what is not modelled: " + page
	case p.Verdict == checker.Pass:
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
