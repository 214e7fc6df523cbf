package picture

// Plane is one channel of a picture, row by row.
type Plane struct {
	Width, Height int
	Pix           []float32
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
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		origin, stepX = origin+p.Width-1, -stepX
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		origin, stepY = origin+(p.Height-1)*p.Width, -stepY
	}
	out := newPlane(p.Width, p.Height)
	if isSideways(orientation) {
		out.Width, out.Height, stepX, stepY = p.Height, p.Width, stepY, stepX
	}
	for y := range out.Height {
		dst := out.row(y)
		for x := range dst {
			dst[x] = p.Pix[origin+y*stepY+x*stepX]
		}
	}
	return out
}

func isSideways(orientation int) bool { return orientation >= 5 && orientation <= 8 }
