// Package bases extends the verdicts of a fit to new samples.
//
// A fit explains its samples by one another and says nothing of any others. A
// [Basis] of its inliers scores a new sample by its distance, and one for each
// group places it. They need only the fit's verdicts, so they serve every method.
package bases

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Verdicts hold an item per sample. A part that does not apply is nil.
type Verdicts struct {
	Scores  []float64
	Flagged []bool
	// Groups count from 1, and are 0 for a sample that is in none.
	Groups []int
	// Confidence runs from 0, on the border of two groups, to 1.
	Confidence []float64
}

// Classify gives each column of x the group of the nearest basis.
func Classify(groups []Basis, x *mat.Dense) Nearest {
	samples := linalg.Transposed(x)
	energies := energiesOf(samples)
	found := newNearest(len(energies))
	for g, basis := range groups {
		found.add(g+1, basis.project(samples, energies).distances(basis.Ridge))
	}
	return found
}

// Nearest holds each sample's nearest group, from 1, and its two least distances.
type Nearest struct {
	Groups       []int
	Best, Second []float64
}

func newNearest(n int) Nearest {
	far := []float64{math.MaxFloat64}
	return Nearest{Groups: make([]int, n), Best: slices.Repeat(far, n), Second: slices.Repeat(far, n)}
}

func (r Nearest) add(group int, distances []float64) {
	for i, distance := range distances {
		r.Second[i] = min(r.Second[i], max(r.Best[i], distance))
		if distance < r.Best[i] {
			r.Groups[i], r.Best[i] = group, distance
		}
	}
}
