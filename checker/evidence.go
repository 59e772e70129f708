package checker

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// report lists the checks and what they found, with the examples' records described.
func (a *analysis) report(result *Result, checked []*check) {
	result.Anomalies = []Anomaly{}
	result.Pages = map[string][]byte{}
	var found [anomaly.Count][2]finding
	var named []int64
	for _, c := range checked {
		result.Checks = append(result.Checks, c.summary())
		for _, why := range c.unchecked {
			result.Unchecked = append(result.Unchecked, c.name+": "+why)
		}
		maps.Copy(result.Pages, c.pages)
		result.Incidents = append(result.Incidents, c.incidents...)
		for kind := range c.found {
			for allowed, f := range c.found[kind] {
				all := &found[kind][allowed]
				all.count += f.count
				all.examples = append(all.examples, f.examples...)
				for _, ev := range f.examples {
					for _, r := range ev.records {
						named = append(named, int64(r.record), int64(a.Root(r.record)))
					}
				}
			}
		}
	}
	result.Unchecked = append(result.Unchecked, assumptions(result.Effects)...)
	slices.Sort(named)
	named = slices.Compact(named)
	polled := firstObservations(&a.Polls, named)
	processed := firstObservations(&a.Processes, named)
	for kind := range anomaly.Count {
		for allowed, f := range found[kind] {
			if f.count == 0 {
				continue
			}
			listed := Anomaly{Kind: kind.String(), Count: f.count, Allowed: allowed == 1, Meaning: kind.Meaning()}
			for _, ev := range f.examples[:min(len(f.examples), maxExamples)] {
				listed.Examples = append(listed.Examples, a.example(ev, polled, processed, result))
			}
			result.Anomalies = append(result.Anomalies, listed)
		}
	}
}

func (c *check) summary() Check {
	line := Check{Name: c.name, Examined: c.examined, Of: c.of, NotApplicable: c.notApplicable}
	for _, kind := range c.finds {
		line.Finds = append(line.Finds, kind.String())
	}
	for kind := range anomaly.Count {
		if count := c.found[kind][0].count + c.found[kind][1].count; count > 0 {
			if line.Found == nil {
				line.Found = map[string]int64{}
			}
			line.Found[kind.String()] = count
		}
	}
	return line
}

// firstObservations returns the first few rows of each of these records, which are sorted.
func firstObservations(in *facts.Observations, records []int64) map[int][]int {
	const few = 32
	rows := map[int][]int{}
	for row := range in.RowsOf(records) {
		if record := in.Record(row); len(rows[record]) < few {
			rows[record] = append(rows[record], row)
		}
	}
	return rows
}

func (a *analysis) example(ev evidence, polled, processed map[int][]int, result *Result) Example {
	e := Example{Summary: ev.summary, Time: seconds(ev.time), Events: ev.events, Page: ev.page, Group: ev.group}
	e.Cause = ev.cause
	from := e.Time
	to := e.Time
	for _, r := range ev.records {
		record, events := a.describe(r, ev.group, polled, processed)
		if record.Source != 0 {
			origin, _ := a.describe(recordOnly(a.Root(r.record)), ev.group, polled, nil)
			record.Origin = &origin
		}
		e.Records = append(e.Records, record)
		e.Events = append(e.Events, events...)
		for _, at := range []*float64{record.Sent, record.Acked, record.Polled, record.Processed} {
			if at != nil {
				from = min(from, *at)
				to = max(to, *at)
			}
		}
	}
	for _, joined := range a.Others {
		if e.Group != "" || joined.Type != history.Join {
			continue
		}
		if slices.ContainsFunc(e.Records, func(r Record) bool { return r.Consumer == a.Text(joined.Client) }) {
			e.Group = a.Text(joined.Group)
		}
	}
	a.describeEffect(&e, ev)
	slices.Sort(e.Events)
	e.Events = slices.Compact(e.Events)
	met := result.FiringsDuring(from, to)
	for _, firing := range met[max(0, len(met)-2*maxExamples):] {
		e.Faults = append(e.Faults, firing.Describe())
	}
	return e
}

// Describe gives its kind, its start and its target.
func (f Firing) Describe() string {
	text := fmt.Sprintf("%s at %.2f s", f.Kind, f.Start)
	if f.Target != "" {
		text += ": " + f.Target
	}
	return text
}

// describe returns a record's part in an example, and the positions of its events.
func (a *analysis) describe(r recordRef, group string, polled, processed map[int][]int) (out Record, events []int64) {
	out = Record{
		ID: a.ID(r.record), Topic: a.text(a.Sends.Topic.At(r.record)),
		Partition: history.NoPartition, Offset: history.NoOffset,
	}
	stamp := func(s *facts.Stamps, row int) *float64 {
		events = append(events, s.Position.At(row))
		return new(seconds(s.Time.At(row)))
	}
	locate := func(partition int, offset int64) {
		out.Topic = a.Text(a.Partitions[partition].Topic)
		out.Partition = a.Partitions[partition].ID
		out.Offset = offset
	}
	if r.record < a.Sent {
		out.Key = a.text(a.Sends.Key.At(r.record))
		out.Producer = a.text(a.Sends.Client.At(r.record))
		out.Seq = a.Sends.Seq.At(r.record)
		if a.Imported() && out.Key != "" {
			out.Value = a.Sends.Value.At(r.record)
		}
		out.Sent = stamp(&a.Sends.Stamps, r.record)
		if source := a.Source(r.record); source != r.record {
			out.Source = a.ID(source)
		}
	}
	if a.Outcome(r.record) == history.OK {
		end := a.EndOf(r.record)
		out.Acked = stamp(&a.Ends.Stamps, end)
		if a.Ends.Partition.Int(end) >= 0 {
			locate(a.Ends.Partition.Int(end), a.Ends.Offset.At(end))
		}
	}
	if r.in != nil {
		if r.in.InLog(r.row) {
			locate(r.in.Partition.Int(r.row), r.in.Offset.At(r.row))
		}
		events = append(events, r.in.Position.At(r.row))
	}
	// own returns r's own row of a table, or else the record's first at the same offset.
	own := func(in *facts.Observations, first map[int][]int) (int, bool) {
		if r.in == in {
			return r.row, true
		}
		for _, row := range first[r.record] {
			sameOffset := out.Offset < 0 || in.Offset.At(row) == out.Offset || !in.InLog(row)
			// Of several polls, the one that led to this processing is by the same consumer.
			sameClient := r.in != &a.Processes || in.Client.At(row) == r.in.Client.At(r.row)
			if sameOffset && sameClient && a.inGroup(in, row, group) {
				return row, true
			}
		}
		return 0, false
	}
	if row, seen := own(&a.Polls, polled); seen {
		out.Polled = stamp(&a.Polls.Stamps, row)
		out.Consumer = a.text(a.Polls.Client.At(row))
	}
	if row, seen := own(&a.Processes, processed); seen && r.in != &a.Polls {
		out.Processed = stamp(&a.Processes.Stamps, row)
		out.Consumer = a.text(a.Processes.Client.At(row))
	}
	return out, events
}

// inGroup says whether a row of Polls or Processes may be a group's. An empty group matches every row.
func (a *analysis) inGroup(in *facts.Observations, row int, group string) bool {
	if g := a.group(group); g != nil && g.Effect != nil {
		return in == &a.Processes && a.text(in.Group.At(row)) == group
	}
	return group == "" || !slices.ContainsFunc(a.Others, func(e facts.Event) bool {
		return e.Type == history.Join && int64(e.Client) == in.Client.At(row) && a.Text(e.Group) != group
	})
}

func seconds(microseconds int64) float64 { return float64(microseconds) / 1e6 }

// span puts a length of time into words.
func span(microseconds int64) string {
	d := time.Duration(microseconds) * time.Microsecond
	if d >= 10*time.Millisecond {
		d = d.Round(time.Millisecond)
	}
	return d.String()
}

func counted(count int64, noun string) string {
	return fmt.Sprint(count, " ", english.PluralWord(int(count), noun, ""))
}
