package reports

import (
	"encoding/xml"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"

	"github.com/ordeal-harness/ordeal/checker"
)

// labels returns the texts of a drawing, which must be well formed.
func labels(t *testing.T, svg string) []string {
	t.Helper()
	var doc struct {
		Texts []string `xml:"g>text"`
	}
	must(t, xml.Unmarshal([]byte(svg), &doc))
	return doc.Texts
}

// throughput returns the first figure, or nil.
func throughput(t *testing.T, timeline checker.Timeline, faults []checker.Fault) *figure {
	t.Helper()
	all, err := figures(timeline, faults, focus{})
	must(t, err)
	if len(all) == 0 {
		return nil
	}
	return all[0]
}

func TestOnePointOfEachSeriesMakesAFigure(t *testing.T) {
	all, err := figures(checker.Timeline{
		Bin: 1, Acked: []int64{1}, Latency: []checker.Latency{{P50: 1}}, Lag: []checker.Lag{{Records: []int64{1}}, {}},
		Changes: []checker.Change{{Leader: -1}, {Group: "g", Owner: "c", Time: 5}},
	}, nil, focus{})
	must(t, err)
	if len(all) != 5 {
		t.Fatalf("%d figures", len(all))
	}
	for _, f := range all {
		lacks(t, string(f.Wide+f.Narrow), "NaN", "Inf")
	}
}

func TestPlotEdgeCases(t *testing.T) {
	for name, c := range map[string]struct {
		timeline checker.Timeline
		lines    int
	}{
		"empty":     {checker.Timeline{}, 0},
		"no bins":   {checker.Timeline{Bin: 1}, 0},
		"no width":  {checker.Timeline{Acked: []int64{1}}, 0},
		"all zero":  {checker.Timeline{Bin: 1, Acked: []int64{0, 0}}, 0},
		"one point": {checker.Timeline{Bin: 1, Acked: []int64{5}}, 1},
		"flat": {checker.Timeline{
			Bin: 1, Acked: []int64{5, 5}, Failed: []int64{0, 0}, Processed: []int64{5, 5},
		}, 2},
		"nanosecond": {checker.Timeline{Bin: 1e-9, Failed: []int64{1}}, 1},
		"a day":      {checker.Timeline{Bin: 86400, Unknown: []int64{1}}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			for _, faults := range [][]checker.Fault{nil, passing().Faults} {
				f := throughput(t, c.timeline, faults)
				if f == nil && c.lines == 0 {
					continue
				}
				if f == nil || len(f.Legend) != c.lines {
					t.Fatalf("got %+v, want %d lines", f, c.lines)
				}
				for _, svg := range []string{string(f.Wide), string(f.Narrow)} {
					lacks(t, svg, "NaN", "Inf")
					if got := labels(t, svg); slices.Contains(got, "kill leader") != (faults != nil) {
						t.Errorf("%d faults, labels %q", len(faults), got)
					}
				}
			}
		})
	}
	has(t, pageOf(t, &checker.Result{}), "INCONCLUSIVE", "There is no timeline to plot")
}

func TestRatesArePerSecond(t *testing.T) {
	want := plotter.XYs{{X: 0, Y: 20}, {X: 0.25, Y: 20}, {X: 0.75, Y: 6}, {X: 1, Y: 6}}
	if got := points(scaled([]int64{10, 3}, 1/0.5), 0.5); len(got) != 1 || !slices.Equal(got[0], want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := points([]float64{1, math.NaN(), 2}, 1); len(got) != 2 || got[0][2].X != 1 || got[1][0].X != 2 {
		t.Errorf("a bin without a value leaves no gap: %v", got)
	}
}

func TestOnlyFiringsThatLandedAreShaded(t *testing.T) {
	l := faultLanes([]checker.Fault{{Firings: []checker.Firing{
		{Start: 50, End: 50, Landed: true}, {Start: 30, End: 40},
		{Start: 1, End: 10, Landed: true}, {Start: 9, End: 20, Landed: true},
	}}}, focus{})[0]
	got := l.spans(func(x float64) vg.Length { return vg.Length(x) }, true)
	if want := (spans{{1, 20}, {50, 50 + thinnest}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALongRunHasASmallPage(t *testing.T) {
	r := passing()
	busy := make([]int64, 400)
	for i := range busy {
		busy[i] = int64(i * 7919 % 1000)
	}
	r.Timeline = checker.Timeline{Bin: 150, Acked: busy, Failed: busy, Unknown: busy, Processed: busy}
	r.Faults = []checker.Fault{{Kind: "mix", Landed: true}}
	for i := range 10000 {
		start := float64(i * 6)
		r.Faults[0].Firings = append(r.Faults[0].Firings, checker.Firing{
			Kind: fmt.Sprint("kind-", i%50), Start: start, End: start + 3, Landed: true,
		})
	}
	page := pageOf(t, r)
	has(t, page, "41 other kinds of fault", "result.json lists 9,800 more")
	if len(page) > 400<<10 {
		t.Errorf("the page has %d bytes", len(page))
	}
	for i := range 100_000 {
		r.Timeline.Changes = append(r.Timeline.Changes, checker.Change{
			Time: float64(i) * 0.6, Partition: int32(i % 2), Group: "g", Owner: fmt.Sprint(i),
		})
	}
	if more := len(pageOf(t, r)) - len(page); more > 300<<10 {
		t.Errorf("100,000 changes of owner add %d bytes", more)
	}
}
