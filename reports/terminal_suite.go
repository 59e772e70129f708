package reports

import (
	"io"
	"strings"
)

// Column widths. An entry is printed before the next is known, so they are fixed.
const (
	outcomeWidth = 21
	nameWidth    = 32
	timeWidth    = 6
)

// WriteEntry writes one line, aligned with those of other entries. A surprise gets more lines,
// which say what was expected and what happened, and so does each risk and incident. It writes
// escape sequences only if color is true.
func WriteEntry(w io.Writer, e Entry, color bool) error {
	v := viewEntry(e)
	s := screen{color: color}
	note := v.Got
	if v.outcome == skipped {
		note = strings.Join(v.Detail, " ")
	}
	s.line(joined("  ",
		s.paint(v.Badge.ansi, padded(v.Badge.Sign+" "+v.Badge.Word, outcomeWidth)),
		padded(joined(" @", v.Name, v.Kafka), nameWidth),
		strings.Repeat(" ", max(0, timeWidth-len(v.Time)))+v.Time,
		note))
	if v.outcome.surprising() {
		s.field("expected", v.Expected)
		s.field("detail", v.Detail...)
		s.field("reason", v.Reasons...)
		if v.run != nil {
			s.field("example", v.run.firstExample())
			s.field("seed", v.run.Seed)
		}
		s.field("folder", escape(v.dir))
	}
	s.field("risk", v.Risks...)
	s.field("incident", v.Incidents...)
	s.field("unchecked", v.Unchecked...)
	return s.flush(w)
}

// WriteTotals writes a suite's closing lines: how its runs ended, the clusters that they ran on,
// and indexPath, unless that is empty. It writes escape sequences only if color is true.
func WriteTotals(w io.Writer, s Suite, indexPath string, color bool) error {
	v := viewSuite(s, noLinks)
	out := screen{color: color}
	var tallies []string
	for _, t := range v.Tallies {
		tallies = append(tallies, t.Text)
	}
	out.line("")
	out.line(out.paint(v.Badge.ansi, v.Badge.Sign+" "+v.Sentence))
	out.field("runs", strings.Join(tallies, ", "))
	for i := 0; v.Nights != nil && i < len(v.Nights.News); i++ {
		out.field("nights", v.Nights.News[i].Badge.Word+": "+shortened(v.Nights.News[i].Names, 600))
	}
	out.field("note", v.Unread)
	out.field("cluster", v.Clusters...)
	out.field("time", v.Time)
	out.field("report", escape(indexPath))
	return out.flush(w)
}
