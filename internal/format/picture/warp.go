package picture

import "golang.org/x/image/math/f64"

// Warp returns the plane whose pixel (x, y) is p's at (m₀x + m₁y + m₂, m₃x + m₄y + m₅),
// interpolated linearly. Pixels count from 0, and beyond its edges p repeats them.
func (p Plane) Warp(width, height int, m f64.Aff3) Plane {
	out := newPlane(width, height)
	p.WarpInto(out, m, nil)
	return out
}

// WarpInto is Warp into a given plane. It sets inside, unless that is nil, to 1
// for the pixels that come from within p and to 0 for the rest.
func (p Plane) WarpInto(out Plane, m f64.Aff3, inside []float32) {
	right, bottom := float64(p.Width-1), float64(p.Height-1)
	for y := range out.Height {
		row, u, v := out.row(y), m[1]*float64(y)+m[2], m[4]*float64(y)+m[5]
		for x := range row {
			fromX, fromY := u+m[0]*float64(x), v+m[3]*float64(x)
			across, down, within := 1, p.Width, float32(1)
			if !(fromX >= 0 && fromX < right && fromY >= 0 && fromY < bottom) {
				if !(fromX >= -0.5 && fromX <= right+0.5 && fromY >= -0.5 && fromY <= bottom+0.5) {
					within = 0
				}
				fromX, across = nearestWithin(fromX, right, across)
				fromY, down = nearestWithin(fromY, bottom, down)
			}
			column, line := int(fromX), int(fromY)
			at, shareX, shareY := line*p.Width+column, float32(fromX-float64(column)), float32(fromY-float64(line))
			upper := p.Pix[at] + shareX*(p.Pix[at+across]-p.Pix[at])
			lower := p.Pix[at+down] + shareX*(p.Pix[at+down+across]-p.Pix[at+down])
			row[x] = upper + shareY*(lower-upper)
			if inside != nil {
				inside[y*out.Width+x] = within
			}
		}
	}
}

// nearestWithin limits a position to 0 to last, where there is no step to a next pixel.
func nearestWithin(position, last float64, step int) (float64, int) {
	switch {
	case position >= last:
		return last, 0
	case position >= 0:
		return position, step
	}
	return 0, 0
}
