// Package bases extends the verdicts of a fit to new samples.
//
// A fit explains its samples by one another and says nothing of any others. A
// [Classifier] keeps a basis for the inliers and one for each group, and judges
// a new sample by its distances from them. It needs only the fit's verdicts, so
// it serves every method.
package bases

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/linalg"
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

// Classifier scores samples, groups them, or both.
type Classifier struct {
	// Features is the length of a sample.
	Features int
	// Inliers gives the scores; a sample that scores above Threshold is flagged.
	Inliers   *Basis
	Threshold float64
	Groups    []Basis
}

// Apply judges the columns of x, each on its own.
func (c *Classifier) Apply(x *mat.Dense) (Verdicts, error) {
	features, n := x.Dims()
	if features != c.Features {
		return Verdicts{}, fmt.Errorf("the samples have %d features and the model was fitted to %d: give it the same kind of data", features, c.Features)
	}
	samples := linalg.Transposed(x)
	energies := energiesOf(samples)
	var v Verdicts
	if c.Inliers != nil {
		v.Scores = c.Inliers.project(samples, energies).distances(c.Inliers.Ridge)
		v.Flagged = threshold.Above(v.Scores, c.Threshold)
	}
	if len(c.Groups) == 0 {
		return v, nil
	}
	found := newNearest(n)
	for g, basis := range c.Groups {
		found.add(g+1, basis.project(samples, energies).distances(basis.Ridge))
	}
	v.Groups, v.Confidence = found.groups, make([]float64, n)
	for i := range n {
		if v.Flagged != nil && v.Flagged[i] {
			v.Groups[i] = 0
		} else if found.second[i] > 0 {
			v.Confidence[i] = 1 - found.best[i]/found.second[i]
		}
	}
	return v, nil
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
