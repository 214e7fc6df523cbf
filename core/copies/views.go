package copies

import (
	"image"
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
)

// A pose is an affine map from one picture into another. Both span −1 to 1.
type pose [6]float64

var identity = pose{1, 0, 0, 0, 1, 0}

// after returns the pose that applies q, and then p.
func (p pose) after(q pose) pose {
	return pose{
		p[0]*q[0] + p[1]*q[3], p[0]*q[1] + p[1]*q[4], p[0]*q[2] + p[1]*q[5] + p[2],
		p[3]*q[0] + p[4]*q[3], p[3]*q[1] + p[4]*q[4], p[3]*q[2] + p[4]*q[5] + p[5],
	}
}

func (p pose) determinant() float64 { return p[0]*p[4] - p[1]*p[3] }

// warp samples a square picture at a pose, and marks with 1 the pixels that lie inside it.
func warp(pixels []float32, side int, p pose) (warped, inside []float32) {
	warped, inside = make([]float32, len(pixels)), make([]float32, len(pixels))
	last, centre := float32(side-1), float64(side-1)/2
	for y := range side {
		v := float64(y) - centre
		fromX := float32(centre - p[0]*centre + p[1]*v + p[2]*float64(side)/2)
		fromY := float32(centre - p[3]*centre + p[4]*v + p[5]*float64(side)/2)
		for at := y * side; at < (y+1)*side; at++ {
			across, down := within(fromX, last), within(fromY, last)
			if dx, dy := across-fromX, down-fromY; dx*dx+dy*dy < 0.25 {
				inside[at] = 1
			}
			column, row := int(across), int(down)
			near, right := pixels[row*side+column:], across-float32(column)
			upper, lower := near[0]+right*(near[1]-near[0]), near[side]+right*(near[side+1]-near[side])
			warped[at] = upper + (down-float32(row))*(lower-upper)
			fromX, fromY = fromX+float32(p[0]), fromY+float32(p[3])
		}
	}
	return warped, inside
}

// within limits a position to just below last.
func within(position, last float32) float32 {
	if position >= last {
		return last - 1e-3
	} else if position > 0 {
		return position
	}
	return 0
}

// A view is a part of a picture, described by its lowest cosine frequencies as in a
// perceptual hash. One picture is a copy of another if it is like one of its views.
const (
	frequencies = 6
	viewSide    = 32
	// Views are turned by each of this many parts of a right angle.
	turns = 8
)

// A span is where a view lies along one axis.
type span struct{ centre, half float64 }

// spans start with the centred ones, which are all that turned views take.
var spans = []span{
	{0, 1}, {0, 0.85}, {0, 0.72}, {-0.15, 0.85}, {0.15, 0.85}, {-0.28, 0.72}, {-0.14, 0.72}, {0.14, 0.72}, {0.28, 0.72},
	{-0.36, 0.62}, {-0.24, 0.62}, {-0.12, 0.62}, {0, 0.62}, {0.12, 0.62}, {0.24, 0.62}, {0.36, 0.62},
	{-0.45, 0.52}, {-0.3, 0.52}, {-0.15, 0.52}, {0, 0.52}, {0.15, 0.52}, {0.3, 0.52}, {0.45, 0.52},
}

const centred = 3

var viewCount = len(spans)*len(spans) + (turns-1)*centred*centred

// cosines has a row for each frequency of each span.
var cosines = func() nearest.Points {
	m := kernel.NewMatrix[float32](len(spans)*frequencies, viewSide)
	m.EachRow(func(i int, row []float32) {
		s, frequency := spans[i/frequencies], math.Pi*float64(i%frequencies)
		integral := func(x int) float64 {
			share := max(0, min(1, (2*float64(x)/viewSide-1-s.centre+s.half)/(2*s.half)))
			if frequency == 0 {
				return share / math.Sqrt2
			}
			return math.Sin(frequency*share) / frequency
		}
		for x := range row {
			row[x] = float32(integral(x+1) - integral(x))
		}
	})
	return m
}()

// views returns a unit row for each view of a picture, and its pose. The first is the whole.
func views(pixels []float32, size image.Point) (nearest.Points, []pose) {
	points, poses := kernel.NewMatrix[float32](viewCount, frequencies*frequencies), make([]pose, 0, viewCount)
	wide := float64(size.X) / float64(size.Y)
	for turn := range turns {
		sin, cos := math.Sincos(math.Pi / 2 * (float64((turn+turns/2)%turns)/turns - 0.5))
		rotation, own := pose{cos, -sin / wide, 0, sin * wide, cos, 0}, spans
		if turn > 0 {
			own = spans[:centred]
		}
		turned, _ := warp(pixels, viewSide, rotation)
		spectra := spectraOf(turned, len(own))
		for i, down := range own {
			for j, across := range own {
				describe(points.Row(len(poses)), func(u, v int) float32 { return spectra.Row(i*frequencies + v)[j*frequencies+u] })
				poses = append(poses, rotation.after(pose{across.half, 0, across.centre, 0, down.half, down.centre}))
			}
		}
	}
	return points, poses
}

// spectraOf has a block for each pair of the first spans.
func spectraOf(pixels []float32, count int) nearest.Points {
	picture, basis := kernel.NewMatrix[float32](viewSide, viewSide), cosines.Slice(0, count*frequencies, 0, viewSide)
	copy(picture.Data, pixels)
	return kernel.Product(kernel.Product(basis, picture), basis.T())
}

// describe weighs a spectrum by frequency, which evens out that of a photograph.
func describe(row []float32, spectrum func(u, v int) float32) {
	for v := range frequencies {
		for u := range frequencies {
			row[v*frequencies+u] = spectrum(u, v) * float32(math.Sqrt(float64(u*u+v*v)))
		}
	}
	normalize(row)
}

func normalize(values []float32) {
	kernel.Scale(values, float32(1/math.Sqrt(kernel.Dot(values, values)+1e-12)), values)
}

// symmetries are the ways to mirror a picture and to turn it by right angles.
var symmetries = []pose{
	identity, {-1, 0, 0, 0, 1, 0}, {1, 0, 0, 0, -1, 0}, {-1, 0, 0, 0, -1, 0},
	{0, 1, 0, 1, 0, 0}, {0, 1, 0, -1, 0, 0}, {0, -1, 0, 1, 0, 0}, {0, -1, 0, -1, 0, 0},
}

// wholes has a row for each symmetry: the view that a picture is like if it is that view under the symmetry.
func wholes(pixels []float32) nearest.Points {
	spectrum, points := spectraOf(pixels, 1), kernel.NewMatrix[float32](len(symmetries), frequencies*frequencies)
	for k, s := range symmetries {
		describe(points.Row(k), func(u, v int) float32 {
			sign := [2]float64{1, s[0] + s[1]}[u%2] * [2]float64{1, s[3] + s[4]}[v%2]
			if s[0] == 0 {
				u, v = v, u
			}
			return float32(sign) * spectrum.Row(v)[u]
		})
	}
	return points
}
