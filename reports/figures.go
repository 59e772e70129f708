package reports

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/ordeal-harness/ordeal/checker"
)

// pen returns the nth style of line. Each shows on both light and dark, and has its own dashes.
func pen(n int, name string, values []float64) series {
	colors := []color.NRGBA{
		{0x2b, 0x83, 0xd6, 0xff}, {0x1a, 0x9e, 0x6e, 0xff}, {0xa8, 0x6b, 0xd9, 0xff}, {0xe5, 0x48, 0x4d, 0xff}, {0x8a, 0x8f, 0x98, 0xff}, {0xb0, 0x7d, 0x12, 0xff},
	}
	dashes := [][]vg.Length{
		nil, {6, 3}, {7, 2, 2, 2}, {2, 2}, {12, 3}, {2, 5}, {10, 2, 2, 2, 2, 2}, {4, 6}, {14, 2, 5, 2}, {1, 2}, {8, 8}, {4, 1},
	}
	return series{name, values, colors[n%len(colors)], dashes[n%len(dashes)]}
}

func scaled(counts []int64, by float64) (values []float64) {
	for _, n := range counts {
		values = append(values, float64(n)*by)
	}
	return values
}

// figures draws all that a timeline has something for, on one axis of time.
func figures(t checker.Timeline, faults []checker.Fault) (all []*figure, err error) {
	if !(t.Bin > 0) {
		return nil, nil
	}
	c := chart{bin: t.Bin, lanes: faultLanes(faults), end: t.Bin * float64(max(len(t.Acked), len(t.Processed), len(t.Failed), len(t.Unknown), 1))}
	_, lastRepair, _, _ := c.lanes.DataRange()
	c.end = max(c.end, lastRepair)
	latency := func(of func(checker.Latency) float64) (values []float64) {
		for _, l := range t.Latency {
			values = append(values, 1000*of(l))
		}
		return values
	}
	var lags []series
	for n, lag := range t.Lag {
		lags = append(lags, pen(n, fmt.Sprintf("partition %d", lag.Partition), scaled(lag.Records, 1)))
	}
	leaders, owners := changeStrips(t.Changes)
	for _, draw := range []func() (*figure, error){
		func() (*figure, error) {
			rates := []series{
				pen(0, "acknowledged", scaled(t.Acked, 1/t.Bin)), pen(1, "processed", scaled(t.Processed, 1/t.Bin)),
				pen(2, "unknown", scaled(t.Unknown, 1/t.Bin)), pen(3, "failed", scaled(t.Failed, 1/t.Bin)),
			}
			return c.lines("Throughput", "records a second", cutPeaks(rates), rates...)
		},
		func() (*figure, error) {
			return c.lines("Latency from send to acknowledgement", "milliseconds", "", pen(0, "median", latency(func(l checker.Latency) float64 { return l.P50 })),
				pen(1, "95th percentile", latency(func(l checker.Latency) float64 { return l.P95 })), pen(2, "99th percentile", latency(func(l checker.Latency) float64 { return l.P99 })))
		},
		func() (*figure, error) { return c.lines("Lag by partition", "records waiting", "", lags...) },
		func() (*figure, error) {
			return c.strips("Leaders and in-sync replicas", "Each bar names the leading broker and its in-sync replicas. A hollow bar has fewer than it had.", leaders)
		},
		func() (*figure, error) {
			return c.strips("Partition owners", "Each bar names the consumer. In a gap the partition has no owner.", owners)
		},
	} {
		f, err := draw()
		if err != nil {
			return nil, err
		}
		if f != nil {
			all, c.labelled = append(all, f), true
		}
	}
	return all, nil
}

// changeStrips gives a row to each of the first partitions, for its leaders and for its owners.
func changeStrips(changes []checker.Change) (leaders, owners strips) {
	var topics, groups []string
	index := func(list *[]string, name string) int {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
		return slices.Index(*list, name)
	}
	inSync := map[string]int{}
	for _, c := range changes {
		row := fmt.Sprintf("p%d", c.Partition)
		if n := index(&topics, c.Topic); n > 0 {
			row = fmt.Sprintf("t%d %s", n+1, row)
		}
		if c.Group != "" {
			if n := index(&groups, c.Group); n > 0 {
				row = fmt.Sprintf("g%d %s", n+1, row)
			}
			owner := shortened(plain(c.Owner), longestLabel)
			owners.add(row, bar{start: c.Time, labels: strings.Fields(owner[strings.LastIndexByte(owner, ' ')+1:])}.or(owner))
			continue
		}
		replicas := strings.Count(c.ISR, ",") + 1
		inSync[row] = max(inSync[row], replicas)
		b := bar{start: c.Time, hollow: replicas < inSync[row]}
		if c.Leader >= 0 {
			b.labels = []string{fmt.Sprint(c.Leader)}
		}
		isr := shortened(plain(c.ISR), longestLabel)
		leaders.add(row, b.or(fmt.Sprintf("%d (%s)", c.Leader, isr)).or(fmt.Sprintf("broker %d, in sync %s", c.Leader, isr)))
	}
	return leaders, owners
}
