package audit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/usecase/run"
)

// Report is what an audit adds to a result. Its JSON form is audit.json.
type Report struct {
	Version int    `json:"version"`
	Client  string `json:"client"`
	// Imitated says why the built-in client stood in for the library, if it did.
	Imitated   string    `json:"imitated,omitempty"`
	Assumed    []string  `json:"assumed"`
	Rules      []string  `json:"rules"`
	Honoured   []Setting `json:"honoured"`
	Ignored    []Setting `json:"ignored"`
	Unmodelled []Setting `json:"unmodelled"`
	Held       Held      `json:"held"`
	Change     []Change  `json:"change"`
	Proof      *Proof    `json:"proof,omitempty"`
}

// Held gives the strongest delivery and order that held, or "none", and what stands against the others.
type Held struct {
	Delivery string     `json:"delivery"`
	Order    string     `json:"order"`
	Against  []Evidence `json:"against"`
}

// Evidence stands against one guarantee.
type Evidence struct {
	Guarantee string `json:"guarantee"`
	Text      string `json:"text"`
}

// Proof is the run with the change.
type Proof struct {
	Verdict   string   `json:"verdict"`
	Anomalies []string `json:"anomalies"`
	Reasons   []string `json:"reasons,omitempty"`
	Dir       string   `json:"dir"`
}

func (s stake) touches(c history.Claim) bool {
	return s == allClaims || s == orderClaims && c.Order != "none" || s == lossClaims && c.Delivery != "at-most-once"
}

func (a *Audit) ignores(s Setting) bool {
	return slices.ContainsFunc(a.Ignore, func(name string) bool { return strings.EqualFold(name, s.Name) })
}

// describe fills in all that is known before a run.
func (a *Audit) describe() {
	m, none := a.model, []Setting{}
	r := &a.Report
	*r = Report{Version: 1, Client: string(m.client), Rules: append([]string{}, m.rules...), Honoured: none, Ignored: none, Unmodelled: none, Change: []Change{}}
	for _, reading := range m.readings {
		honoured, ignored, unmodelled := reading.account()
		unmodelled = slices.DeleteFunc(unmodelled, func(s Setting) bool { // one file may serve both roles
			return slices.ContainsFunc(r.Unmodelled, func(earlier Setting) bool { return earlier.Name == s.Name })
		})
		for i, s := range unmodelled {
			unmodelled[i].Matters = s.stake.touches(a.Claim) && !a.ignores(s)
		}
		r.Honoured, r.Ignored, r.Unmodelled = append(r.Honoured, honoured...), append(r.Ignored, ignored...), append(r.Unmodelled, unmodelled...)
	}
	assume := func(open bool, format string, args ...any) {
		if open {
			r.Assumed = append(r.Assumed, fmt.Sprintf(format, args...))
		}
	}
	given := func(name string) bool { return m.topic.set[name].Value != "" }
	assume(a.Client == "", "the library is %s (--client)", m.client)
	assume(a.Replicas == 0 && !given(replicas), "the topic has 3 replicas (--replicas)")
	assume(!given(minISR), "min.insync.replicas is %d (--topic)", m.minISR)
	assume(!given(unclean), "there is no unclean election (--topic)")
	assume(!a.AddPartitions, "the topic keeps its %d partitions, and the group has offsets in all (--add-partitions)", m.partitions)
	assume(!a.Keyless, "records have their entity as their key (--keyless)")
	assume(a.Processing == "", "records are processed inside the poll loop (--processing)")
	assume(a.Commit == "" && m.commit != auto, "the service commits after processing (--commit)")
	assume(!a.Deduplicate, "it does not drop duplicates (--deduplicate)")
	assume(true, "a send that fails is not taken for a success; time-outs are shortened, so that a run takes seconds")
}

// held judges the history under each guarantee, the strongest first. One counts only if the run
// could have broken it, and the settings and the properties that cannot be modelled leave nothing open.
func (a *Audit) held(dir string, doubts []string) (Held, error) {
	held := Held{Against: []Evidence{}}
	for _, name := range []string{"exactly-once", "at-least-once", "at-most-once", "total", "key", "partition"} {
		opts, strongest, label := checker.Options{Delivery: name, Order: "none"}, &held.Delivery, name
		if !strings.HasSuffix(name, "-once") {
			opts, strongest, label = checker.Options{Delivery: "at-most-once", Order: name, Allow: []string{"duplicate-write", "redelivery"}}, &held.Order, name+" order"
		}
		if *strongest != "" {
			continue
		}
		result, err := run.Check(opts, dir)
		if err != nil {
			return held, err
		}
		if text := a.against(result, doubts); text != "" {
			held.Against = append(held.Against, Evidence{label, text})
		} else {
			*strongest = name
		}
	}
	held.Delivery, held.Order = cmp.Or(held.Delivery, "none"), cmp.Or(held.Order, "none")
	return held, nil
}

// against returns "" for a result whose claim held. ours are the doubts about the claim that was asked for.
func (a *Audit) against(r *checker.Result, ours []string) string {
	for _, found := range r.Anomalies {
		if slices.Contains(run.Violations(r), found.Kind) && !found.Allowed {
			return fmt.Sprintf("%s ×%d: %s", found.Kind, found.Count, found.Examples[0].Summary)
		}
	}
	if open := a.model.risks(r.Claim); len(open) > 0 {
		return "not shown: the settings leave " + strings.Join(open, " and ") + " open"
	}
	for _, s := range a.Report.Unmodelled {
		if s.stake.touches(r.Claim) && !a.ignores(s) {
			return "not shown: " + s.Name + " cannot be modelled"
		}
	}
	if reasons := slices.DeleteFunc(r.Reasons, func(reason string) bool { return slices.Contains(ours, reason) }); len(reasons) > 0 {
		return "not shown: " + reasons[0]
	}
	return ""
}

func (r *Report) save(dir string) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "audit.json"), append(text, '\n'), 0o666)
}

// Text tells the report of an audit that was made in dir.
func (r *Report) Text(dir string) string {
	var lines []string
	field := func(label string, values ...string) {
		for _, value := range values {
			lines, label = append(lines, fmt.Sprintf("  %-13s%s", label, value)), ""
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
	switch p := r.Proof; {
	case p == nil && len(changes) > 0:
		field("proof", "none: no run has shown the change to be needed and enough")
	case p == nil:
	case p.Verdict == checker.Pass:
		field("proof", "with the change, the same faults pass: "+filepath.Join(dir, p.Dir, "report.html"))
	default:
		field("proof", fmt.Sprintf("NONE: with the change the verdict is %s (%s): %s", p.Verdict, strings.Join(slices.Concat(p.Anomalies, p.Reasons), "; "), filepath.Join(dir, p.Dir, "report.html")))
	}
	return strings.Join(lines, "\n")
}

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
