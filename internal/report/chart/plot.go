package chart

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Plot shows series of values against two axes.
type Plot struct {
	Title  string
	X, Y   Axis
	Series []Series
	Marks  []Mark
	// Width and Height are in points, without the legend; 0 is the default.
	Width, Height float64
}

// Mark is a dashed line across a plot, such as a threshold.
type Mark struct {
	Label string
	At    float64
	// Horizontal puts it at a value of Y, not of X.
	Horizontal bool
}

// legendRow is the height of an entry of the legend, which is beside the
// plot so that it hides nothing.
const legendRow vg.Length = 14

func (p Plot) size() (width, height vg.Length) {
	width, height = vg.Length(cmp.Or(p.Width, 380)), vg.Length(cmp.Or(p.Height, 270))
	columns, each := p.legend(height - 2*margin - headingHeight(p.Title))
	return width + vg.Length(len(columns))*each, height
}

// legend splits the named series into columns of the given height. More than
// three of those would be of no use, so there is then no legend.
func (p Plot) legend(height vg.Length) (columns [][]Series, width vg.Length) {
	var named []Series
	for _, s := range p.colored() {
		if s.Name = label(s.Name, 32); s.Name != "" {
			named = append(named, s)
			width = max(width, 34+legendText().Width(s.Name))
		}
	}
	columns = slices.Collect(slices.Chunk(named, max(1, int(height/legendRow))))
	if len(columns) > 3 {
		return nil, 0
	}
	return columns, width
}

func legendText() text.Style { return textStyle(9, ink, text.XLeft, text.YCenter) }

// colored gives each series without a colour the one of its index.
func (p Plot) colored() []Series {
	series := slices.Clone(p.Series)
	for i := range series {
		if series[i].Color == 0 {
			series[i].Color = i + 1
		}
	}
	return series
}

func (p Plot) scales() (x, y scale) {
	var xs, ys [][]float64
	below := 0.04
	for _, s := range p.Series {
		xs, ys = append(xs, s.X), append(ys, s.Y, s.Low, s.High)
		if s.Style == Bars && !p.Y.Log {
			ys, below = append(ys, []float64{0}), 0
		}
	}
	for _, mark := range p.Marks {
		if mark.Horizontal {
			ys = append(ys, []float64{mark.At})
		} else {
			xs = append(xs, []float64{mark.At})
		}
	}
	return newScale(p.X, xs...).padded(0.03, 0.03), newScale(p.Y, ys...).padded(below, 0.05)
}

func (p Plot) draw(c draw.Canvas) {
	c = heading(c, p.Title)
	columns, each := p.legend(c.Size().Y)
	c.Max.X -= vg.Length(len(columns)) * each
	for j, column := range columns {
		for i, s := range column {
			at := vg.Point{X: c.Max.X + vg.Length(j)*each + 12, Y: c.Max.Y - (vg.Length(i)+0.5)*legendRow}
			s.drawKey(c, at)
			c.FillText(legendText(), at.Add(vg.Point{X: 21}), s.Name)
		}
	}

	x, y := p.scales()
	xTicks, yTicks := x.ticks(max(2, int(c.Size().X/48))), y.ticks(max(2, int(c.Size().Y/32)))
	axes := frame(p.X.Label, p.Y.Label, xTicks, yTicks)
	rotateLabels(&axes.X, xTicks, c.Size().X-50)
	area := area{Canvas: axes.DataCanvas(c), x: x, y: y}
	for _, tick := range yTicks {
		area.StrokeLine2(draw.LineStyle{Color: faint, Width: 0.6}, area.Min.X, area.Y(tick.Value), area.Max.X, area.Y(tick.Value))
	}
	axes.Draw(c)
	series := p.colored()
	for _, s := range series {
		s.drawBand(area)
	}
	for _, s := range series {
		s.draw(area)
	}
	for i, s := range series {
		if s.Style == Marked {
			s.drawSymbols(area, (float64(i)+0.5)/float64(len(series)))
		}
	}
	for _, mark := range p.Marks {
		mark.draw(area)
	}
}

// rotateLabels turns the labels of a horizontal axis if they would collide.
func rotateLabels(axis *plot.Axis, ticks []plot.Tick, width vg.Length) {
	for i := 1; i < len(ticks); i++ {
		needed := (axis.Tick.Label.Width(ticks[i-1].Label)+axis.Tick.Label.Width(ticks[i].Label))/2 + 3
		if needed > vg.Length(ticks[i].Value-ticks[i-1].Value)*width {
			axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/3, text.XRight, -0.8
		}
	}
}

// area is the part of a plot that holds the data.
type area struct {
	draw.Canvas
	x, y scale
}

func (a area) point(x, y float64) (at vg.Point, drawable bool) {
	x, y = a.x.position(x), a.y.position(y)
	return vg.Point{X: a.X(x), Y: a.Y(y)}, !math.IsNaN(x + y)
}

func (m Mark) draw(a area) {
	line := draw.LineStyle{Color: muted, Width: 0.9, Dashes: []vg.Length{4, 3}}
	name := label(m.Label, 32)
	if at := a.y.position(m.At); m.Horizontal && at >= 0 && at <= 1 {
		a.StrokeLine2(line, a.Min.X, a.Y(at), a.Max.X, a.Y(at))
		a.FillText(textStyle(9, muted, text.XRight, text.YBottom), vg.Point{X: a.Max.X, Y: a.Y(at) + 1}, name)
	}
	if at := a.x.position(m.At); !m.Horizontal && at >= 0 && at <= 1 {
		a.StrokeLine2(line, a.X(at), a.Min.Y, a.X(at), a.Max.Y)
		side, offset := text.XLeft, vg.Length(4)
		if at > 0.5 {
			side, offset = text.XRight, -4
		}
		a.FillText(textStyle(9, ink, side, text.YTop), vg.Point{X: a.X(at) + offset, Y: a.Max.Y}, name)
	}
}
