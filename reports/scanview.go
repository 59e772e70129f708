package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/checker/topiccheck"
)

// scanView is a scan in words. Its texts are not yet escaped.
type scanView struct {
	Result                                       *topiccheck.Result
	Name, Sentence, Claim, Records, Skew, Resize string
	Sources, Against, Unreadable, Excused, Notes []string
	// Moves says what placed the keys, and why they moved.
	Moves   []string
	Checked []string
	Groups  []anomalyGroup
}

// anomalyGroup is the anomalies that have one standing.
type anomalyGroup struct {
	Title, Class, Sign string
	label, ansi        string
	Anomalies          []topiccheck.Anomaly
}

func viewScan(r *topiccheck.Result) scanView {
	v := scanView{
		Result: r, Name: topicName(r.Topic), Claim: describeClaim(r.Claim), Records: describeTopic(r.Topic),
		Sources: describeSources(r.Topic), Unreadable: describeUnreadable(r.Topic, ""), Notes: slices.Clone(r.Notes),
		Moves: describePlacement(r), Skew: describeSkew(r), Resize: describeResize(r.Resize),
	}
	only := func(allowed bool) []topiccheck.Anomaly {
		isOther := func(a topiccheck.Anomaly) bool { return a.Allowed != allowed }
		return slices.DeleteFunc(slices.Clone(r.Anomalies), isOther)
	}
	v.Groups = []anomalyGroup{
		{"Proven, and forbidden", "bad", "✗", "broke", "1;31", only(false)},
		{"Suggested, and not proven", "unsure", "?", "suggested", "1;33", r.Suggested},
		{"Proven, and allowed by the claim", "meant", "◆", "allowed", "36", only(true)},
	}
	v.Sentence = scanSentence(r, v.Groups[0].Anomalies)
	if a := r.Against; a != nil {
		v.Against = append(describeSources(a.Topic), fmt.Sprintf("%s of the input's ids arrived in %s",
			number(a.Arrived), topicName(a.Topic))+
			when(a.Foreign > 0, ", which also has "+counted(a.Foreign, "record")+" with other ids"))
		v.Unreadable = append(v.Unreadable, describeUnreadable(a.Topic, " of the output")...)
	}
	for _, e := range r.Excused {
		v.Excused = append(v.Excused, fmt.Sprintf("%s ×%s: %s", e.Kind, number(e.Count), e.Why))
	}
	for _, c := range r.Checks {
		if c.Examined > 0 {
			v.Checked = append(v.Checked, c.Name+" "+number(c.Examined))
		}
	}
	isConsole := func(s topiccheck.Source) bool { return s.Format == "console-consumer" }
	repeats := func(a topiccheck.Anomaly) bool {
		return a.Kind == topiccheck.DuplicateWrite && slices.ContainsFunc(r.Sources, isConsole) ||
			a.Kind == topiccheck.Redelivery && slices.ContainsFunc(r.Against.Sources, isConsole)
	}
	if slices.ContainsFunc(r.Anomalies, repeats) {
		v.Notes = append(v.Notes, "Without --isolation-level read_committed, the console consumer prints aborted "+
			"records too, and their retries look like repeats.")
	}
	return v
}

func scanSentence(r *topiccheck.Result, forbidden []topiccheck.Anomaly) string {
	records := counted(r.Counts.Records, "record")
	switch r.Verdict {
	case checker.Pass:
		return "Nothing that the claim forbids was found in " + records + "."
	case checker.Violation:
		var found []string
		for _, a := range forbidden {
			found = append(found, a.Kind+" ×"+number(a.Count))
		}
		return "The claim does not hold in " + records + ": " + strings.Join(found, ", ") + "."
	}
	return "The scan of " + records + " neither proves nor rules out a violation."
}

func topicName(t topiccheck.Topic) string {
	var names []string
	for _, s := range t.Sources {
		names = append(names, s.Name)
	}
	return cmp.Or(t.Name, listed(names, 2))
}

// Stamp shows a record's time, or "" if it has none.
func (scanView) Stamp(t time.Time) string { return stamp(t) }

// Share is a count's part of all the records.
func (v scanView) Share(count int64) string { return percent(count, v.Result.Counts.Records) }

func stamp(t time.Time) string { return when(!t.IsZero(), t.UTC().Format("2006-01-02T15:04:05.000Z")) }

func percent(part, whole int64) string {
	if part > 0 && 1000*part < whole {
		return "under 0.1%"
	}
	return fmt.Sprintf("%.1f%%", 100*float64(part)/float64(max(1, whole)))
}

func during(from, to time.Time) string {
	return when(!from.IsZero(), "from "+stamp(from)+" to "+stamp(to))
}

func describeTopic(t topiccheck.Topic) string {
	return joined(", ", fmt.Sprintf("%s, with %s, in %s",
		number(t.Counts.Records), counted(t.Counts.Keys, "key"), counted(t.Counts.Partitions, "partition")),
		during(t.From, t.To))
}

func describeSources(t topiccheck.Topic) (lines []string) {
	for _, s := range t.Sources {
		passedOver := joined(", ", some(s.DamagedLines, "damaged line"),
			some(s.OtherLines, "line")+when(s.OtherLines > 0, " of log or other text"),
			some(s.BlankLines, "blank line"))
		lines = append(lines, s.Name+when(s.Format != "", " ("+s.Format+")")+": "+joined("; ",
			counted(s.Records, "record"), when(passedOver != "", "passed over "+passedOver),
			when(s.Cut, "it is cut off, and was read up to there"),
			when(s.Uncommitted > 0, "an open transaction holds back "+counted(s.Uncommitted, "offset"))))
	}
	if t.Counts.Overlap > 0 {
		lines = append(lines, "The dumps overlap in "+counted(t.Counts.Overlap, "offset")+", and each counts once.")
	}
	return lines
}

var flawWords = map[string]string{
	topiccheck.NullValue.String(): "with a null value",
	topiccheck.NotJSON.String():   "with a value that is not JSON",
	topiccheck.NoID.String():      "with no id",
	topiccheck.NoSeq.String():     "with no sequence number",
	topiccheck.NoEntity.String():  "with no key",
}

func describeUnreadable(t topiccheck.Topic, whose string) (lines []string) {
	for _, u := range t.Unreadable {
		var places []string
		for _, p := range u.Examples[:min(len(u.Examples), terminalExamples)] {
			places = append(places, p.String())
		}
		more := u.Count - int64(len(places))
		lines = append(lines, fmt.Sprintf("%s%s %s: %s%s", counted(u.Count, "record"), whose, flawWords[u.Kind],
			strings.Join(places, ", "), when(more > 0, " and "+number(more)+" more")))
	}
	return lines
}
