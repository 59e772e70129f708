package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// auditView is an audit in words.
type auditView struct {
	auditRecord
	Sentence, Cause string
	// Reasons say why the first run is inconclusive, if it is.
	Reasons                 []string
	Claim, Cluster, Records string
	// Roles has a row for each file, and Clients a line for each role that ran.
	Roles   []pair
	Clients []string
	Changes []changeView
	// Proved says that a run passed with the changes, and Outcome says so, or what happened instead.
	Proved  bool
	Outcome string
	// PatchLines is empty if there is no patch, or its file is gone.
	PatchLines []patchLine
	Runs       []auditRunView
	Properties []propertyView
	// OtherAssumed are the assumptions on which the answer does not hang.
	OtherAssumed, Untested []string
}

type changeView struct {
	auditChange
	// Was is the property's value in the first run, if the files gave it one. Note is what Name and Value do not say.
	Was, Note string
}

type patchLine struct{ Class, Text string }

type auditRunView struct {
	Title string
	Badge badge
	Lines []string
	Page  link
}

type propertyView struct {
	auditedProperty
	Fate badge
}

func auditPage(dir string, a *Audit) page {
	first := viewRun(a.First)
	v := auditView{
		auditRecord: a.record, Sentence: auditSentence(a), Claim: first.Claim, Cluster: first.Cluster,
		Roles: viewRoles(a.record), Changes: viewChanges(a.record), Proved: a.proved(), Outcome: a.proofSentence(),
		Runs: viewAuditRuns(dir, a), Properties: viewProperties(a.record), Untested: untestedByAudit(a),
		OtherAssumed: slices.Clone(a.record.Assumed), Records: first.Records,
	}
	if d := Diagnose(a.First); d != nil && d.Proven {
		v.Cause = d.Cause
	}
	if a.First.Verdict == checker.Inconclusive {
		v.Reasons = a.First.Reasons
	}
	for _, role := range inRoleOrder(a.record.Ran) {
		v.Clients = append(v.Clients, role+": "+a.record.Ran[role])
	}
	for _, d := range a.record.HangsOn {
		v.OtherAssumed = slices.DeleteFunc(v.OtherAssumed, func(text string) bool { return text == d.Assumed })
	}
	files := []link{{auditFile, href(auditFile)}}
	if v.PatchLines = a.patch(dir); v.PatchLines != nil {
		files = append(files, link{v.Patch.File, href(v.Patch.File)})
	}
	return page{
		Kind: "audit", Badge: first.Badge, Heading: auditHeading(a.record), Date: dated(a.First.Started),
		Seed: fmt.Sprint(a.First.Seed), Body: v, Files: files, Next: auditNext(dir, a, v.PatchLines != nil),
	}
}

// inRoleOrder returns a map's roles in the order in which a record meets them.
func inRoleOrder(byRole map[string]string) []string {
	rank := func(role string) int {
		role, _, _ = strings.Cut(role, " ") // A further file's has its number.
		return map[string]int{"producer": -3, "consumer": -2, "topic": -1}[role]
	}
	return slices.SortedFunc(maps.Keys(byRole), func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}

func auditHeading(r auditRecord) string {
	var names []string
	for _, role := range inRoleOrder(r.Files) {
		if name := r.Files[role][strings.LastIndex(r.Files[role], "/")+1:]; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return cmp.Or(strings.Join(names, ", "), "settings for "+r.Client)
}

func viewRoles(r auditRecord) (roles []pair) {
	all := map[string]string{}
	maps.Copy(all, r.Files)
	maps.Copy(all, r.Frameworks)
	for _, role := range inRoleOrder(all) {
		framework := r.Frameworks[role]
		if framework != "" {
			framework = "read as " + framework + " does"
		}
		roles = append(roles, pair{role, joined(", ", r.Files[role], framework)})
	}
	return roles
}

func auditSentence(a *Audit) string {
	switch a.First.Verdict {
	case checker.Pass:
		return "With your settings, the claim held for " + counted(a.First.Counts.Acked, "acknowledged record") + "."
	case checker.Violation:
		return "With your settings, the claim did not hold: the run showed " + describeViolations(a.First) + "."
	}
	return "The run broke nothing, but it does not show that your settings keep the claim."
}

func describeViolations(r *checker.Result) string {
	var found []string
	for _, a := range r.Anomalies {
		if !a.Allowed && (a.Kind != "unseen" || slices.Contains(r.Claim.Forbid, a.Kind)) {
			found = append(found, counted(a.Count, "case")+" of "+a.Kind)
		}
	}
	return strings.Join(found, ", ")
}

// proofSentence says what the second run makes of the change.
func (a *Audit) proofSentence() string {
	switch p := a.record.Proof; {
	case a.proved() && a.record.Rest != nil:
		return "With this change the same faults pass, leaving out what cannot be modelled."
	case a.proved() && a.First != nil && !a.First.Cluster.Replicates:
		return "With this change, the same faults pass. None of them could lose a write, since this cluster has no " +
			"replication."
	case a.proved():
		return "With this change, the same faults pass."
	case p != nil:
		return "This change is not proved: the run with it did not pass."
	}
	return "This change is not proved: it closes what the settings leave open, but no run was made with it."
}

func viewChanges(r auditRecord) (changes []changeView) {
	for _, c := range r.Change {
		v := changeView{auditChange: c}
		if c.Text != c.Name+"="+c.Value {
			v.Note = c.Text
		}
		for _, p := range r.Honoured {
			if p.Role == c.Role && p.Name == c.Name {
				v.Was = p.Value
			}
		}
		changes = append(changes, v)
	}
	return changes
}

// patch returns nil unless the audit has one, and it is in dir.
func (a *Audit) patch(dir string) (lines []patchLine) {
	if a.record.Patch == nil {
		return nil
	}
	text, _ := readRecord(dir, a.record.Patch.File)
	inHunk := false
	for line := range strings.Lines(string(text)) {
		inHunk = strings.HasPrefix(line, "@@") || inHunk && !strings.HasPrefix(line, "diff ")
		class := "quiet"
		if inHunk {
			class = map[byte]string{'+': "added", '-': "removed", '@': "quiet", '\\': "quiet"}[line[0]]
		}
		lines = append(lines, patchLine{class, strings.TrimRight(line, "\r\n")})
	}
	return lines
}

func viewAuditRuns(dir string, a *Audit) []auditRunView {
	runs := []auditRunView{{
		"Your settings", verdictBadge(a.First.Verdict), describeAuditRun(a.First), link{reportFile, runLink(dir, ".")},
	}}
	p := a.record.Proof
	if p == nil {
		return runs
	}
	second := auditRunView{
		Title: "With the change", Badge: verdictBadge(p.Verdict), Lines: slices.Concat(p.Anomalies, p.Reasons),
		Page: link{p.Dir + "/" + reportFile, runLink(dir, a.SecondDir())},
	}
	if a.Second == nil {
		second.Lines = append(second.Lines, "Its folder cannot be read. The audit recorded the verdict "+p.Verdict+".")
	} else {
		second.Badge, second.Lines = verdictBadge(a.Second.Verdict), describeAuditRun(a.Second)
		if a.Second.Verdict != p.Verdict {
			second.Lines = append(second.Lines, "When the audit was made, the verdict was "+p.Verdict+".")
		}
	}
	if p.Imitated != "" {
		second.Lines = append(second.Lines, "The built-in client stood in for the library: "+p.Imitated)
	}
	return append(runs, second)
}

func describeAuditRun(r *checker.Result) (lines []string) {
	if r.Verdict == checker.Violation {
		lines = append(lines, "It showed "+describeViolations(r)+".")
	}
	lines = append(lines, "Records: "+describeCounts(r.Counts)+".")
	var kinds []string
	landings := map[string]int{}
	for _, f := range r.Faults {
		if f.Landings > 0 && landings[f.Kind] == 0 {
			kinds = append(kinds, f.Kind)
		}
		landings[f.Kind] += f.Landings
	}
	for i, kind := range kinds {
		kinds[i] += " ×" + number(landings[kind])
	}
	lines = append(lines, "Faults that landed: "+cmp.Or(strings.Join(kinds, ", "), "none")+".")
	return append(lines, r.Reasons...)
}

func viewProperties(r auditRecord) (all []propertyView) {
	add := func(properties []auditedProperty, fate badge) {
		for _, p := range properties {
			all = append(all, propertyView{p, fate})
		}
	}
	add(r.Unmodelled, badge{"?", "not modelled", "unsure", ""})
	add(r.Honoured, badge{"●", "honoured", "meant", ""})
	add(r.Ignored, badge{"○", "ignored", "skip", ""})
	return all
}

func untestedByAudit(a *Audit) []string {
	lines := []string{"Your service's own code: an audit runs Ordeal's loop with your settings. " +
		"ordeal init starts a scenario that tests the service itself."}
	if len(a.record.Frameworks) > 0 {
		lines = append(lines, "The framework itself: Ordeal's loop imitates what it does.")
	}
	if a.record.Imitated != "" {
		lines = append(lines, "The real library, where the built-in client stood in for it: "+a.record.Imitated)
	}
	if !a.First.Cluster.Replicates {
		lines = append(lines, "Brokers: this cluster has no real replication, so no failover can lose a write, "+
			"with or without a change. --cluster docker tests real Kafka.")
	}
	for _, p := range a.record.Unmodelled {
		lines = append(lines, p.Name+", which cannot be modelled: "+p.Why)
	}
	return lines
}
