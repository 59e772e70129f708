package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/history"
)

// barsShown bounds a table of bars, and movesShown the list of keys.
const (
	barsShown  = 16
	movesShown = 50
	// longestShare bounds the name beside a bar.
	longestShare = 48
)

// performanceView is a run's throughput and latency, in words.
type performanceView struct {
	Figures []settingView
	// Partitions and Consumers count records. Moves lists keys, of which there are MoreMoves more.
	Partitions, Consumers []shareView
	Moves                 []string
	MoreMoves             string
}

type shareView struct {
	Name, Records string
	count         int64
	// rank is lower for one that is in an example of the violation.
	rank int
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
	return fmt.Sprintf("%s a second; acknowledged in %s (median) and %s (99th percentile)",
		counted(int64(p.Throughput), "record"), milliseconds(p.AckLatency.P50), milliseconds(p.AckLatency.P99))
}

func viewPerformance(r *checker.Result, first focus) (v performanceView) {
	p := r.Performance
	add := func(name, format string, args ...any) {
		v.Figures = append(v.Figures, settingView{escape(name), escape(fmt.Sprintf(format, args...))})
	}
	if p.Throughput > 0 {
		add("Throughput", "%s a second", counted(int64(p.Throughput), "record"))
		add("Send to acknowledgement", "%s", describeLatency(p.AckLatency))
	}
	if p.Skew > 0 && r.Cluster.Driven {
		add("Skew", "the fullest partition of the producers' topic has %.2f times the mean", p.Skew)
	}
	for _, g := range p.Groups {
		of := when(len(p.Groups) > 1, " in "+g.Name)
		for _, line := range describeGroup(r, g) {
			add(line.Name+of, "%s", line.Value)
		}
		for _, c := range g.Consumers {
			v.Consumers = append(v.Consumers,
				shareView{Name: escape(c.Name + of), count: c.Records, rank: rank(first.consumers, c.Name)})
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
		v.Partitions = append(v.Partitions, shareView{
			Name: escape(name), count: l.Records, rank: first.rank(partition{l.Topic, l.Partition}, ""),
		})
	}
	v.Partitions = shares(v.Partitions)
	v.Consumers = shares(v.Consumers)
	v.Moves, v.MoreMoves = describeMoves(r.Timeline.Moves, first)
	return v
}

// describeGroup gives no times for effects that are in no log, since those may be found long after they were made.
func describeGroup(r *checker.Result, g checker.GroupPerformance) (lines []settingView) {
	untimed := slices.ContainsFunc(r.Groups, func(h history.Group) bool {
		return h.Name == g.Name && h.Effect != nil && (h.Output == "" || h.Effect.State != "")
	})
	if untimed {
		return nil
	}
	if g.Latency.Max > 0 {
		lines = append(lines,
			settingView{"Send to effect", describeLatency(g.Latency) + "; " + counted(int64(g.Throughput), "record") +
				" a second"},
			settingView{"Lag", "at most " + counted(g.Lag, "record") + ", of those that took effect"})
	}
	if g.Idle > 0 {
		idle := number(g.Idle) + " of " + counted(len(g.Consumers), "consumer") + " processed nothing"
		lines = append(lines, settingView{"Idle", idle})
	}
	if b := g.Blocked; b != nil {
		wait := "a record" + when(b.Key != "", " of key "+b.Key) + " waited " + milliseconds(b.Seconds) +
			" from its poll to its effect"
		if b.Others > 0 {
			wait += fmt.Sprintf(", and held up %s with another key for up to %s",
				counted(b.Others, "record"), milliseconds(b.OthersSeconds))
		}
		lines = append(lines, settingView{"Longest wait", wait})
	}
	return lines
}

func describeMoves(all []checker.Move, first focus) (moves []string, more string) {
	all = slices.Clone(all)
	slices.SortFunc(all, func(a, b checker.Move) int {
		return cmp.Or(cmp.Compare(rank(first.keys, a.Key), rank(first.keys, b.Key)), cmp.Compare(a.Key, b.Key))
	})
	for _, m := range all[:min(len(all), movesShown)] {
		moves = append(moves, escape(fmt.Sprintf("%s: %d → %d", m.Key, m.From, m.To)))
	}
	return moves, when(len(all) > movesShown, number(len(all)-movesShown))
}

// shares scales the rows. Of too many it keeps the violation's and the largest, and sums up the rest without a bar.
func shares(rows []shareView) []shareView {
	var rest []shareView
	if len(rows) > barsShown {
		slices.SortStableFunc(rows, func(a, b shareView) int {
			return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.count, a.count))
		})
		rows, rest = slices.Clip(rows[:barsShown-1]), rows[barsShown-1:]
	}
	most := int64(1)
	for _, row := range rows {
		most = max(most, row.count)
	}
	for i := range rows {
		rows[i].Name = bothEnds(rows[i].Name, longestShare)
		rows[i].Records = number(rows[i].count)
		rows[i].Percent = 100 * rows[i].count / most
	}
	if len(rest) == 0 {
		return rows
	}
	var sum int64
	for _, row := range rest {
		sum += row.count
	}
	return append(rows, shareView{Name: number(len(rest)) + " more in result.json, together", Records: number(sum)})
}
