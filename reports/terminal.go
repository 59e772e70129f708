package reports

import (
	"io"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
)

const labelWidth = 10

// WriteVerdict writes a result in a few lines for a person to read; the wording may change. It ends
// with reportPath, unless that is empty. It writes escape sequences only if color is true.
func WriteVerdict(w io.Writer, r *checker.Result, reportPath string, color bool) error {
	return writeVerdict(w, viewRun(r), reportPath, color)
}

func writeVerdict(w io.Writer, v runView, reportPath string, color bool) error {
	s := screen{color: color}
	s.line(s.paint(v.Badge.ansi, v.Badge.Sign+" "+v.Badge.Word) + "  " + s.paint("1", v.Name))
	s.run(v)
	s.field("report", escape(reportPath))
	return s.flush(w)
}

// screen gathers lines for a single write, so that progress from elsewhere cannot split them.
type screen struct {
	text  strings.Builder
	color bool
}

func (s *screen) run(v runView) {
	var faults, broke []string
	for _, f := range v.Faults {
		faults = append(faults, f.Name+" "+f.Outcome)
	}
	if len(faults) == 0 {
		faults = []string{"none is recorded"}
	}
	for _, a := range v.Forbidden {
		broke = append(broke, joined(": ", s.paint("1;31", a.Kind+" ×"+a.Count), a.Meaning))
	}
	s.field("claim", v.Claim)
	s.field("cluster", v.Cluster)
	s.field("racks", v.Racks...)
	s.field("clients", v.Clients)
	s.field("seed", v.Seed)
	s.field("records", v.Records)
	s.field("effects", v.Effects...)
	s.field("errors", v.Errors)
	s.field("speed", v.Speed)
	s.field("stalls", v.Stalls)
	s.field("faults", faults...)
	s.field("broke", broke...)
	s.field("example", v.firstExample())
	s.effectExamples(v)
	if v.Explanation != nil {
		s.field("cause", v.Explanation.Cause)
		s.field("fix", joined(" ", v.Explanation.Advice, v.Explanation.Settings()))
	}
	s.field("undecided", tally(v.Undecided))
	s.field("allowed", tally(v.Allowed))
	s.field("incident", v.Incidents...)
	s.field("risk", v.riskLines()...)
	s.field("reason", v.Reasons...)
	s.field("unchecked", v.Unchecked...)
	s.field("next", v.Remedy)
}

// firstExample describes one instance of a forbidden anomaly, if there is one.
func (v runView) firstExample() string {
	if v.Explanation != nil {
		return v.Explanation.Example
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
