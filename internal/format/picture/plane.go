package picture

import "slices"

// Plane is one channel of a picture, row by row.
type Plane struct {
	Width, Height int
	Pix           []float32
	Margin        Margin
}

// Margin is the part of a plane's outermost pixels that lies outside the picture.
// A picture that was shrunk by whole blocks has one, unless they divide it evenly.
// Resampling allows for it, so shrinking shifts nothing.
type Margin struct{ Left, Top, Right, Bottom float64 }

// blockMargin returns the margin of a picture that is shrunk by blocks of a side.
func blockMargin(width, height, block int) Margin {
	outside := func(side int) float64 { return float64(ceilDiv(side, block)) - float64(side)/float64(block) }
	return Margin{Right: outside(width), Bottom: outside(height)}
}

func newPlane(width, height int) Plane {
	return Plane{Width: width, Height: height, Pix: make([]float32, width*height)}
}

// blank returns a black plane of the same shape.
func (p Plane) blank() Plane {
	p.Pix = make([]float32, len(p.Pix))
	return p
}

func (p Plane) row(y int) []float32 { return p.Pix[y*p.Width : (y+1)*p.Width] }

func inUnitRange(pix []float32) bool {
	for _, v := range pix {
		if v < 0 || v > 1 {
			return false
		}
	}
	return true
}

func clamp(v float32) float32 {
	if v < 0 {
		return 0
	}
	if v > 1 {
		return 1
	}
	return v
}

// upright undoes an EXIF orientation, 1 to 8.
func (p Plane) upright(orientation int) Plane {
	if orientation < 2 || orientation > 8 {
		return p
	}
	origin, stepX, stepY := 0, 1, p.Width
	if flipsColumns(orientation) {
		origin, stepX = origin+p.Width-1, -stepX
	}
	if flipsRows(orientation) {
		origin, stepY = origin+(p.Height-1)*p.Width, -stepY
	}
	out := newPlane(p.Width, p.Height)
	if isSideways(orientation) {
		out.Width, out.Height, stepX, stepY = p.Height, p.Width, stepY, stepX
	}
	out.Margin = p.Margin.upright(orientation)
	for y := range out.Height {
		dst := out.row(y)
		for x := range dst {
			dst[x] = p.Pix[origin+y*stepY+x*stepX]
		}
	}
	return out
}

func isSideways(orientation int) bool   { return orientation >= 5 && orientation <= 8 }
func flipsColumns(orientation int) bool { return slices.Contains([]int{2, 3, 7, 8}, orientation) }
func flipsRows(orientation int) bool    { return slices.Contains([]int{3, 4, 6, 7}, orientation) }

func (m Margin) upright(orientation int) Margin {
	if flipsColumns(orientation) {
		m.Left, m.Right = m.Right, m.Left
	}
	if flipsRows(orientation) {
		m.Top, m.Bottom = m.Bottom, m.Top
	}
	if isSideways(orientation) {
		return Margin{Left: m.Top, Top: m.Left, Right: m.Bottom, Bottom: m.Right}
	}
	return m
}
