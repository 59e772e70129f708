package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
	"github.com/ordeal-harness/ordeal/reports/internal/cause"
)

// maxSteps bounds the faults, and the changes, that an explanation lists.
const maxSteps = 6

// explanationView explains one violation by one example.
type explanationView struct {
	Diagnosis
	// FixLines is the fix with a heading for each place that it changes.
	FixLines []string
	// Page is the link to porcupine's picture, or empty.
	Page    string
	Diagram *diagram
	Steps   []step
}

type step struct {
	time float64
	// Class is "record", "fault" or "cluster".
	Class, Text string
}

func (s step) Time() string { return fmt.Sprintf("%.3f s", s.time) }

// viewExplanation returns nil unless the verdict is a violation.
func viewExplanation(r *checker.Result) *explanationView {
	x := cause.Explain(r)
	if x == nil {
		return nil
	}
	v := &explanationView{
		Diagnosis: diagnosisOf(x),
		Diagram:   drawRecords(x.Kind, x.Example.Records),
		Steps:     steps(r, x),
	}
	for _, fix := range x.Fixes {
		v.FixLines = append(v.FixLines, "# "+fix.Place())
		v.FixLines = append(v.FixLines, escapeAll(fix.Settings)...)
	}
	if _, drawn := r.Pages[x.Example.Page]; drawn {
		v.Page = href(x.Example.Page)
	}
	return v
}

// Settings returns the fix on one line.
func (v explanationView) Settings() string { return strings.Join(v.Fix, "; ") }

// steps lists what happened to the example's records, and around them, in the order of time.
func steps(r *checker.Result, x *cause.Explanation) (all []step) {
	from := x.Example.Time
	to := x.Example.Time
	add := func(time *float64, class, format string, args ...any) {
		if time == nil {
			return
		}
		if s := (step{*time, class, escape(fmt.Sprintf(format, args...))}); !slices.Contains(all, s) {
			all = append(all, s)
		}
		if class == "record" {
			from = min(from, *time)
			to = max(to, *time)
		}
	}
	for _, record := range x.Example.Records {
		add(record.Sent, "record", "%s sends record %d", record.Producer, record.ID)
		add(record.Acked, "record", "record %d is acknowledged", record.ID)
		if record.Processed == nil {
			add(record.Polled, "record", "%s polls record %d", record.Consumer, record.ID)
		}
		source := ""
		if record.Offset >= 0 {
			source = fmt.Sprintf(", from offset %d", record.Offset)
		}
		add(record.Processed, "record", "%s processes record %d%s", record.Consumer, record.ID, source)
	}
	// What takes a record away comes after the last that was seen of it.
	awaited := map[string]func(checker.Change) bool{
		"lost-write": func(c checker.Change) bool {
			return c.Group == "" && c.Leader >= 0 && c.Leader != leaderAt(r, c, to)
		},
		"lost-delivery": func(c checker.Change) bool { return c.Group != "" && c.Owner != "" },
	}[x.Kind]
	listed := 0
	for _, c := range r.Timeline.Changes {
		samePartition := func(r checker.Record) bool { return r.Topic == c.Topic && r.Partition == c.Partition }
		concerned := (c.Group == "" || c.Group == x.Example.Group) &&
			slices.ContainsFunc(x.Example.Records, samePartition)
		if !concerned || c.Time < from || c.Time > to && awaited == nil || listed == maxSteps {
			continue
		}
		add(&c.Time, "cluster", "%s", describeChange(c))
		listed++
		if c.Time > to && awaited(c) {
			to = c.Time
			awaited = nil
		}
	}
	listed = 0
	for _, fault := range r.Faults {
		for _, f := range fault.Firings {
			active := f.Start <= to && (from <= f.End || f.Has(history.AddsPartitions))
			if f.Landed && active && listed < maxSteps {
				add(&f.Start, "fault", "%s", joined(": ", f.Kind, cmp.Or(f.Target, f.Proof)))
				listed++
			}
		}
	}
	slices.SortStableFunc(all, func(a, b step) int { return cmp.Compare(a.time, b.time) })
	return all
}

// leaderAt returns the last known leader of a change's partition at a time.
func leaderAt(r *checker.Result, of checker.Change, time float64) (leader int32) {
	for _, c := range r.Timeline.Changes {
		if c.Time <= time && c.Group == "" && c.Topic == of.Topic && c.Partition == of.Partition && c.Leader >= 0 {
			leader = c.Leader
		}
	}
	return leader
}

func describeChange(c checker.Change) string {
	switch {
	case c.Group == "" && c.Leader < 0:
		return fmt.Sprintf("partition %d has no leader", c.Partition)
	case c.Group == "":
		return fmt.Sprintf("broker %d leads partition %d, with %s in sync",
			c.Leader, c.Partition, cause.ListNodes(c.ISR))
	case c.Crashed:
		return fmt.Sprintf("the owner of partition %d crashes", c.Partition)
	case c.Owner == "":
		return fmt.Sprintf("a rebalance takes partition %d from its owner", c.Partition)
	}
	return fmt.Sprintf("a rebalance gives partition %d to %s", c.Partition, c.Owner)
}
