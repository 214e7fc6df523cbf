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

// Classify gives each column of x the group of the nearest basis, from 1, and a confidence.
func Classify(groups []Basis, x *mat.Dense) Verdicts {
	samples := linalg.Transposed(x)
	energies := energiesOf(samples)
	found := newNearest(len(energies))
	for g, basis := range groups {
		found.add(g+1, basis.project(samples, energies).distances(basis.Ridge))
	}
	v := Verdicts{Groups: found.groups, Confidence: make([]float64, len(energies))}
	for i, second := range found.second {
		if second > 0 {
			v.Confidence[i] = 1 - found.best[i]/second
		}
	}
	return v
}

// nearest keeps each sample's nearest group and its two least distances.
type nearest struct {
	groups       []int
	best, second []float64
}

func newNearest(n int) nearest {
	far := []float64{math.Inf(1)}
	return nearest{groups: make([]int, n), best: slices.Repeat(far, n), second: slices.Repeat(far, n)}
}

func (r nearest) add(group int, distances []float64) {
	for i, distance := range distances {
		r.second[i] = min(r.second[i], max(r.best[i], distance))
		if distance < r.best[i] {
			r.groups[i], r.best[i] = group, distance
		}
	}
}
