package linalg

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// SelectRows copies the listed rows of a, of which there must be at least one.
func SelectRows(a *mat.Dense, rows []int) *mat.Dense {
	selected := mat.NewDense(len(rows), a.RawMatrix().Cols, nil)
	for i, row := range rows {
		selected.SetRow(i, a.RawRowView(row))
	}
	return selected
}

// SelectColumns copies the listed columns of a, of which there must be at least one.
func SelectColumns(a *mat.Dense, columns []int) *mat.Dense {
	selected := mat.NewDense(a.RawMatrix().Rows, len(columns), nil)
	EachRow(selected, func(i int, row []float64) {
		source := a.RawRowView(i)
		for k, j := range columns {
			row[k] = source[j]
		}
	})
	return selected
}

// SpectralNorm returns the largest singular value of a, whose entries must
// square without overflow.
func SpectralNorm(a *mat.Dense) (float64, error) {
	var wide mat.Matrix = a
	if rows, cols := a.Dims(); rows > cols {
		wide = a.T()
	}
	values, err := SymEigenvalues(Gram(wide))
	if err != nil {
		return 0, err
	}
	return math.Sqrt(max(0, values[0])), nil
}

// Span lists the indices from, from+1, ..., to-1.
func Span(from, to int) []int {
	list := make([]int, to-from)
	for i := range list {
		list[i] = from + i
	}
	return list
}

// Pick returns the items at the listed indices.
func Pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for k, i := range indices {
		picked[k] = items[i]
	}
	return picked
}
