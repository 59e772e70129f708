package reports

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/ordeal-harness/ordeal/checker"
	"github.com/ordeal-harness/ordeal/reports/internal/cause"
)

// newSeries returns the nth style of line. Each shows on both light and dark, and has its own dashes.
func newSeries(n int, name string, values []float64) series {
	colors := []color.NRGBA{
		{0x2b, 0x83, 0xd6, 0xff}, {0x1a, 0x9e, 0x6e, 0xff}, {0xa8, 0x6b, 0xd9, 0xff},
		{0xe5, 0x48, 0x4d, 0xff}, {0x8a, 0x8f, 0x98, 0xff}, {0xb0, 0x7d, 0x12, 0xff},
	}
	dashes := [][]vg.Length{
		nil, {6, 3}, {7, 2, 2, 2}, {2, 2}, {12, 3}, {2, 5},
		{10, 2, 2, 2, 2, 2}, {4, 6}, {14, 2, 5, 2}, {1, 2}, {8, 8}, {4, 1},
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
	bins := max(len(t.Acked), len(t.Processed), len(t.Failed), len(t.Unknown), 1)
	c := chart{bin: t.Bin, lanes: faultLanes(faults)}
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
		p50 = append(p50, 1000*l.P50)
		p95 = append(p95, 1000*l.P95)
		p99 = append(p99, 1000*l.P99)
	}
	return c.lines("Latency from send to acknowledgement", "milliseconds", "",
		newSeries(0, "median", p50), newSeries(1, "95th percentile", p95), newSeries(2, "99th percentile", p99))
}

func (c chart) lag(t checker.Timeline) (*figure, error) {
	var lags []series
	for n, lag := range t.Lag {
		lags = append(lags, newSeries(n, fmt.Sprintf("partition %d", lag.Partition), scaled(lag.Records, 1)))
	}
	return c.lines("Lag by partition", "records waiting", "", lags...)
}

func (c chart) leaders(t checker.Timeline) (*figure, error) {
	var rows strips
	var names rowNamer
	mostInSync := map[string]int{}
	for _, change := range t.Changes {
		row := names.of(change)
		if change.Group != "" {
			continue
		}
		mostInSync[row] = max(mostInSync[row], len(change.ISR))
		b := bar{start: change.Time, hollow: len(change.ISR) < mostInSync[row]}
		if id := change.Leader; id >= 0 {
			isr := shortened(cause.ListNodes(change.ISR), longestLabel)
			b.labels = []string{
				fmt.Sprint(id), fmt.Sprintf("%d (%s)", id, isr), fmt.Sprintf("broker %d, in sync %s", id, isr),
			}
		}
		rows.add(row, b)
	}
	const note = "Each bar names the leading broker and its in-sync replicas. A hollow bar has fewer than it had."
	return c.strips("Leaders and in-sync replicas", note, rows)
}

func (c chart) owners(t checker.Timeline) (*figure, error) {
	var rows strips
	var names rowNamer
	for _, change := range t.Changes {
		row := names.of(change)
		if change.Group == "" {
			continue
		}
		b := bar{start: change.Time}
		owner := shortened(escape(change.Owner), longestLabel)
		if words := strings.Fields(owner); len(words) > 0 {
			b.labels = []string{words[len(words)-1], owner} // a narrow bar has room for one word
		}
		rows.add(row, b)
	}
	return c.strips("Partition owners", "Each bar names the consumer. In a gap the partition has no owner.", rows)
}

// rowNamer gives partitions short names, such as "p0" or "g2 t2 p0". It numbers topics and groups as they come.
type rowNamer struct{ topics, groups []string }

func (n *rowNamer) of(c checker.Change) string {
	row := numberedPrefix("t", &n.topics, c.Topic) + fmt.Sprintf("p%d", c.Partition)
	if c.Group != "" {
		row = numberedPrefix("g", &n.groups, c.Group) + row
	}
	return row
}

// numberedPrefix adds a name to those seen, and returns the letter with its number. The first has no prefix.
func numberedPrefix(letter string, seen *[]string, name string) string {
	if !slices.Contains(*seen, name) {
		*seen = append(*seen, name)
	}
	if index := slices.Index(*seen, name); index > 0 {
		return fmt.Sprintf("%s%d ", letter, index+1)
	}
	return ""
}
