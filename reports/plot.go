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
)

// figure is a plot drawn at two widths, of which the page shows one: a wide plot shrunk to a
// phone has unreadable labels. The legend is HTML, so that it wraps.
type figure struct {
	Title, Note  string
	Wide, Narrow template.HTML
	Legend       []series
	Shaded       bool
}

// series is one line. Its colour must show on both light and dark, and its dashes tell it apart
// without colour.
type series struct {
	Name   string
	values []float64
	color  color.NRGBA
	dashes []vg.Length
}

// Stroke returns the colour as SVG writes it.
func (s series) Stroke() string {
	return fmt.Sprintf("#%02x%02x%02x", s.color.R, s.color.G, s.color.B)
}

// Dashes returns the dashes as SVG writes them.
func (s series) Dashes() string { return strings.Trim(fmt.Sprint(s.dashes), "[]") }

// chart is what the figures of one run share.
type chart struct {
	bin, end float64
	lanes    lanes
	// labelled says that an earlier figure names the faults, so that this one only shades them.
	labelled bool
}

// cutPeaks keeps a short burst, such as follows a failover, from flattening all else. It returns a
// note if it cut one.
func cutPeaks(all []series) string {
	var values []float64
	for _, s := range all {
		values = append(values, slices.DeleteFunc(slices.Clone(s.values), func(v float64) bool { return v <= 0 })...)
	}
	slices.Sort(values)
	if len(values) == 0 {
		return ""
	}
	limit := 3 * values[len(values)*9/10]
	peak := values[len(values)-1]
	if peak <= limit {
		return ""
	}
	for _, s := range all {
		for i, value := range s.values {
			s.values[i] = min(value, limit)
		}
	}
	return fmt.Sprintf("Peaks are cut off at %s; the highest is %s.", number(int64(limit)), number(int64(peak)))
}

// lines returns nil if no series is ever above zero.
func (c chart) lines(title, unit, note string, all ...series) (*figure, error) {
	all = slices.DeleteFunc(all, func(s series) bool { return len(s.values) == 0 || slices.Max(s.values) <= 0 })
	if len(all) == 0 {
		return nil, nil
	}
	p := c.newPlot(unit)
	grid := plotter.NewGrid()
	grid.Vertical.Color = nil
	grid.Horizontal.Color = color.NRGBA{0x88, 0x88, 0x88, 0x50}
	p.Add(grid)
	for _, s := range all {
		line, err := plotter.NewLine(points(s.values, c.bin))
		if err != nil {
			return nil, fmt.Errorf("plot %s: %w", s.Name, err)
		}
		line.LineStyle = draw.LineStyle{Color: s.color, Width: 1.5, Dashes: s.dashes}
		p.Add(line)
	}
	p.Y.Max *= 1.05
	return c.draw(p, &figure{Title: title, Note: note, Legend: all}, 190)
}

// strips returns nil if there are no rows.
func (c chart) strips(title, note string, rows strips) (*figure, error) {
	if len(rows) == 0 {
		return nil, nil
	}
	const axis = 46
	rows.sort()
	p := c.newPlot("")
	p.Add(rows)
	p.Y.Max = float64(len(rows))
	p.Y.Tick.Marker = rows
	return c.draw(p, &figure{Title: title, Note: note}, axis+stripHeight*vg.Length(len(rows)))
}

func (c chart) draw(p *plot.Plot, f *figure, height vg.Length) (_ *figure, err error) {
	p.X.Min = 0
	p.X.Max = c.end
	p.Y.Min = 0
	var headroom vg.Length
	f.Shaded = !c.labelled && len(c.lanes) > 0
	if f.Shaded {
		headroom = c.lanes.height()
	}
	if f.Wide, err = inlineSVG(p, 860, height, headroom); err != nil {
		return nil, err
	}
	f.Narrow, err = inlineSVG(p, 350, height, headroom)
	return f, err
}

// points has one in the middle of each bin and at both ends, so that even one bin makes a line.
func points(values []float64, bin float64) plotter.XYs {
	points := plotter.XYs{{X: 0, Y: values[0]}}
	for i, value := range values {
		points = append(points, plotter.XY{X: (float64(i) + 0.5) * bin, Y: value})
	}
	return append(points, plotter.XY{X: float64(len(values)) * bin, Y: values[len(values)-1]})
}

// newPlot has no background, and the page's style sheet colours its text.
func (c chart) newPlot(yLabel string) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.X.Label.Text = "seconds"
	p.Y.Label.Text = yLabel
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 12}
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font = sans
		axis.Tick.Label.Font = sans
		axis.Color = color.Gray{0x88}
		axis.Tick.Color = color.Gray{0x88}
		axis.Label.Padding = 6
		axis.Padding = 0
		axis.Tick.Length = 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	p.Add(shades(c.lanes))
	if !c.labelled {
		p.Add(c.lanes)
	}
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
	// Every plot's data begins and ends at the same place, whatever its labels, so that times line up.
	const left, right = 74, 14
	area := draw.Crop(draw.New(canvas), 0, 0, 2, -headroom-4)
	data := p.DataCanvas(area)
	p.Draw(draw.Crop(area, max(left-data.Min.X, 0), min(width-right-data.Max.X, 0), 0, 0))
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return "", fmt.Errorf("draw a plot: %w", err)
	}
	// The XML prologue has no place in HTML. The canvas has escaped all text.
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + element), nil
}
