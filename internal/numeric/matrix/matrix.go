// Package matrix holds the array operations behind Lua's Matrix that gonum lacks.
package matrix

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Entries returns a matrix row by row. They may be its own: do not change them.
func Entries(m *mat.Dense) []float64 {
	raw := m.RawMatrix()
	if raw.Stride != raw.Cols {
		raw = mat.DenseCopyOf(m).RawMatrix()
	}
	return raw.Data[:raw.Rows*raw.Cols]
}

// Compact copies a view out of the larger matrix behind it, which can then be freed.
func Compact(m *mat.Dense) *mat.Dense {
	rows, cols := m.Dims()
	return mat.NewDense(rows, cols, Entries(m))
}

// Paste copies a block to a place in a matrix.
func Paste(into, block *mat.Dense, top, left int) {
	for i := range block.RawMatrix().Rows {
		copy(into.RawRowView(top + i)[left:], block.RawRowView(i))
	}
}

// Select fills dst with some rows and columns of m, and returns it.
func Select(dst, m *mat.Dense, rows, cols []int) *mat.Dense {
	linalg.EachRow(dst, func(i int, row []float64) {
		source := m.RawRowView(rows[i])
		for k, j := range cols {
			row[k] = source[j]
		}
	})
	return dst
}

// Map fills dst with f of each entry of m, and returns it.
func Map(dst, m *mat.Dense, f func(float64) float64) *mat.Dense {
	linalg.EachRow(dst, func(i int, row []float64) {
		for j, v := range m.RawRowView(i) {
			row[j] = f(v)
		}
	})
	return dst
}

// RowOperation fills dst from rows of equal length, one of which may be dst.
type RowOperation func(dst, a, b []float64) []float64

// Entrywise makes a row operation of a function of two entries.
func Entrywise(f func(a, b float64) float64) RowOperation {
	return func(dst, a, b []float64) []float64 {
		for j := range dst {
			dst[j] = f(a[j], b[j])
		}
		return dst
	}
}

// Broadcast fills dst by combining two matrices row by row, and returns it. A
// side with a single row or a single column is repeated.
func Broadcast(dst, a, b *mat.Dense, operate RowOperation) *mat.Dense {
	linalg.EachRow(dst, func(i int, row []float64) {
		operate(row, widen(a.RawRowView(min(i, a.RawMatrix().Rows-1)), row), widen(b.RawRowView(min(i, b.RawMatrix().Rows-1)), row))
	})
	return dst
}

// widen repeats a single entry across spare.
func widen(row, spare []float64) []float64 {
	if len(row) == len(spare) {
		return row
	}
	for filled := copy(spare, row); filled < len(spare); {
		filled += copy(spare[filled:], spare[:filled])
	}
	return spare
}

// ColumnSums returns a row with the sum of each column over divisor.
func ColumnSums(m *mat.Dense, divisor float64) *mat.Dense {
	rows, cols := m.Dims()
	totals := make([]float64, cols)
	for i := range rows {
		floats.Add(totals, m.RawRowView(i))
	}
	for j := range totals {
		totals[j] /= divisor
	}
	return mat.NewDense(1, cols, totals)
}

// SortRows sorts each row stably, and gives each entry's old position from 1.
func SortRows(m *mat.Dense, descending bool) (sorted, order *mat.Dense) {
	rows, cols := m.Dims()
	direction := 1
	if descending {
		direction = -1
	}
	sorted, order = mat.NewDense(rows, cols, nil), mat.NewDense(rows, cols, nil)
	linalg.EachRow(m, func(i int, row []float64) {
		offsets := linalg.Span(0, cols)
		slices.SortFunc(offsets, func(a, b int) int { return cmp.Or(direction*cmp.Compare(row[a], row[b]), a-b) })
		for k, j := range offsets {
			sorted.Set(i, k, row[j])
			order.Set(i, k, float64(j+1))
		}
	})
	return sorted, order
}

// Filter correlates m with a kernel, repeating m's edges.
func Filter(ctx context.Context, m, kernel *mat.Dense) (*mat.Dense, error) {
	rows, cols := m.Dims()
	height, width := kernel.Dims()
	padded, filtered := mat.NewDense(rows, cols+width-1, nil), mat.NewDense(rows, cols, nil)
	linalg.EachRow(padded, func(i int, row []float64) {
		source := m.RawRowView(i)
		for j := range row {
			row[j] = source[min(cols-1, max(0, j-(width-1)/2))]
		}
	})
	linalg.EachRow(filtered, func(i int, row []float64) {
		for down := 0; down < height && ctx.Err() == nil; down++ {
			source := padded.RawRowView(min(rows-1, max(0, i+down-(height-1)/2)))
			for across, weight := range kernel.RawRowView(down) {
				floats.AddScaled(row, weight, source[across:across+cols])
			}
		}
	})
	return filtered, ctx.Err()
}

// SVD returns at least one factor, since Lua has no empty matrices.
func SVD(m *mat.Dense) (linalg.Factors, error) {
	factors, err := linalg.SVD(m)
	if rows, cols := m.Dims(); len(factors.Values) == 0 {
		factors = linalg.Factors{Left: mat.NewDense(rows, 1, nil), Right: mat.NewDense(cols, 1, nil), Values: []float64{0}}
		factors.Left.Set(0, 0, 1)
		factors.Right.Set(0, 0, 1)
	}
	return factors, err
}

// PseudoInverse returns the pseudo-inverse of a factored matrix as left · rightᵀ.
func PseudoInverse(factors linalg.Factors) (left, right *mat.Dense) {
	inverses := make([]float64, len(factors.Values))
	for i, value := range factors.Values {
		if value > 0 {
			inverses[i] = 1 / value
		}
	}
	return linalg.ScaledColumns(factors.Right, inverses), factors.Left
}

// IsSymmetric allows for the rounding errors of a product such as A * B * A:t().
func IsSymmetric(m *mat.Dense) bool {
	tolerance := 1e-8 * linalg.MaxAbs(m)
	for i := range m.RawMatrix().Rows {
		for j, v := range m.RawRowView(i)[:i] {
			if math.Abs(v-m.At(j, i)) > tolerance {
				return false
			}
		}
	}
	return true
}
