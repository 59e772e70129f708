package reports

import (
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
)

// barsShown bounds a table of bars.
const barsShown = 48

// performanceView is a run's throughput and latency, in words.
type performanceView struct {
	Figures []settingView
	// Partitions and Consumers count records. Moves lists keys, of which there are MoreMoves more.
	Partitions, Consumers []shareView
	Moves                 []string
	MoreMoves             int64
}

type shareView struct {
	Name, Records string
	count         int64
	// Percent is of the largest.
	Percent int64
}

func milliseconds(seconds float64) string {
	if seconds < 0.01 {
		return fmt.Sprintf("%.1f ms", 1000*seconds)
	}
	return number(int64(1000*seconds+0.5)) + " ms"
}

func describeLatency(l checker.Latency) string {
	return fmt.Sprintf("median %s, 99th percentile %s, longest %s",
		milliseconds(l.P50), milliseconds(l.P99), milliseconds(l.Max))
}

// headline is the performance on one line, or "" if nothing was measured.
func headline(p checker.Performance) string {
	if p.Throughput == 0 {
		return ""
	}
	return fmt.Sprintf("%s records a second; acknowledged in %s (median) and %s (99th percentile)",
		number(int64(p.Throughput)), milliseconds(p.AckLatency.P50), milliseconds(p.AckLatency.P99))
}

func viewPerformance(r *checker.Result) (v performanceView) {
	p := r.Performance
	add := func(name, format string, args ...any) {
		v.Figures = append(v.Figures, settingView{escape(name), escape(fmt.Sprintf(format, args...))})
	}
	if p.Throughput > 0 {
		add("Throughput", "%s records a second", number(int64(p.Throughput)))
		add("Send to acknowledgement", "%s", describeLatency(p.AckLatency))
	}
	if p.Skew > 0 && r.Cluster.Driven {
		add("Skew", "the hottest partition has %.2f times the mean", p.Skew)
	}
	for _, g := range p.Groups {
		of := ""
		if len(p.Groups) > 1 {
			of = " in " + g.Name
		}
		add("Send to effect"+of, "%s; %s records a second", describeLatency(g.Latency), number(int64(g.Throughput)))
		add("Lag"+of, "at most %s; %s of %s processed nothing",
			counted(g.Lag, "record"), number(g.Idle), counted(len(g.Consumers), "consumer"))
		if b := g.Blocked; b != nil {
			add("Longest wait"+of,
				"a record of key %s waited %s for its effect, and held up %s of other keys for up to %s",
				b.Key, milliseconds(b.Seconds), counted(b.Others, "record"), milliseconds(b.OthersSeconds))
		}
		for _, c := range g.Consumers {
			v.Consumers = append(v.Consumers, shareView{Name: escape(c.Name), count: c.Records})
		}
	}
	oneTopic := !slices.ContainsFunc(p.Partitions, func(l checker.PartitionLoad) bool {
		return l.Topic != p.Partitions[0].Topic
	})
	for _, l := range p.Partitions {
		name := fmt.Sprintf("partition %d", l.Partition)
		if !oneTopic {
			name = l.Topic + " " + name
		}
		v.Partitions = append(v.Partitions, shareView{Name: escape(name), count: l.Records})
	}
	v.Partitions = shares(v.Partitions)
	v.Consumers = shares(v.Consumers)
	for _, m := range r.Timeline.Moves {
		v.Moves = append(v.Moves, escape(fmt.Sprintf("%s: %d → %d", m.Key, m.From, m.To)))
	}
	slices.Sort(v.Moves)
	v.MoreMoves = r.Timeline.Moved - int64(len(v.Moves))
	return v
}

// shares scales the rows, and sums those that are too many into one.
func shares(rows []shareView) []shareView {
	most := int64(1)
	if len(rows) > barsShown {
		rest := shareView{Name: number(len(rows)-barsShown) + " more"}
		for _, row := range rows[barsShown:] {
			rest.count += row.count
		}
		rows = append(rows[:barsShown], rest)
	}
	for _, row := range rows {
		most = max(most, row.count)
	}
	for i := range rows {
		rows[i].Records = number(rows[i].count)
		rows[i].Percent = 100 * rows[i].count / most
	}
	return rows
}
