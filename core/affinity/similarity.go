package affinity

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// similarity prepares to compare samples with the samples cols. The function
// that it returns gives the weights of rows towards them, and may run on
// several goroutines at once.
type similarity func(cols []int) func(rows []int) *mat.Dense

var errZero = errors.New("the coefficients Z are all zero, so no sample is linked to another: raise lambda")

// magnitudes compares samples by |Z| + |Zᵀ|.
func magnitudes(z mat.Matrix) (similarity, error) {
	if rows, cols := z.Dims(); rows != cols {
		return nil, fmt.Errorf("the coefficients are %d × %d and affinity abs needs them square: choose angular or neighbours", rows, cols)
	}
	factored, ok := z.(*core.Factored)
	if !ok {
		weight := func(i, j int) float64 { return math.Abs(z.At(i, j)) + math.Abs(z.At(j, i)) }
		return func(cols []int) func([]int) *mat.Dense {
			return func(rows []int) *mat.Dense { return tabulate(rows, cols, weight) }
		}, nil
	}
	if factored.Rank() == 0 {
		return nil, errZero
	}
	left, right := linalg.ScaledColumns(factored.Left, factored.Values), factored.Right
	return func(cols []int) func([]int) *mat.Dense {
		leftCols, rightCols := linalg.SelectRows(left, cols), linalg.SelectRows(right, cols)
		return func(rows []int) *mat.Dense {
			forward := linalg.Product(linalg.SelectRows(left, rows), rightCols.T())
			backward := linalg.Product(linalg.SelectRows(right, rows), leftCols.T())
			sum := forward.RawMatrix().Data
			for i, v := range backward.RawMatrix().Data {
				sum[i] = math.Abs(sum[i]) + math.Abs(v)
			}
			return forward
		}
	}, nil
}

// cosines compares samples by the cosine, which may be negative, between their
// rows of U√Σ, where Z = UΣVᵀ.
func cosines(z mat.Matrix) (similarity, error) {
	points, err := directions(z)
	if err != nil {
		return nil, err
	}
	return func(cols []int) func([]int) *mat.Dense {
		targets := linalg.SelectRows(points, cols)
		return func(rows []int) *mat.Dense { return linalg.Product(linalg.SelectRows(points, rows), targets.T()) }
	}, nil
}

func fourthPower(cosine float64) float64 { return (cosine * cosine) * (cosine * cosine) }

// directions returns the rows of U√Σ at unit length. Rows that hold nothing
// but rounding error become zero.
func directions(z mat.Matrix) (*mat.Dense, error) {
	if rows, cols := z.Dims(); rows != cols {
		z = z.T() // The rows of a dictionary's coefficients are atoms, not samples.
	}
	svd, err := factor(z)
	if err != nil {
		return nil, err
	}
	if len(svd.Values) == 0 {
		return nil, errZero
	}
	roots := make([]float64, len(svd.Values))
	for k, value := range svd.Values {
		roots[k] = math.Sqrt(value)
	}
	points := linalg.ScaledColumns(svd.Left, roots)
	toUnitRows(points, 1e-10*roots[0])
	return points, nil
}

// toUnitRows scales the rows longer than least to unit length, and clears the rest.
func toUnitRows(points *mat.Dense, least float64) {
	linalg.EachRow(points, func(_ int, row []float64) {
		if length := linalg.Norm(row); length > least {
			floats.Scale(1/length, row)
		} else {
			clear(row)
		}
	})
}

func factor(z mat.Matrix) (linalg.Factors, error) {
	if factored, ok := z.(*core.Factored); ok {
		return linalg.Factors{Left: factored.Left, Right: factored.Right, Values: factored.Values}, nil
	}
	return linalg.SVD(z)
}
