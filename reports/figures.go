package reports

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/ordeal-harness/ordeal/checker"
)

// newSeries returns the nth style of line. Each shows on both light and dark, and has its own dashes.
func newSeries(n int, name string, values []float64) series {
	colors := []color.NRGBA{
		{0x2b, 0x83, 0xd6, 0xff}, {0x1a, 0x9e, 0x6e, 0xff}, {0xa8, 0x6b, 0xd9, 0xff},
		{0xe5, 0x48, 0x4d, 0xff}, {0x8a, 0x8f, 0x98, 0xff}, {0xb0, 0x7d, 0x12, 0xff},
	}
	dashes := [][]vg.Length{nil, {6, 3}, {7, 2, 2, 2}, {2, 2}, {12, 3}, {2, 5}}
	return series{name, values, colors[n%len(colors)], dashes[n%len(dashes)]}
}

func scaled(counts []int64, by float64) (values []float64) {
	for _, n := range counts {
		values = append(values, float64(n)*by)
	}
	return values
}

// figures draws all that a timeline has something for, on one axis of time.
func figures(t checker.Timeline, faults []checker.Fault, first focus) (all []*figure, err error) {
	if !(t.Bin > 0) {
		return nil, nil
	}
	bins := max(len(t.Acked), len(t.Processed), len(t.Failed), len(t.Unknown), 1)
	c := chart{bin: t.Bin, lanes: faultLanes(faults, first), first: first}
	_, lastRepair, _, _ := c.lanes.DataRange()
	c.end = max(t.Bin*float64(bins), lastRepair)
	for _, draw := range []func(chart, checker.Timeline) (*figure, error){
		chart.throughput, chart.latency, chart.lag, chart.leaders, chart.owners,
	} {
		f, err := draw(c, t)
		if err != nil {
			return nil, err
		}
		if f != nil {
			all = append(all, f)
			c.labelled = true
		}
	}
	return all, nil
}

func (c chart) throughput(t checker.Timeline) (*figure, error) {
	rates := []series{
		newSeries(0, "acknowledged", scaled(t.Acked, 1/t.Bin)),
		newSeries(1, "processed", scaled(t.Processed, 1/t.Bin)),
		newSeries(2, "unknown", scaled(t.Unknown, 1/t.Bin)),
		newSeries(3, "failed", scaled(t.Failed, 1/t.Bin)),
	}
	return c.lines("Throughput", "records a second", cutPeaks(rates), rates...)
}

func (c chart) latency(t checker.Timeline) (*figure, error) {
	var p50, p95, p99 []float64
	for _, l := range t.Latency {
		if l == (checker.Latency{}) { // nothing that was sent then was acknowledged
			l = checker.Latency{P50: math.NaN(), P95: math.NaN(), P99: math.NaN()}
		}
		p50 = append(p50, 1000*l.P50)
		p95 = append(p95, 1000*l.P95)
		p99 = append(p99, 1000*l.P99)
	}
	return c.lines("Latency from send to acknowledgement", "milliseconds",
		"By the time of the send. In a gap, no record was sent that got an acknowledgement.",
		newSeries(0, "median", p50), newSeries(1, "95th percentile", p95), newSeries(2, "99th percentile", p99))
}

// lag draws the violation's partitions, then those that were furthest behind, and one line for the rest.
func (c chart) lag(t checker.Timeline) (*figure, error) {
	const mostLines = 6
	all := slices.DeleteFunc(slices.Clone(t.Lag), func(l checker.Lag) bool { return len(l.Records) == 0 })
	of := func(l checker.Lag) partition { return partition{l.Topic, l.Partition} }
	tooMany := len(all) > mostLines
	slices.SortFunc(all, func(a, b checker.Lag) int {
		order := cmp.Compare(c.first.rank(of(a), a.Group), c.first.rank(of(b), b.Group))
		if tooMany {
			order = cmp.Or(order, cmp.Compare(slices.Max(b.Records), slices.Max(a.Records)))
		}
		return cmp.Or(order, cmp.Compare(a.Group, b.Group), cmp.Compare(a.Topic, b.Topic),
			cmp.Compare(a.Partition, b.Partition))
	})
	var rest []checker.Lag
	if tooMany {
		all, rest = all[:mostLines-1], all[mostLines-1:]
	}
	var lines []series
	marked := false
	for n, l := range all {
		blamed := c.first.blames(of(l), l.Group)
		marked = marked || blamed
		name := when(blamed, "* ") + fmt.Sprintf("partition %d", l.Partition) +
			when(slices.ContainsFunc(t.Lag, func(o checker.Lag) bool { return o.Topic != l.Topic }), " of "+l.Topic) +
			when(slices.ContainsFunc(t.Lag, func(o checker.Lag) bool { return o.Group != l.Group }), " in "+l.Group)
		lines = append(lines, newSeries(n, escape(name), scaled(l.Records, 1)))
	}
	note := joined(" ", "A record that never took effect is not counted.", when(marked, blamedNote))
	if tooMany {
		highest := make([]int64, len(rest[0].Records))
		for _, l := range rest {
			for bin := range min(len(highest), len(l.Records)) {
				highest[bin] = max(highest[bin], l.Records[bin])
			}
		}
		lines = append(lines, newSeries(len(lines), "the highest of "+number(len(rest))+" more", scaled(highest, 1)))
		note += " The lines are for " + when(marked, "those and ") + "the partitions that were furthest behind."
	}
	return c.lines("Lag by partition", "records waiting", note, lines...)
}
