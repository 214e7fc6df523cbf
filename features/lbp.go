package features

import (
	"context"
	"math"
	"math/bits"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

// lbp follows Ojala, Pietikäinen and Mäenpää, "Multiresolution Gray-Scale and
// Rotation Invariant Texture Classification with Local Binary Patterns" (2002).
func lbp() Extractor {
	return Extractor{
		Name:    "lbp",
		Summary: "histograms of uniform local binary patterns: fine texture",
		Params: framing("64", gridSpec("4"),
			count("points", "8", 4, 24, "neighbours on the circle around a pixel"),
			count("radius", "1", 1, 32, "radius of that circle in pixels"),
			param.Spec{Name: "invariant", Type: param.Boolean, Default: "false", Help: "count a pattern's rotations as one"},
		),
		Need:    frameNeed,
		Extract: extractLBP,
	}
}

func extractLBP(_ context.Context, img *Image, p param.Values) ([]float64, error) {
	img = frame(img, p)
	points, radius, grid := p.Int("points"), p.Int("radius"), p.Int("grid")
	if err := holds(img, 2*radius+grid, "radius and grid"); err != nil {
		return nil, err
	}
	invariant, bins := p.Bool("invariant"), points*(points-1)+3
	if invariant {
		bins = points + 2
	}
	codes := binaryPatterns(img, points, radius)
	for i, pattern := range codes {
		codes[i] = int32(uniformBin(uint32(pattern), points, invariant))
	}
	return tally(codes, img.Width-2*radius, grid, bins)
}

// binaryPatterns sets bit k of a pixel where its k-th neighbour, anticlockwise
// from the right, is no darker. Pixels whose circle leaves the picture are dropped.
func binaryPatterns(img *Image, points, radius int) []int32 {
	pix, width, height := img.Planes[0], img.Width-2*radius, img.Height-2*radius
	patterns := make([]int32, width*height)
	tolerance := float32(plane.Rounding * plane.Peak(pix))
	for k := range points {
		sine, cosine := math.Sincos(2 * math.Pi * float64(k) / float64(points))
		left, right, across := between(float64(radius) * cosine)
		up, down, along := between(-float64(radius) * sine)
		for y := range height {
			row := func(dy, dx int) []float32 { return pix[(y+radius+dy)*img.Width+radius+dx:][:width] }
			a, b, c, d := row(up, left), row(up, right), row(down, left), row(down, right)
			found := patterns[y*width:][:width]
			for x, middle := range row(0, 0) {
				upper, lower := a[x]+across*(b[x]-a[x]), c[x]+across*(d[x]-c[x])
				// The sign bit spares a branch that cannot be predicted.
				darker := math.Float32bits(upper+along*(lower-upper)-middle+tolerance) >> 31
				found[x] |= int32(darker^1) << (k & 31)
			}
		}
	}
	return patterns
}

// between returns the whole numbers around an offset, and the upper one's weight.
func between(offset float64) (low, high int, weight float32) {
	offset = math.Round(offset*1e9) / 1e9
	return int(math.Floor(offset)), int(math.Ceil(offset)), float32(offset - math.Floor(offset))
}

// uniformBin numbers the patterns that have a single run of ones as
// scikit-image does, and gives all others the last bin.
func uniformBin(pattern uint32, points int, invariant bool) int {
	ones := bits.OnesCount32(pattern)
	starts := pattern &^ (pattern<<1 | pattern>>(points-1))
	uniform := starts&(starts-1) == 0
	switch {
	case invariant && uniform, ones == 0:
		return ones
	case invariant:
		return points + 1
	case !uniform:
		return points*(points-1) + 2
	case ones == points:
		return points*(points-1) + 1
	}
	rotation := 0
	if start := bits.TrailingZeros32(starts); start > 0 {
		rotation = points - start
	}
	return 1 + (ones-1)*points + rotation
}
