package copies

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// sides are those of a pyramid's levels. The last is that of a sketch.
var sides = [...]int{16, viewSide, 64}

type pyramid [len(sides)][]float32

func pyramidOf(s *checks.Sketch) (p pyramid) {
	p[len(p)-1] = s.Standardized()
	for level := len(p) - 2; level >= 0; level-- {
		side, fine := sides[level], p[level+1]
		p[level] = make([]float32, side*side)
		for y := range side {
			for x := range side {
				block := fine[4*y*side+2*x:]
				p[level][y*side+x] = (block[0] + block[1] + block[2*side] + block[2*side+1]) / 4
			}
		}
	}
	return p
}

// A prepared picture is ready to be matched.
type prepared struct {
	Picture
	pyramid
	views, wholes nearest.Points
	poses         []pose
}

func prepare(picture Picture) *prepared {
	p := &prepared{Picture: picture, pyramid: pyramidOf(picture.Sketch)}
	p.views, p.poses = views(p.pyramid[1], p.Size)
	p.wholes = wholes(p.pyramid[1])
	return p
}

// A match lays one picture, the part, over another.
type match struct {
	part, whole *prepared
	pose
	likeness float64
}

// align finds the pose at which two pictures are most alike, from their most alike views.
func align(a, b *prepared) match {
	const starts, hopeless = 4, 0.6
	if *a.Sketch == *b.Sketch {
		return match{a, b, identity, 1}
	}
	var found []match
	for _, m := range []match{{part: a, whole: b}, {part: b, whole: a}} {
		kernel.Product(m.part.wholes, m.whole.views.T()).EachRow(func(k int, row []float32) {
			best := 0
			for view, cosine := range row {
				if cosine > row[best] {
					best = view
				}
			}
			found = append(found, match{m.part, m.whole, m.whole.poses[best].after(symmetries[k]), float64(row[best])})
		})
	}
	slices.SortStableFunc(found, func(x, y match) int { return cmp.Compare(y.likeness, x.likeness) })
	found = append(found[:starts], match{a, b, identity, 0})
	for k := range found {
		found[k].refine(0)
	}
	m := slices.MaxFunc(found, func(x, y match) int { return cmp.Compare(x.likeness, y.likeness) })
	for level := 1; level < len(sides); level++ {
		if m.likeness < hopeless {
			return match{a, b, identity, 0}
		}
		m.refine(level)
	}
	return m
}

// detail keeps what is a few pixels across, at the same contrast everywhere but in flat parts.
func detail(pixels []float32, side int) []float32 {
	const fine, coarse, flat = 0.8, 2, 0.3
	band, squares := plane.Blur(pixels, side, fine), make([]float32, len(pixels))
	kernel.AddScaled(band, band, -1, plane.Blur(pixels, side, coarse))
	kernel.Multiply(squares, band, band)
	floor := float32(flat*kernel.SumAbs(squares)/float64(len(squares))) + 1e-12
	for i, local := range plane.Blur(squares, side, coarse) {
		band[i] /= float32(math.Sqrt(float64(local + floor)))
	}
	return band
}

// refine improves the pose at a level, by inverse compositional steps (Baker and
// Matthews 2004). The likeness becomes the correlation of the details there.
func (m *match) refine(level int) {
	const steps, leastOverlap, settled = 8, 0.6, 0.002
	side := sides[level]
	template := detail(m.part.pyramid[level], side)
	normalize(template)
	slopes := slopesOf(template, side)
	var hessian mat.Cholesky
	products := kernel.Clone[float64](kernel.Product(slopes, slopes.T()))
	solvable, next := hessian.Factorize(mat.NewSymDense(len(pose{}), products.Data)), m.pose
	m.likeness = 0
	for range steps {
		warped, inside := warp(m.whole.pyramid[level], side, next)
		if kernel.SumAbs(inside) < leastOverlap*float64(len(inside)) || math.Abs(next.determinant()) < 0.2 {
			return
		}
		warped = detail(warped, side)
		kernel.Multiply(warped, warped, inside)
		kernel.Multiply(inside, template, inside)
		normalize(warped)
		normalize(inside)
		likeness := kernel.Dot(warped, inside)
		gain := likeness - m.likeness
		if gain > 0 {
			m.pose, m.likeness = next, likeness
		}
		if gain < 0.02*(1-likeness) || !solvable {
			return
		}
		var step pose
		kernel.AddScaled(warped, inside, float32(-1/max(0.3, likeness)), warped)
		for k := range step {
			step[k] = kernel.Dot(slopes.Row(k), warped)
		}
		if solved := mat.NewVecDense(len(step), step[:]); hessian.SolveVecTo(solved, solved) != nil || floats.Norm(step[:], 2) < settled/float64(side) {
			return
		}
		floats.Add(step[:], identity[:])
		next = next.after(step)
	}
}

// slopesOf has a row for each number of a pose: the derivative of the pixels by it.
func slopesOf(pixels []float32, side int) nearest.Points {
	slopes, centre, area := kernel.NewMatrix[float32](len(pose{}), len(pixels)), float32(side-1)/2, len(pixels)
	for y := 1; y < side-1; y++ {
		for x := 1; x < side-1; x++ {
			at, u, v, half := y*side+x, float32(x)-centre, float32(y)-centre, float32(side)/2
			dx, dy, s := (pixels[at+1]-pixels[at-1])/2, (pixels[at+side]-pixels[at-side])/2, slopes.Data[at:]
			s[0], s[area], s[2*area], s[3*area], s[4*area], s[5*area] = dx*u, dx*v, dx*half, dy*u, dy*v, dy*half
		}
	}
	return slopes
}

// moved returns how far the pose moves a corner at most, as a share of the side,
// beyond the nearest of the symmetries.
func (m match) moved() (share float64, symmetry pose) {
	share = math.Inf(1)
	for _, s := range symmetries {
		var d pose
		floats.SubTo(d[:], m.pose[:], s[:])
		if own := max(floats.Norm(d[:3], 1), floats.Norm(d[3:], 1)) / 2; own < share {
			share, symmetry = own, s
		}
	}
	return share, symmetry
}

// framing tells how the frames of two pictures differ.
type framing struct {
	// pixels is how far they lie apart, in pixels of the smaller picture. A sketch resolves about 500.
	pixels float64
	// reframed tells that they lie far apart and yet are not sheared, as after cropping or
	// turning, and zoomed that their scales differ.
	reframed, zoomed bool
}

func (m match) framing() framing {
	const far, square, zoom = 0.1, 0.02, 0.8
	moved, _ := m.moved()
	part, whole := m.part.Size, m.whole.Size
	across, down := complex(m.pose[0]*float64(whole.X), m.pose[3]*float64(whole.Y)), complex(m.pose[1]*float64(whole.X), m.pose[4]*float64(whole.Y))
	return framing{
		pixels:   moved * float64(min(500, part.X, part.Y, whole.X, whole.Y)),
		reframed: moved > far && math.Abs(math.Cos(cmplx.Phase(across/down))) < square, zoomed: math.Abs(m.determinant()) < zoom,
	}
}

// kind names the greatest change between two copies.
func (m match) kind() Kind {
	const explained, visible = 0.8, 0.02
	moved, symmetry := m.moved()
	switch a, b := m.part, m.whole; {
	case a.Size == b.Size && *a.Sketch == *b.Sketch:
		return Exact
	case m.likeness < explained:
		return Near
	case m.determinant() < 0:
		return Mirrored
	case symmetry != identity || math.Abs(m.pose[1]-m.pose[3]) > 2*visible:
		return Turned
	case moved > visible:
		return Cropped
	case a.Recoloured(b.Sketch):
		return Recoloured
	case a.Size != b.Size:
		return Resized
	}
	return Recompressed
}
