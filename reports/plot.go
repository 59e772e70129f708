package reports

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/ordeal-harness/ordeal/checker"
)

// figure is a plot drawn at two widths, of which the page shows one: a wide plot shrunk to a
// phone has unreadable labels. The legend is HTML, so that it wraps.
type figure struct {
	Wide, Narrow template.HTML
	Legend       []series
	Shaded       bool
}

// series is one line. Its colour must show on both light and dark, and its dashes tell it apart
// without colour.
type series struct {
	Name   string
	counts []int64
	color  color.NRGBA
	dashes []vg.Length
}

// Stroke returns the colour as SVG writes it.
func (s series) Stroke() string {
	return fmt.Sprintf("#%02x%02x%02x", s.color.R, s.color.G, s.color.B)
}

// Dashes returns the dashes as SVG writes them.
func (s series) Dashes() string { return strings.Trim(fmt.Sprint(s.dashes), "[]") }

// plotThroughput returns nil if the timeline counts nothing.
func plotThroughput(t checker.Timeline, faults []checker.Fault) (*figure, error) {
	lines := slices.DeleteFunc([]series{
		{"acknowledged", t.Acked, color.NRGBA{0x2b, 0x83, 0xd6, 0xff}, nil},
		{"processed", t.Processed, color.NRGBA{0x1a, 0x9e, 0x6e, 0xff}, []vg.Length{6, 3}},
		{"unknown", t.Unknown, color.NRGBA{0xa8, 0x6b, 0xd9, 0xff}, []vg.Length{7, 2, 2, 2}},
		{"failed", t.Failed, color.NRGBA{0xe5, 0x48, 0x4d, 0xff}, []vg.Length{2, 2}},
	}, func(s series) bool { return len(s.counts) == 0 || slices.Max(s.counts) <= 0 })
	if len(lines) == 0 || !(t.Bin > 0) {
		return nil, nil
	}
	lanes := faultLanes(faults)
	p := newPlot("seconds", "records a second")
	p.Add(lanes)
	for _, s := range lines {
		line, err := plotter.NewLine(rates(s.counts, t.Bin))
		if err != nil {
			return nil, fmt.Errorf("plot %s records: %w", s.Name, err)
		}
		line.LineStyle = draw.LineStyle{Color: s.color, Width: 1.5, Dashes: s.dashes}
		p.Add(line)
	}
	p.X.Min, p.Y.Min, p.Y.Max = 0, 0, p.Y.Max*1.05

	f := &figure{Legend: lines, Shaded: len(lanes) > 0}
	var err error
	if f.Wide, err = inlineSVG(p, 860, 270, lanes.height()); err != nil {
		return nil, err
	}
	f.Narrow, err = inlineSVG(p, 350, 220, lanes.height())
	return f, err
}

// rates puts a point in the middle of each bin and at both ends, so that even one bin makes a line.
func rates(counts []int64, bin float64) plotter.XYs {
	points := plotter.XYs{{X: 0, Y: float64(counts[0]) / bin}}
	for i, n := range counts {
		points = append(points, plotter.XY{X: (float64(i) + 0.5) * bin, Y: float64(n) / bin})
	}
	return append(points, plotter.XY{X: float64(len(counts)) * bin, Y: points[len(points)-1].Y})
}

// newPlot has no background, and the page's style sheet colours its text.
func newPlot(xLabel, yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text, p.Y.Label.Text = xLabel, yLabel
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans, sans
		axis.Color, axis.Tick.Color = color.Gray{0x88}, color.Gray{0x88}
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 6, 0, 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.NRGBA{0x88, 0x88, 0x88, 0x50}
	p.Add(grid)
	return p
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten, from zero to end.
func roundTicks(_, end float64) []plot.Tick {
	const most = 7
	power := math.Floor(math.Log10(end / most))
	step := math.Pow(10, power)
	for _, factor := range []float64{1, 2, 5, 10} {
		if end/(step*factor) < most {
			step *= factor
			break
		}
	}
	var ticks []plot.Tick
	for i := 0.0; i <= most && i*step <= end; i++ {
		label := strconv.FormatFloat(i*step, 'g', 3, 64)
		if step >= 1 {
			label = number(int64(i * step))
		}
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
	}
	return ticks
}

// inlineSVG draws p with headroom above it, as an element for a page.
func inlineSVG(p *plot.Plot, width, height, headroom vg.Length) (template.HTML, error) {
	canvas := vgsvg.NewWith(vgsvg.UseWH(width, height+headroom), vgsvg.EmbedFonts(false))
	p.Draw(draw.Crop(draw.New(canvas), 2, -4, 2, -headroom-4))
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return "", fmt.Errorf("draw a plot: %w", err)
	}
	// The XML prologue has no place in HTML. The canvas has escaped all text.
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + element), nil
}
