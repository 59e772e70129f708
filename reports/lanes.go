package reports

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ordeal-harness/ordeal/checker"
)

const (
	laneHeight = vg.Length(24)
	barHeight  = vg.Length(5)
	// thinnest keeps an instant fault visible.
	thinnest = vg.Length(2)
	// mostLanes and longestLabel bound a plot's size, whatever an imported history calls its faults.
	mostLanes    = 10
	longestLabel = 36
)

// lanes plots faults: a labelled row of bars above the plot for each. Labels on the shades
// themselves would collide where faults overlap.
type lanes []lane

type lane struct {
	label   string
	firings []checker.Firing
}

// faultLanes gives each kind in a mix a lane of its own.
func faultLanes(faults []checker.Fault) lanes {
	var all lanes
	for _, f := range faults {
		for _, firing := range f.Firings {
			label := joined(" ", f.Kind, f.Target)
			if firing.Kind != f.Kind {
				label = cmp.Or(firing.Kind, label)
			}
			label = shortened(escape(label), longestLabel)
			i := slices.IndexFunc(all, func(l lane) bool { return l.label == label })
			switch {
			case i >= 0:
			case len(all) == mostLanes:
				i = mostLanes - 1
				all[i].label = "other faults"
			default:
				i = len(all)
				all = append(all, lane{label: label})
			}
			all[i].firings = append(all[i].firings, firing)
		}
	}
	for _, l := range all {
		slices.SortFunc(l.firings, func(a, b checker.Firing) int { return cmp.Compare(a.Start, b.Start) })
	}
	return all
}

func (ls lanes) height() vg.Length { return vg.Length(len(ls)) * laneHeight }

// DataRange stretches the time axis to the last repair.
func (ls lanes) DataRange() (xmin, xmax, ymin, ymax float64) {
	for _, l := range ls {
		for _, f := range l.firings {
			xmax = max(xmax, f.Start, f.End)
		}
	}
	return 0, xmax, 0, 0
}

var (
	faultInk   = color.NRGBA{0xd9, 0x8a, 0x1f, 0xff}
	faultShade = color.NRGBA{faultInk.R, faultInk.G, faultInk.B, 0x2a}
)

// shades plots a shade for each firing that landed.
type shades lanes

// Plot draws them on c.
func (s shades) Plot(c draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&c)
	c.SetColor(faultShade)
	for _, l := range s {
		c.Fill(boxes(l.spans(x, true), c.Min.Y, c.Max.Y))
	}
}

// Plot draws the lanes above c.
func (ls lanes) Plot(c draw.Canvas, p *plot.Plot) {
	x, _ := p.Transforms(&c)
	style := p.X.Tick.Label
	style.XAlign = draw.XLeft
	style.YAlign = draw.YBottom
	for i, l := range ls {
		y := c.Max.Y + ls[i+1:].height() + 3
		landed := l.spans(x, true)
		missed := l.spans(x, false)
		c.StrokeLine2(draw.LineStyle{Color: faultShade, Width: 1}, c.Min.X, y+barHeight/2, c.Max.X, y+barHeight/2)
		c.SetLineStyle(draw.LineStyle{Color: faultInk, Width: 1})
		c.Fill(boxes(landed, y, y+barHeight))
		c.Stroke(boxes(missed, y, y+barHeight))
		left := max(0, min(x(l.firings[0].Start), c.Max.X-style.Width(l.label)))
		c.FillText(style, vg.Point{X: left, Y: y + barHeight + 1}, l.label)
	}
}

type span struct{ left, right vg.Length }

// spans places the firings that landed, or those that did not. It merges those that touch, so that
// the drawing is bounded by its width and not by the length of the run.
func (l lane) spans(x func(float64) vg.Length, landed bool) []span {
	var spans []span
	for _, f := range l.firings {
		if f.Landed != landed {
			continue
		}
		s := span{x(f.Start), max(x(f.End), x(f.Start)+thinnest)}
		if last := len(spans) - 1; last >= 0 && s.left <= spans[last].right {
			spans[last].right = max(spans[last].right, s.right)
		} else {
			spans = append(spans, s)
		}
	}
	return spans
}

func boxes(spans []span, bottom, top vg.Length) vg.Path {
	var path vg.Path
	for _, s := range spans {
		box := vg.Rectangle{Min: vg.Point{X: s.left, Y: bottom}, Max: vg.Point{X: s.right, Y: top}}
		path = append(path, box.Path()...)
	}
	return path
}
