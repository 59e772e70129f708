package reports

import (
	"cmp"
	"image/color"
	"math"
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
	// mostShaded is the most firings that are shaded. More would run together, as if a fault were always on.
	mostShaded = 50
)

// lanes plots faults: a labelled row of bars above the plot for each. Labels on the shades
// themselves would collide where faults overlap.
type lanes []lane

type lane struct {
	label   string
	firings []checker.Firing
}

// faultLanes gives each fault a lane, and each kind in a mix. If that makes too many, it gives each kind one. The kinds
// of the story then come first, and the last lane has all that did not fit.
func faultLanes(faults []checker.Fault, first focus) lanes {
	all := groupFirings(faults, true)
	if len(all) > mostLanes {
		all = groupFirings(faults, false)
	}
	if len(all) > mostLanes {
		inStory := func(l lane) bool { return slices.ContainsFunc(l.firings, first.hasFiring) }
		others := slices.DeleteFunc(slices.Clone(all), inStory)
		all = append(slices.DeleteFunc(all, func(l lane) bool { return !inStory(l) }), others...)
		rest := lane{label: number(len(all)-mostLanes+1) + " other kinds of fault"}
		for _, l := range all[mostLanes-1:] {
			rest.firings = append(rest.firings, l.firings...)
		}
		all = append(all[:mostLanes-1], rest)
	}
	for _, l := range all {
		l.sort()
	}
	return all
}

func (l lane) sort() {
	slices.SortFunc(l.firings, func(a, b checker.Firing) int { return cmp.Compare(a.Start, b.Start) })
}

func groupFirings(faults []checker.Fault, byTarget bool) (all lanes) {
	index := map[string]int{}
	for _, f := range faults {
		for _, firing := range f.Firings {
			label := cmp.Or(firing.Kind, f.Kind)
			if byTarget && label == f.Kind {
				label = joined(" ", f.Kind, f.Target)
			}
			if _, known := index[label]; !known {
				index[label] = len(all)
				all = append(all, lane{label: bothEnds(escape(label), longestLabel)})
			}
			all[index[label]].firings = append(all[index[label]].firings, firing)
		}
	}
	return all
}

func (ls lanes) height() vg.Length { return vg.Length(len(ls)) * laneHeight }

func (ls lanes) shaded() bool {
	firings := 0
	for _, l := range ls {
		firings += len(l.firings)
	}
	return firings <= mostShaded
}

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
	var all lane
	for _, l := range s {
		all.firings = append(all.firings, l.firings...)
	}
	all.sort()
	c.SetColor(faultShade)
	c.Fill(boxes(all.spans(clippedX(c, p), true), c.Min.Y, c.Max.Y))
}

// Plot draws the lanes above c.
func (ls lanes) Plot(c draw.Canvas, p *plot.Plot) {
	x := clippedX(c, p)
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

// spans are in order, and apart.
type spans []span

// add takes spans by their left ends. It reports whether s joined the last, as it does if they are at most gap apart.
func (all *spans) add(s span, gap vg.Length) (joined bool) {
	last := len(*all) - 1
	if last < 0 || s.left > (*all)[last].right+gap {
		*all = append(*all, s)
		return false
	}
	(*all)[last].right = max((*all)[last].right, s.right)
	return true
}

// spans places the firings that landed, or those that did not. It merges those that nearly touch, so that
// the drawing is bounded by its width and not by the length of the run.
func (l lane) spans(x func(float64) vg.Length, landed bool) (all spans) {
	for _, f := range l.firings {
		if f.Landed == landed {
			all.add(span{x(f.Start), max(x(f.End), x(f.Start)+thinnest)}, 1)
		}
	}
	return all
}

// clippedX places a time on c, or at the edge that it lies beyond.
func clippedX(c draw.Canvas, p *plot.Plot) func(float64) vg.Length {
	x, _ := p.Transforms(&c)
	return func(time float64) vg.Length { return min(max(x(time), c.Min.X), c.Max.X) }
}

// whole rounds a coordinate, which halves its share of the page.
func whole(l vg.Length) vg.Length { return vg.Length(math.Round(float64(l))) }

func boxes(all spans, bottom, top vg.Length) (path vg.Path) {
	for _, s := range all {
		path = append(path, vg.Rectangle{
			Min: vg.Point{X: whole(s.left), Y: whole(bottom)}, Max: vg.Point{X: whole(s.right), Y: whole(top)},
		}.Path()...)
	}
	return path
}
