package reports

import (
	"io"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

// Column widths. An entry is printed before the next is known, so they are fixed.
const (
	labelWidth   = 10
	outcomeWidth = 21
	nameWidth    = 32
	timeWidth    = 6
)

// WriteVerdict writes a result in a few lines for a person to read; the wording may change. It ends
// with reportPath, unless that is empty. It writes escape sequences only if color is true.
func WriteVerdict(w io.Writer, r *checker.Result, reportPath string, color bool) error {
	v, s := viewRun(r), screen{color: color}
	s.line(s.paint(v.Badge.ansi, v.Badge.Sign+" "+v.Badge.Word) + "  " + s.paint("1", v.Name))
	s.run(v)
	s.field("report", plain(reportPath))
	return s.flush(w)
}

// WriteEntry writes one line, aligned with those of other entries. A surprise gets more lines,
// which say what was expected and what happened. It writes escape sequences only if color is true.
func WriteEntry(w io.Writer, e Entry, color bool) error {
	v, s := viewEntry(e), screen{color: color}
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
		s.field("reason", v.Reasons()...)
		if v.run != nil {
			s.field("example", v.run.firstExample())
			s.field("seed", v.run.Seed)
		}
		s.field("folder", plain(v.dir))
	}
	return s.flush(w)
}

// WriteTotals writes a suite's closing lines: how its runs ended, the clusters that they ran on,
// and indexPath, unless that is empty. It writes escape sequences only if color is true.
func WriteTotals(w io.Writer, s Suite, indexPath string, color bool) error {
	v, out := viewSuite(s), screen{color: color}
	var tallies []string
	for _, t := range v.Tallies {
		tallies = append(tallies, t.Text)
	}
	out.line("")
	out.line(out.paint(v.Badge.ansi, v.Badge.Sign+" "+v.Sentence))
	out.field("runs", strings.Join(tallies, ", "))
	out.field("cluster", v.Clusters...)
	out.field("time", v.Time)
	out.field("report", plain(indexPath))
	return out.flush(w)
}

// screen gathers lines for a single write, so that progress from elsewhere cannot split them.
type screen struct {
	text  strings.Builder
	color bool
}

func (s *screen) run(v runView) {
	var faults, broke []string
	for _, f := range v.Faults {
		faults = append(faults, f.Name+" "+f.Fate)
	}
	for _, a := range v.Forbidden {
		broke = append(broke, joined(": ", s.paint("1;31", a.Kind+" ×"+a.Count), a.Meaning))
	}
	s.field("claim", v.Claim)
	s.field("cluster", v.Cluster)
	s.field("clients", v.Clients)
	s.field("seed", v.Seed)
	s.field("records", v.Records)
	s.field("errors", v.Errors)
	s.field("speed", v.Speed)
	s.field("faults", faults...)
	if v.Badge == verdictBadge(checker.Violation) {
		s.field("broke", broke...)
	} else {
		s.field("found", broke...)
	}
	s.field("example", v.firstExample())
	if v.Story != nil {
		s.field("cause", v.Story.Cause)
		s.field("fix", joined(" ", v.Story.Advice, v.Story.Settings()))
	}
	s.field("allowed", tally(v.Allowed))
	s.field("reason", v.Reasons...)
	s.field("unchecked", v.Unshown...)
}

// firstExample tells one instance of a forbidden anomaly, if there is one.
func (v runView) firstExample() string {
	if v.Story != nil {
		return v.Story.Summary
	}
	for _, a := range v.Forbidden {
		if len(a.Examples) > 0 {
			return a.Examples[0].Summary
		}
	}
	return ""
}

// field writes a line for each value that is not empty, and labels the first.
func (s *screen) field(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			s.line("  " + s.paint("2", padded(label, labelWidth)) + value)
			label = ""
		}
	}
}

func (s *screen) line(text string) {
	s.text.WriteString(strings.TrimRight(text, " ") + "\n")
}

func (s *screen) paint(ansi, text string) string {
	if !s.color {
		return text
	}
	return "\x1b[" + ansi + "m" + text + "\x1b[0m"
}

func (s *screen) flush(w io.Writer) error {
	_, err := io.WriteString(w, s.text.String())
	return err
}
