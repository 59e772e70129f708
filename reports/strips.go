package reports

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	stripHeight = vg.Length(22)
	mostStrips  = 12
	// longestRowName has room for "partition 99999".
	longestRowName = 15
	// narrowestBar is the least width at which a bar is drawn by itself. That bounds a drawing by its width, and not
	// by the length of the run.
	narrowestBar = vg.Length(4)
	// narrowestLabelled is the least width of a bar that has a label.
	narrowestLabelled = vg.Length(20)
)

// strips plots who held something when: a row of labelled bars for each thing.
type strips []strip

type strip struct {
	name string
	bars []bar
	// ticks are moments, in order.
	ticks []float64
	// marked is for a record of the violation. Its label goes beside the bar if it does not fit in it.
	marked bool
}

// bar lasts until the next one starts. One without labels is a gap.
type bar struct {
	start float64
	// labels are from short to long. The longest that fits is drawn.
	labels []string
	hollow bool
}

func (s *strip) add(b bar) {
	if len(s.bars) == 0 || !slices.Equal(s.bars[len(s.bars)-1].labels, b.labels) {
		s.bars = append(s.bars, b)
	}
}

// Ticks names the rows, the first at the top.
func (s strips) Ticks(_, _ float64) (ticks []plot.Tick) {
	for i, row := range s {
		ticks = append(ticks, plot.Tick{Value: float64(len(s)-i) - 0.5, Label: row.name})
	}
	return ticks
}

// Plot draws the rows on c.
func (s strips) Plot(c draw.Canvas, p *plot.Plot) {
	_, y := p.Transforms(&c)
	style := p.X.Tick.Label
	style.XAlign = draw.XLeft
	style.YAlign = draw.YCenter
	style.Font.Size = 11
	for i, row := range s {
		row.plot(c, clippedX(c, p), y(float64(len(s)-i)-0.5), style)
	}
}

func (s strip) plot(c draw.Canvas, x func(float64) vg.Length, middle vg.Length, style draw.TextStyle) {
	bottom, top := middle-stripHeight/2+3, middle+stripHeight/2-3
	var filled, held spans
	var edges []vg.Length
	edge := func(at vg.Length) {
		if len(edges) == 0 || at-edges[len(edges)-1] >= narrowestBar {
			edges = append(edges, at)
		}
	}
	for i, b := range s.bars {
		left, right := x(b.start), c.Max.X
		if i+1 < len(s.bars) {
			right = x(s.bars[i+1].start)
		}
		if s.marked {
			right = max(right, left+thinnest)
		}
		if len(b.labels) == 0 || right <= left {
			continue
		}
		if held.add(span{left, right}, thinnest) {
			edge(left)
		}
		if !b.hollow {
			filled.add(span{left, right}, thinnest)
		}
		b.label(c, style, span{left, right}, middle, s.marked)
	}
	for _, tick := range s.ticks {
		edge(x(tick))
	}
	ink := color.NRGBA{0x2b, 0x83, 0xd6, 0xff}
	if s.marked {
		ink = color.NRGBA{0xe5, 0x48, 0x4d, 0xff}
	}
	outline := boxes(held, bottom, top)
	for _, at := range edges {
		outline.Move(vg.Point{X: whole(at), Y: whole(bottom)})
		outline.Line(vg.Point{X: whole(at), Y: whole(top)})
	}
	c.SetColor(color.NRGBA{ink.R, ink.G, ink.B, 0x40})
	c.Fill(boxes(filled, bottom, top))
	c.SetLineStyle(draw.LineStyle{Color: ink, Width: 1})
	c.Stroke(outline)
}

// label writes the longest label that fits in the bar, or else beside it if that is allowed.
func (b bar) label(c draw.Canvas, style draw.TextStyle, at span, middle vg.Length, beside bool) {
	if !beside && at.right-at.left < narrowestLabelled {
		return
	}
	for _, label := range slices.Backward(b.labels) {
		width := style.Width(label) + 6
		left := at.left
		switch {
		case width <= at.right-at.left:
		case !beside:
			continue
		case at.right+width <= c.Max.X:
			left = at.right
		case c.Min.X <= at.left-width:
			left = at.left - width
		case label == b.labels[0]:
			left = max(c.Min.X, min(left, c.Max.X-width))
		default:
			continue
		}
		c.FillText(style, vg.Point{X: left + 3, Y: middle}, label)
		return
	}
}
