package saliency

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// BorderErrors returns how badly the picture's border explains each patch. The
// columns of x are the patches in reading order, across to a row, and have unit
// length. Each side is a dictionary A of its own, so an object that touches one
// side stays unexplained by the other three. A patch x scores the sum over the
// sides of the least ‖x − Az‖² + ‖z‖².
func BorderErrors(x *mat.Dense, across int) ([]float64, error) {
	_, n := x.Dims()
	if across < 1 || n%across != 0 {
		return nil, fmt.Errorf("%d patches do not make rows of %d", n, across)
	}
	var left, right []int
	for first := 0; first < n; first += across {
		left, right = append(left, first), append(right, first+across-1)
	}
	scores := linalg.ColumnNorms(x)
	floats.Mul(scores, scores)
	floats.Scale(4, scores)
	for _, side := range [][]int{linalg.Span(0, across), linalg.Span(n-across, n), left, right} {
		svd, err := linalg.SVD(linalg.SelectColumns(x, side))
		if err != nil {
			return nil, err
		}
		if len(svd.Values) == 0 {
			continue
		}
		coordinates := linalg.Product(svd.Left.T(), x)
		for k, s := range svd.Values {
			for i, c := range coordinates.RawRowView(k) {
				scores[i] -= c * c * s * s / (s*s + 1)
			}
		}
	}
	return scores, nil
}

// Diffuse averages scores among patches with similar columns, of unit length,
// so that a whole object shares one score. It is the mean score at the end of a
// random walk on their similarities. The result runs from 0 to 1, or is all 0.
func Diffuse(x *mat.Dense, scores []float64) ([]float64, error) {
	const (
		// An edge's weight falls by e for each temperature that the cosine falls.
		temperature = 0.1
		// A walk takes another step with this probability.
		onward = 0.9
		steps  = 50
	)
	_, n := x.Dims()
	if len(scores) != n {
		return nil, fmt.Errorf("there are %d scores for %d patches: give one for each", len(scores), n)
	}
	if err := memory.Check(8*float64(n)*float64(n), fmt.Sprintf("comparing %d patches", n), "use fewer"); err != nil {
		return nil, err
	}
	if n == 1 {
		return []float64{0}, nil
	}
	walk := linalg.Product(x.T(), x)
	linalg.EachRow(walk, func(i int, row []float64) {
		row[i] = math.Inf(-1)
		nearest := floats.Max(row)
		for j, cosine := range row {
			row[j] = math.Exp((cosine - nearest) / temperature)
		}
		floats.Scale(onward/floats.Sum(row), row)
	})
	mean, next := slices.Clone(scores), make([]float64, n)
	for range steps {
		for i := range next {
			next[i] = (1-onward)*scores[i] + kernel.Dot(walk.RawRowView(i), mean)
		}
		mean, next = next, mean
	}
	least, most := floats.Min(mean), floats.Max(mean)
	if most-least <= 1e-6*math.Abs(most) {
		return make([]float64, n), nil
	}
	floats.AddConst(-least, mean)
	floats.Scale(1/(most-least), mean)
	return mean, nil
}
