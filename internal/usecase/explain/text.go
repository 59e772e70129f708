package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/internal/util/usertext"
)

// Text is the trail for a terminal: the sums, and then a line for each step.
func (t *Trail) Text() string {
	lines := append(t.summary(), "")
	for _, s := range t.Steps {
		line := fmt.Sprintf("%11.6fs  %s", s.Time, s.Text)
		if len(s.Faults) > 0 {
			line += "  [during " + strings.Join(s.Faults, ", ") + "]"
		}
		lines = append(lines, line)
	}
	if t.Truncated {
		lines = append(lines, "", "The history is cut off, so later steps may be missing.")
	}
	if t.Next != 0 {
		lines = append(lines, "", fmt.Sprintf("The key has %d records. For the next, add --from %d.", t.OfKey, t.Next))
	}
	for i, line := range lines {
		lines[i] = usertext.Escape(line)
	}
	return strings.Join(lines, "\n")
}

// summary has a line for each fate, with the records that had it.
func (t *Trail) summary() (lines []string) {
	var fates []string
	had := map[string][]*Record{}
	for _, r := range t.Records {
		fate := t.fate(r)
		if had[fate] == nil {
			fates = append(fates, fate)
		}
		had[fate] = append(had[fate], r)
	}
	for _, fate := range fates {
		records := had[fate]
		who := english.PluralWord(len(records), "record", "") + " " +
			some(records, func(r *Record) string { return fmt.Sprint(r.ID) })
		key := records[0].Key
		if key != "" && !slices.ContainsFunc(records, func(r *Record) bool { return r.Key != key }) {
			who += " of key " + key
		}
		lines = append(lines, who+": "+fate)
	}
	return lines
}

func (t *Trail) fate(r *Record) string {
	parts := []string{map[string]string{
		history.OK.String(): "acknowledged", history.Fail.String(): "not written",
		history.Unknown.String(): "unknown outcome", "": "never sent",
	}[r.Outcome]}
	if t.FinalRead {
		parts = append(parts, english.Plural(r.Copies, "copy", "copies")+" in the final read")
	}
	if r.Polls > 0 || len(r.Effects) == 0 {
		parts = append(parts, english.Plural(r.Polls, "poll", ""))
	}
	for _, group := range slices.Sorted(maps.Keys(r.Effects)) {
		parts = append(parts, english.Plural(r.Effects[group], "effect", "")+" in "+group)
	}
	return strings.Join(parts, ", ")
}
