package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (s Series) symbol() draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{polygon{16, 0, 0.8}, polygon{4, 0.5, 1}, polygon{3, 0, 1}, polygon{4, 0, 1}, polygon{3, 0.5, 1}, polygon{3, 0.25, 1}, polygon{3, 0.75, 1}, polygon{5, 0, 0.9}}
	return draw.GlyphStyle{Color: Palette(s.Color), Radius: 4.6, Shape: shapes[max(0, s.Color-1)%len(shapes)]}
}

// A polygon is a filled symbol with a corner at the top, turned by a share of one side.
type polygon struct{ corners, turn, size float64 }

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	var corners []vg.Point
	for k := p.turn; k < p.corners; k++ {
		sin, cos := math.Sincos(2 * math.Pi * k / p.corners)
		corners = append(corners, at.Add(vg.Point{X: vg.Length(p.size * sin), Y: vg.Length(p.size * cos)}.Scale(style.Radius)))
	}
	c.FillPolygon(style.Color, corners)
}

// drawSymbols puts symbols at even distances along the line. The first is at
// phase, from 0 to 1, of that distance.
func (s Series) drawSymbols(a area, phase float64) {
	const spacing = 90
	ahead := phase * spacing
	for _, run := range s.runs(a, s.Y) {
		points := s.thinned(a, run, s.Y)
		for k := 1; k < len(points); k++ {
			step := points[k].Sub(points[k-1])
			length := math.Hypot(float64(step.X), float64(step.Y))
			// A point far outside the axes would make a very long step.
			for ; ahead < min(length, 100*spacing); ahead += spacing {
				a.DrawGlyph(s.symbol(), points[k-1].Add(step.Scale(vg.Length(ahead/length))))
			}
			ahead = max(0, ahead-length)
		}
	}
}
