package chart

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is the way that a series is drawn.
type Style int

// The styles of a series.
const (
	Line Style = iota
	Dashed
	// LinePoints is a line with a dot on each value.
	LinePoints
	Points
	// Bars reach from Low[i], or else 0, up to Y[i], and from X[i] to X[i+1].
	Bars
	// ErrorBars are dots, each on a line from Low[i] to High[i].
	ErrorBars
	// Marked is a line with a few symbols along it, of its own shape and in its own
	// places. So lines can be told apart where they coincide, and without colour.
	Marked
)

// Grey is the Color of a background series, such as the outliers.
const Grey = -1

// Series is one set of values in a plot.
type Series struct {
	// Name, if any, appears in the legend.
	Name  string
	Style Style
	X, Y  []float64
	// Low and High, if any, bound a band around Y.
	Low, High []float64
	// Color picks from the palette, counting from 1; 0 takes the series' index.
	Color int
}

// Histogram stacks the counts of each set of values, in bins that are even along
// the axis. With no number of bins given, it follows from the number of values.
func Histogram(axis Axis, bins int, sets ...[]float64) []Series {
	if bins <= 0 {
		total := 0
		for _, values := range sets {
			total += len(values)
		}
		bins = max(5, min(80, int(4*math.Cbrt(float64(total)))))
	}
	s := newScale(axis, sets...).padded(0, 0)
	edges := make([]float64, bins+1)
	for i := range edges {
		if edges[i] = s.low + (s.high-s.low)*float64(i)/float64(bins); axis.Log {
			edges[i] = math.Pow(10, edges[i])
		}
	}
	series := make([]Series, len(sets))
	below := make([]float64, bins)
	for i, values := range sets {
		series[i] = Series{Style: Bars, X: edges, Low: below, Y: slices.Clone(below)}
		below = series[i].Y
		for _, v := range values {
			if at := s.position(v); at >= 0 && at <= 1 {
				series[i].Y[min(bins-1, int(at*float64(bins)))]++
			}
		}
	}
	return series
}

func (s Series) stroke() draw.LineStyle {
	line := draw.LineStyle{Color: Palette(s.Color), Width: 1.6}
	if s.Style == Dashed {
		line.Width, line.Dashes = 1.1, []vg.Length{4, 3}
	}
	return line
}

// drawKey draws the legend's sample of the series, rightwards from at.
func (s Series) drawKey(c draw.Canvas, at vg.Point) {
	switch s.Style {
	case Bars:
		c.SetColor(fade(Palette(s.Color), 0.85))
		c.Fill(vg.Rectangle{Min: at.Add(vg.Point{X: 3, Y: -4}), Max: at.Add(vg.Point{X: 13, Y: 4})}.Path())
	case Line, Dashed, LinePoints, Marked:
		c.StrokeLine2(s.stroke(), at.X, at.Y, at.X+16, at.Y)
	}
	if s.Style == Marked {
		c.DrawGlyphNoClip(s.symbol(), at.Add(vg.Point{X: 8}))
	}
	if s.Style == Points || s.Style == LinePoints || s.Style == ErrorBars {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: Palette(s.Color), Radius: 2.6, Shape: draw.CircleGlyph{}}, at.Add(vg.Point{X: 8}))
	}
}

func (s Series) draw(a area) {
	switch s.Style {
	case Bars:
		s.drawBars(a)
	case Points:
		s.drawDots(a, 0.75)
	case ErrorBars:
		s.drawDots(a, 1)
	default:
		s.drawLine(a)
		if s.Style == LinePoints {
			s.drawDots(a, 1)
		}
	}
}

// runs returns the stretches of the series that have no gap, as indices.
func (s Series) runs(a area, ys ...[]float64) [][]int {
	var runs [][]int
	broken := true
	for i, x := range s.X {
		drawable := true
		for _, y := range ys {
			if drawable = drawable && i < len(y); drawable {
				_, drawable = a.point(x, y[i])
			}
		}
		if drawable && broken {
			runs = append(runs, nil)
		}
		if broken = !drawable; drawable {
			runs[len(runs)-1] = append(runs[len(runs)-1], i)
		}
	}
	return runs
}

// thinned returns the points of a run. Of those that follow one another within a
// fraction of a pixel, only the ends and extremes can be seen, so only they are kept.
func (s Series) thinned(a area, run []int, y []float64) []vg.Point {
	const resolution = 0.3
	at := func(k int) vg.Point {
		point, _ := a.point(s.X[run[k]], y[run[k]])
		return point
	}
	var points []vg.Point
	for first, next := 0, 0; first < len(run); first = next {
		lowest, highest, left := first, first, at(first).X
		for next = first + 1; next < len(run) && math.Abs(float64(at(next).X-left)) < resolution; next++ {
			if y[run[next]] < y[run[lowest]] {
				lowest = next
			}
			if y[run[next]] > y[run[highest]] {
				highest = next
			}
		}
		last := -1
		for _, k := range [...]int{first, min(lowest, highest), max(lowest, highest), next - 1} {
			if k != last {
				points, last = append(points, at(k)), k
			}
		}
	}
	return points
}

func (s Series) drawLine(a area) {
	runs, line := s.runs(a, s.Y), s.stroke()
	for _, run := range runs {
		points := s.thinned(a, run, s.Y)
		if crowded := len(runs) > 20 || len(points) > 3000; crowded {
			line.Width = 0.7
		}
		if len(points) == 1 {
			a.DrawGlyph(draw.GlyphStyle{Color: Palette(s.Color), Radius: 1.6, Shape: draw.CircleGlyph{}}, points[0])
			continue
		}
		// The rasteriser takes time quadratic in the length of a jagged path.
		const piece = 64
		for from := 0; from < len(points)-1; from += piece {
			a.StrokeLines(line, a.ClipLinesXY(points[from:min(len(points), from+piece+1)])...)
		}
	}
}

func (s Series) drawBand(a area) {
	for _, run := range s.runs(a, s.Low, s.High) {
		if s.Style == ErrorBars {
			for _, i := range run {
				low, _ := a.point(s.X[i], s.Low[i])
				high, _ := a.point(s.X[i], s.High[i])
				a.StrokeLines(s.stroke(), a.ClipLinesXY([]vg.Point{low, high})...)
			}
			continue
		}
		outline, upper := s.thinned(a, run, s.Low), s.thinned(a, run, s.High)
		for i := range upper {
			outline = append(outline, upper[len(upper)-1-i])
		}
		a.FillPolygon(fade(Palette(s.Color), 0.18), a.ClipPolygonXY(outline))
	}
}

// drawDots leaves out a dot that another would hide, which bounds the size of
// the picture however many there are.
func (s Series) drawDots(a area, opacity float64) {
	radius := vg.Length(max(1.2, min(2.6, 4-0.75*math.Log10(float64(len(s.Y))))))
	dot := draw.GlyphStyle{Color: fade(Palette(s.Color), opacity), Radius: radius, Shape: draw.CircleGlyph{}}
	taken := map[image.Point]bool{}
	for i := range min(len(s.X), len(s.Y)) {
		at, drawable := a.point(s.X[i], s.Y[i])
		if cell := image.Pt(int(at.X/1.5), int(at.Y/1.5)); drawable && !taken[cell] {
			taken[cell] = true
			a.DrawGlyph(dot, at)
		}
	}
}

func (s Series) drawBars(a area) {
	for i := range min(len(s.X)-1, len(s.Y)) {
		base := 0.0
		if i < len(s.Low) {
			base = s.Low[i]
		}
		floor := a.Y(0)
		if foot, drawable := a.point(s.X[i], base); drawable {
			floor = foot.Y
		}
		left, hasLeft := a.point(s.X[i], s.Y[i])
		right, hasRight := a.point(s.X[i+1], s.Y[i])
		if hasLeft && hasRight && s.Y[i] != base {
			right.X -= min(0.6, (right.X-left.X)/5)
			a.FillPolygon(fade(Palette(s.Color), 0.85), a.ClipPolygonXY([]vg.Point{{X: left.X, Y: floor}, left, right, {X: right.X, Y: floor}}))
		}
	}
}
