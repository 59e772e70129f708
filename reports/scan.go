package reports

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"github.com/ordeal-harness/ordeal/checker/topiccheck"
)

// WriteScanJSON writes the bytes of a scan's result.json.
func WriteScanJSON(w io.Writer, r *topiccheck.Result) error { return encodeJSON(w, r) }

// WriteScan writes a scan's result.json and report.html into dir, which must exist and have neither.
func WriteScan(dir string, r *topiccheck.Result) error {
	return createAll(dir, []file{
		{resultFile, func(w io.Writer) error { return WriteScanJSON(w, r) }},
		{reportFile, scanPage(r).write},
	})
}

// isScan tells a scan's result.json from a run's, which `ordeal report` would replace.
func isScan(result []byte) bool {
	var r struct{ Sources []json.RawMessage }
	return json.Unmarshal(bytes.TrimPrefix(result, []byte("\ufeff")), &r) == nil && r.Sources != nil
}

// terminalExamples is how many examples of each anomaly the terminal gets.
const terminalExamples = 3

// WriteScanVerdict is WriteVerdict for a scan. It ends with the paths that are not empty.
func WriteScanVerdict(w io.Writer, r *topiccheck.Result, reportPath, scenarioPath string, color bool) error {
	v := viewScan(r)
	s := screen{color: color}
	verdict := verdictBadge(r.Verdict)
	s.line(s.paint(verdict.ansi, verdict.Sign+" "+verdict.Word) + "  " + s.paint("1", escape(v.Name)))
	field := func(label string, values ...string) { s.field(label, escapeAll(values)...) }
	field("claim", v.Claim)
	field("records", v.Records)
	field("read", v.Sources...)
	field("against", v.Against...)
	field("skipped", v.Unreadable...)
	for _, group := range v.Groups {
		var lines []string
		for _, a := range group.Anomalies {
			lines = append(lines, s.paint(group.ansi, a.Kind+" ×"+number(a.Count))+": "+a.Meaning)
			for _, e := range a.Examples[:min(len(a.Examples), terminalExamples)] {
				lines = append(lines, "  "+escape(e.Summary))
			}
		}
		s.field(group.label, lines...)
	}
	field("excused", v.Excused...)
	field("placement", v.Moves...)
	field("skew", v.Skew)
	field("resize", v.Resize)
	field("checked", strings.Join(v.Checked, ", "))
	field("unchecked", r.Unchecked...)
	field("note", v.Notes...)
	field("reason", r.Reasons...)
	field("report", reportPath)
	field("scenario", scenarioPath)
	return s.flush(w)
}

func scanPage(r *topiccheck.Result) page {
	v := viewScan(r)
	return page{
		Kind: "scan", Badge: verdictBadge(r.Verdict), Heading: v.Name, Body: v,
		Files: []link{{resultFile, href(resultFile)}}, Next: scanNext(r),
	}
}

func scanNext(r *topiccheck.Result) (next []nextStep) {
	// The steps are alike for all changes of one kind.
	offered := map[string]bool{}
	for _, change := range r.Changes {
		grew := change.Kind == topiccheck.PartitionsAdded
		step := nextStep{Why: "Have every producer hash keys alike. " +
			"For librdkafka, partitioner=murmur2_random does as Java does."}
		if grew {
			step.Why = "Before you add partitions again, pause the producers and let the consumers catch up."
		}
		if !offered[step.Why] {
			offered[step.Why] = true
			next = append(next, step)
		}
	}
	return append(next,
		nextStep{"See whether your clients' settings allow loss, repeats or reordering.",
			"ordeal audit --producer producer.properties --consumer consumer.properties"},
		nextStep{"Scan again with --scenario incident.yaml, and run a load of this topic's shape under faults.",
			"ordeal run incident.yaml"})
}
