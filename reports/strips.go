package reports

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	stripHeight = vg.Length(22)
	mostStrips  = 12
)

// strips plots who held something when: a row of labelled bars for each thing.
type strips []strip

type strip struct {
	name string
	bars []bar
}

// bar lasts until the next one starts. One without labels is a gap.
type bar struct {
	start float64
	// labels are from short to long. The longest that fits is drawn.
	labels []string
	hollow bool
}

func (s *strips) add(row string, b bar) {
	i := slices.IndexFunc(*s, func(r strip) bool { return r.name == row })
	if i < 0 && len(*s) < mostStrips {
		i = len(*s)
		*s = append(*s, strip{name: row})
	}
	if i < 0 {
		return
	}
	if bars := (*s)[i].bars; len(bars) == 0 || !slices.Equal(bars[len(bars)-1].labels, b.labels) {
		(*s)[i].bars = append(bars, b)
	}
}

func (s strips) sort() {
	slices.SortFunc(s, func(a, b strip) int {
		return cmp.Or(cmp.Compare(len(a.name), len(b.name)), cmp.Compare(a.name, b.name))
	})
}

// Ticks names the rows, the first at the top.
func (s strips) Ticks(_, _ float64) (ticks []plot.Tick) {
	for i, row := range s {
		ticks = append(ticks, plot.Tick{Value: float64(len(s)-i) - 0.5, Label: row.name})
	}
	return ticks
}

// Plot leaves out a bar that starts within a few points of the last, so that the drawing is bounded
// by its width and not by the length of the run.
func (s strips) Plot(c draw.Canvas, p *plot.Plot) {
	const closest = 4
	x, y := p.Transforms(&c)
	ink := color.NRGBA{0x2b, 0x83, 0xd6, 0xff}
	style := p.X.Tick.Label
	style.XAlign = draw.XLeft
	style.YAlign = draw.YCenter
	style.Font.Size = 11
	for i, row := range s {
		middle := y(float64(len(s)-i) - 0.5)
		free := vg.Length(0)
		for j, b := range row.bars {
			left := x(b.start)
			right := c.Max.X
			if j+1 < len(row.bars) {
				right = x(row.bars[j+1].start)
			}
			if len(b.labels) == 0 || right <= free {
				continue
			}
			free = max(right, left+closest)
			outline := boxes([]span{{left, right}}, middle-stripHeight/2+3, middle+stripHeight/2-3)
			c.SetColor(color.NRGBA{ink.R, ink.G, ink.B, 0x40})
			if !b.hollow {
				c.Fill(outline)
			}
			c.SetLineStyle(draw.LineStyle{Color: ink, Width: 1})
			c.Stroke(outline)
			for _, label := range slices.Backward(b.labels) {
				if style.Width(label)+6 <= right-left {
					c.FillText(style, vg.Point{X: left + 3, Y: middle}, label)
					break
				}
			}
		}
	}
}
