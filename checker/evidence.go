package checker

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/ordeal-harness/ordeal/checker/internal/anomaly"
	"github.com/ordeal-harness/ordeal/checker/internal/column"
	"github.com/ordeal-harness/ordeal/checker/internal/facts"
	"github.com/ordeal-harness/ordeal/history"
)

// report lists the checks and what they found, with the examples' records described.
func (t *trial) report(result *Result, inquiries []*inquiry) {
	result.Anomalies = []Anomaly{}
	result.Pages = map[string][]byte{}
	var found [anomaly.Count][2]finding
	named := column.NewBits(t.Records())
	for _, q := range inquiries {
		result.Checks = append(result.Checks, Check{Name: q.name, Examined: q.examined, Of: q.of, NotApplicable: q.notApplicable})
		for _, why := range q.unchecked {
			result.Unchecked = append(result.Unchecked, q.name+": "+why)
		}
		maps.Copy(result.Pages, q.pages)
		result.Incidents = append(result.Incidents, q.incidents...)
		for kind := range q.found {
			for allowed, f := range q.found[kind] {
				all := &found[kind][allowed]
				all.count = all.count + f.count
				all.examples = append(all.examples, f.examples...)
				for _, c := range f.examples {
					for _, r := range c.roles {
						named.Add(r.record)
					}
				}
			}
		}
	}
	polled := firstSightings(&t.Polls, named)
	processed := firstSightings(&t.Processes, named)
	for kind := range anomaly.Count {
		for allowed, f := range found[kind] {
			if f.count == 0 {
				continue
			}
			a := Anomaly{Kind: kind.String(), Count: f.count, Allowed: allowed == 1, Meaning: kind.Meaning()}
			for _, c := range f.examples[:min(len(f.examples), maxExamples)] {
				a.Examples = append(a.Examples, t.example(c, polled, processed, result.Faults))
			}
			result.Anomalies = append(result.Anomalies, a)
		}
	}
}

// firstSightings returns the first few rows of each of these records.
func firstSightings(in *facts.Sightings, records column.Bits) map[int][]int {
	const few = 32
	rows := map[int][]int{}
	for row := range in.Len() {
		if record := in.Record(row); records.Has(record) && len(rows[record]) < few {
			rows[record] = append(rows[record], row)
		}
	}
	return rows
}

func (t *trial) example(c clue, polled, processed map[int][]int, faults []Fault) Example {
	e := Example{Summary: c.summary, Time: seconds(c.time), Events: c.events, Page: c.page, Group: c.group}
	from := e.Time
	to := e.Time
	for _, r := range c.roles {
		record, events := t.describe(r, c.group, polled, processed)
		e.Records = append(e.Records, record)
		e.Events = append(e.Events, events...)
		for _, at := range []*float64{record.Sent, record.Acked, record.Polled, record.Processed} {
			if at != nil {
				from = min(from, *at)
				to = max(to, *at)
			}
		}
	}
	for _, joined := range t.Others {
		if e.Group != "" || joined.Type != history.Join {
			continue
		}
		if slices.ContainsFunc(e.Records, func(r Record) bool { return r.Consumer == t.Text(joined.Client) }) {
			e.Group = t.Text(joined.Group)
		}
	}
	slices.Sort(e.Events)
	e.Events = slices.Compact(e.Events)
	for _, fault := range faults {
		for _, firing := range fault.Firings {
			if firing.Start <= to && from <= firing.End && len(e.Faults) < 2*maxExamples {
				e.Faults = append(e.Faults, describeFiring(firing))
			}
		}
	}
	return e
}

func describeFiring(f Firing) string {
	text := fmt.Sprintf("%s at %.2f s", f.Kind, f.Start)
	if f.Target != "" {
		text += ": " + f.Target
	}
	return text
}

// describe returns a record's part in an example, and the positions of its events.
func (t *trial) describe(r role, group string, polled, processed map[int][]int) (out Record, events []int64) {
	out = Record{ID: t.ID(r.record), Topic: t.text(t.Sends.Topic.At(r.record)), Partition: history.NoPartition, Offset: history.NoOffset}
	stamp := func(s *facts.Stamps, row int) *float64 {
		events = append(events, s.Position.At(row))
		return new(seconds(s.Time.At(row)))
	}
	locate := func(partition int, offset int64) {
		out.Topic = t.Text(t.Partitions[partition].Topic)
		out.Partition = t.Partitions[partition].ID
		out.Offset = offset
	}
	if r.record < t.Sent {
		out.Key = t.text(t.Sends.Key.At(r.record))
		out.Producer = t.text(t.Sends.Client.At(r.record))
		out.Seq = t.Sends.Seq.At(r.record)
		out.Sent = stamp(&t.Sends.Stamps, r.record)
		if source := t.Source(r.record); source != r.record {
			out.Source = t.ID(source)
		}
	}
	if end := t.EndOf(r.record); t.Outcome(r.record) == history.OK {
		out.Acked = stamp(&t.Ends.Stamps, end)
		if t.Ends.Partition.Int(end) >= 0 {
			locate(t.Ends.Partition.Int(end), t.Ends.Offset.At(end))
		}
	}
	if r.in != nil {
		if r.in.InLog(r.row) {
			locate(r.in.Partition.Int(r.row), r.in.Offset.At(r.row))
		}
		events = append(events, r.in.Position.At(r.row))
	}
	// own returns the role's own row of a table, or else the record's first at the same offset.
	own := func(in *facts.Sightings, first map[int][]int) (int, bool) {
		if r.in == in {
			return r.row, true
		}
		for _, row := range first[r.record] {
			sameOffset := out.Offset < 0 || in.Offset.At(row) == out.Offset || !in.InLog(row)
			// Of several polls, the one that led to this processing is by the same consumer.
			sameClient := r.in != &t.Processes || in.Client.At(row) == r.in.Client.At(r.row)
			if sameOffset && sameClient && t.within(in, row, group) {
				return row, true
			}
		}
		return 0, false
	}
	if row, seen := own(&t.Polls, polled); seen {
		out.Polled = stamp(&t.Polls.Stamps, row)
		out.Consumer = t.text(t.Polls.Client.At(row))
	}
	if row, seen := own(&t.Processes, processed); seen && r.in != &t.Polls {
		out.Processed = stamp(&t.Processes.Stamps, row)
		out.Consumer = t.text(t.Processes.Client.At(row))
	}
	return out, events
}

// within says whether a row of Polls or Processes may be a group's. Every row is within no group.
func (t *trial) within(in *facts.Sightings, row int, group string) bool {
	return group == "" || !slices.ContainsFunc(t.Others, func(e facts.Placed) bool {
		return e.Type == history.Join && int64(e.Client) == in.Client.At(row) && t.Text(e.Group) != group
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
