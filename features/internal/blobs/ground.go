package blobs

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// subtractGround turns a plane into its contrast with the ground, in which
// objects are bright, and returns the deviation of the ground. The ground is a
// quadratic surface, fitted to the border of a grid of pixels and then to all of
// them that lie near it.
func subtractGround(values []float32, width int) (noise float64) {
	const side, rounds, deviationsPerMedian = 32, 10, 1.48
	height := len(values) / width
	design, levels := mat.NewDense(side*side, 6, nil), mat.NewVecDense(side*side, nil)
	var near []int
	for i := range side * side {
		x, y := i%side*(width-1)/(side-1), i/side*(height-1)/(side-1)
		u, v := float64(x)/float64(width), float64(y)/float64(height)
		design.SetRow(i, []float64{1, u, v, u * u, u * v, v * v})
		levels.SetVec(i, float64(values[y*width+x]))
		if (i+1)%side < 2 || (i/side+1)%side < 2 {
			near = append(near, i)
		}
	}
	var terms, fitted mat.VecDense
	for range rounds {
		// The small ridge settles the terms that a thin picture leaves open.
		normal, right := mat.NewSymDense(6, nil), mat.NewVecDense(6, nil)
		for k := range 6 {
			normal.SetSym(k, k, 1e-8)
		}
		for _, i := range near {
			normal.SymRankOne(normal, 1, design.RowView(i))
			right.AddScaledVec(right, levels.AtVec(i), design.RowView(i))
		}
		_ = terms.SolveVec(normal, right) // The ridge bounds the condition number.
		fitted.MulVec(design, &terms)
		misses := make([]float64, side*side)
		for i := range misses {
			misses[i] = math.Abs(levels.AtVec(i) - fitted.AtVec(i))
		}
		noise, near = deviationsPerMedian*linalg.Median(linalg.Pick(misses, near)), near[:0]
		// Without noise, the share of the largest miss keeps enough pixels to fit.
		limit := 2*noise + 0.01*slices.Max(misses)
		for i, miss := range misses {
			if miss <= limit {
				near = append(near, i)
			}
		}
	}
	noise = max(noise, plane.Rounding*plane.Peak(values))
	c, skew := terms.RawVector().Data, 0.0
	for y := range height {
		row, v := values[y*width:][:width], float64(y)/float64(height)
		for x, level := range row {
			u := float64(x) / float64(width)
			contrast := float64(level) - (c[0] + v*(c[2]+v*c[5]) + u*(c[1]+u*c[3]+v*c[4]))
			row[x], skew = float32(contrast), skew+contrast*contrast*contrast
		}
	}
	for i := 0; skew < 0 && i < len(values); i++ {
		values[i] = -values[i]
	}
	return noise
}
