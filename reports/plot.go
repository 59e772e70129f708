package reports

import (
	"fmt"
	"html/template"
	"image/color"
	"math"
	"regexp"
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
	// Landed and Missed say which sorts of firing its lanes have, and Shaded that the former are shaded.
	Landed, Missed, Shaded bool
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
	bin, start, end float64
	lanes           lanes
	first           focus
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
	limit := math.Ceil(3 * values[len(values)*9/10])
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
	all = slices.DeleteFunc(all, func(s series) bool {
		return !slices.ContainsFunc(s.values, func(v float64) bool { return v > 0 })
	})
	if len(all) == 0 {
		return nil, nil
	}
	p := c.newPlot(unit)
	grid := plotter.NewGrid()
	grid.Vertical.Color = nil
	grid.Horizontal.Color = color.NRGBA{0x88, 0x88, 0x88, 0x50}
	p.Add(grid)
	for _, s := range slices.Backward(all) { // the first matters most, so it lies on top
		p.Add(curve{s, c.bin})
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
	p := c.newPlot("")
	p.Add(rows)
	p.Y.Max = float64(len(rows))
	p.Y.Tick.Marker = rows
	return c.draw(p, &figure{Title: title, Note: note}, axis+stripHeight*vg.Length(len(rows)))
}

func (c chart) draw(p *plot.Plot, f *figure, height vg.Length) (_ *figure, err error) {
	p.X.Min = c.start
	p.X.Max = c.end
	p.Y.Min = 0
	f.Shaded = c.lanes.shaded()
	var headroom vg.Length
	for i := 0; !c.labelled && i < len(c.lanes); i++ {
		headroom = c.lanes.height()
		for _, firing := range c.lanes[i].firings {
			f.Landed = f.Landed || firing.Landed
			f.Missed = f.Missed || !firing.Landed
		}
	}
	if f.Wide, err = inlineSVG(p, 860, height, headroom); err != nil {
		return nil, err
	}
	f.Narrow, err = inlineSVG(p, 350, height, headroom)
	return f, err
}

// curve plots a series, with a gap for each value that is NaN.
type curve struct {
	series
	bin float64
}

// DataRange has the series' peak.
func (l curve) DataRange() (xmin, xmax, ymin, ymax float64) {
	for _, value := range l.values {
		if value > ymax {
			ymax = value
		}
	}
	return 0, 0, 0, ymax
}

// Plot draws it on c.
func (l curve) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var path vg.Path
	for _, stretch := range points(l.values, l.bin) {
		path.Move(vg.Point{X: whole(x(stretch[0].X)), Y: whole(y(stretch[0].Y))})
		for _, point := range stretch[1:] {
			path.Line(vg.Point{X: whole(x(point.X)), Y: whole(y(point.Y))})
		}
	}
	c.SetLineStyle(draw.LineStyle{Color: l.color, Width: 1.5, Dashes: l.dashes})
	c.Stroke(path)
}

// points returns each stretch without a NaN. It has a point in the middle of each bin and at both ends, so that even
// one bin makes a line.
func points(values []float64, bin float64) (stretches []plotter.XYs) {
	var stretch plotter.XYs
	for i, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if len(stretch) == 0 {
			stretch = plotter.XYs{{X: float64(i) * bin, Y: value}}
		}
		stretch = append(stretch, plotter.XY{X: (float64(i) + 0.5) * bin, Y: value})
		if i+1 == len(values) || math.IsNaN(values[i+1]) {
			stretches = append(stretches, append(stretch, plotter.XY{X: float64(i+1) * bin, Y: value}))
			stretch = nil
		}
	}
	return stretches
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
	if c.lanes.shaded() {
		p.Add(shades(c.lanes))
	}
	if !c.labelled {
		p.Add(c.lanes)
	}
	return p
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten.
func roundTicks(start, end float64) []plot.Tick {
	const most = 6
	step := math.Pow(10, math.Floor(math.Log10((end-start)/most)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if (end-start)/(step*factor) < most {
			step *= factor
			break
		}
	}
	var ticks []plot.Tick
	first := math.Ceil(start / step)
	for i := first; len(ticks) <= most && i*step <= end; i++ {
		label := number(int64(i * step))
		if step < 1 {
			label = strconv.FormatFloat(i*step, 'f', int(math.Ceil(-math.Log10(step)-1e-9)), 64)
		}
		ticks = append(ticks, plot.Tick{Value: i * step, Label: label})
	}
	return ticks
}

// fontStyle is what the canvas repeats for each text, and the page's style sheet says once.
var fontStyle = regexp.MustCompile(`\s+style="font-family:[^;"]*;font-variant:\w+;font-weight:\w+;font-style:\w+;`)

// inlineSVG draws p with headroom above it, as an element for a page.
func inlineSVG(p *plot.Plot, width, height, headroom vg.Length) (template.HTML, error) {
	canvas := vgsvg.NewWith(vgsvg.UseWH(width, height+headroom), vgsvg.EmbedFonts(false))
	// Every plot's data begins and ends at the same place, whatever its labels, so that times line up.
	const left, right = 80, 18
	area := draw.Crop(draw.New(canvas), 0, 0, 2, -headroom-4)
	data := p.DataCanvas(area)
	p.Draw(draw.Crop(area, max(left-data.Min.X, 0), min(width-right-data.Max.X, 0), 0, 0))
	var svg strings.Builder
	if _, err := canvas.WriteTo(&svg); err != nil {
		return "", fmt.Errorf("draw a plot: %w", err)
	}
	// The XML prologue has no place in HTML. The canvas has escaped all text.
	_, element, _ := strings.Cut(svg.String(), "<svg")
	return template.HTML("<svg" + fontStyle.ReplaceAllString(element, ` style="`)), nil
}
