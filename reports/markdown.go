package reports

import (
	"fmt"
	"io"
	"strings"
)

// These keep a summary well under the 1 MiB that GitHub takes. Surprises come first.
const markdownRows, markdownBytes = 400, 512 << 10

// literal keeps text from being markup, a link or a mention.
func literal(text string) string {
	var b strings.Builder
	for _, r := range shortened(text, 600) {
		if strings.ContainsRune("\\`*_{}[]()<>#+!|~&@$", r) || r == '/' && strings.HasSuffix(b.String(), ":") ||
			r == '.' && strings.HasSuffix(strings.ToLower(b.String()), "www") {
			fmt.Fprintf(&b, "&#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func labelled(label string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return label + ": " + literal(strings.Join(lines, "; "))
}

// writeMarkdown writes a summary for a CI step.
func writeMarkdown(w io.Writer, v suiteView) error {
	var b strings.Builder
	fmt.Fprintf(&b, "## %s Ordeal: %s\n\n", v.Badge.Sign, literal(v.Sentence))
	for _, t := range v.Tallies {
		fmt.Fprintf(&b, "- %s %s\n", t.Badge.Sign, t.Text)
	}
	for i := 0; v.Nights != nil && i < len(v.Nights.News); i++ {
		fmt.Fprintf(&b, "- **%s**: %s\n", v.Nights.News[i].Badge.Word, literal(v.Nights.News[i].Names))
	}
	b.WriteString("\n| Outcome | Scenario | Kafka | Expected | What happened |\n|---|---|---|---|---|\n")
	entries := v.SurprisesFirst()
	for i, e := range entries {
		if i == markdownRows || b.Len() > markdownBytes {
			fmt.Fprintf(&b, "\nindex.html lists %s.\n", counted(len(entries)-i, "more run"))
			break
		}
		// Each part is shortened by itself, so that a long error cannot push a risk out.
		happened := joined("; ",
			literal(joined("; ", e.Got, e.Cause(), strings.Join(e.Detail, " "))),
			labelled("risk", e.Risks),
			labelled("incident", e.Incidents),
			labelled("unchecked", e.Unchecked),
			literal(strings.Join(e.Reasons, " ")))
		fmt.Fprintf(&b, "| %s %s | %s | %s | %s | %s |\n",
			e.Badge.Sign, e.Badge.Word, literal(e.Name), literal(e.Kafka), literal(e.Expected), happened)
	}
	_, err := io.WriteString(w, b.String())
	return err
}
