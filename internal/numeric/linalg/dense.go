// Package linalg holds the dense linear algebra that gonum lacks or does
// slowly: a thin SVD at numerical rank, symmetric eigenpairs, and the leading
// eigenpairs of an operator. No result depends on the number of threads.
package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Epsilon is the spacing of float64 values at 1.
const Epsilon = 0x1p-52

// EachRow calls do on every row of a, in parallel if a is large.
func EachRow(a *mat.Dense, do func(i int, row []float64)) { View(a).EachRow(do) }

// Transposed returns a copy of aᵀ.
func Transposed(a *mat.Dense) *mat.Dense { return Dense(View(a).T()) }

// Product returns a·b.
func Product(a, b mat.Matrix) *mat.Dense { return Dense(kernel.Product(View(a), View(b))) }

// SetProduct overwrites dst with a·b.
func SetProduct(dst *mat.Dense, a, b mat.Matrix) { kernel.Gemm(View(dst), 1, View(a), View(b), 0) }

// AddProduct adds alpha·a·b to dst.
func AddProduct(dst *mat.Dense, alpha float64, a, b mat.Matrix) {
	kernel.Gemm(View(dst), alpha, View(a), View(b), 1)
}

// Gram returns a·aᵀ, with both triangles filled, in half the time of Product.
func Gram(a mat.Matrix) *mat.Dense {
	factor := View(a)
	gram := kernel.NewMatrix[float64](factor.Rows, factor.Rows)
	kernel.SymmetricProduct(gram, factor, factor.T())
	return Dense(gram)
}

// ScaledColumns returns a·diag(factors).
func ScaledColumns(a *mat.Dense, factors []float64) *mat.Dense {
	rows, cols := a.Dims()
	scaled := mat.NewDense(rows, cols, nil)
	EachRow(scaled, func(i int, row []float64) { kernel.Multiply(row, a.RawRowView(i), factors) })
	return scaled
}

// FirstColumns returns a view of the first k columns of a.
func FirstColumns(a *mat.Dense, k int) *mat.Dense {
	rows, _ := a.Dims()
	return a.Slice(0, rows, 0, k).(*mat.Dense)
}

// ColumnNorms returns the Euclidean length of each column of a, free of
// overflow and underflow.
func ColumnNorms(a *mat.Dense) []float64 {
	rows, cols := a.Dims()
	norms := make([]float64, cols)
	work.Chunks(cols, 1024, func(from, to int) {
		sums := norms[from:to]
		for i := range rows {
			for j, v := range a.RawRowView(i)[from:to] {
				sums[j] += v * v
			}
		}
		for j, sum := range sums {
			if sums[j] = math.Sqrt(sum); !safeSum(sum) {
				sums[j] = mat.Norm(a.ColView(from+j), 2)
			}
		}
	})
	return norms
}

// RowNorms returns the Euclidean length of each row of a.
func RowNorms(a *mat.Dense) []float64 {
	rows, _ := a.Dims()
	norms := make([]float64, rows)
	EachRow(a, func(i int, row []float64) { norms[i] = Norm(row) })
	return norms
}

// Norm returns the Euclidean length of x, free of overflow and underflow.
func Norm(x []float64) float64 {
	if sum := kernel.Dot(x, x); safeSum(sum) {
		return math.Sqrt(sum)
	}
	return floats.Norm(x, 2)
}

// safeSum tells whether a sum of squares is clear of overflow and underflow.
func safeSum(sum float64) bool { return sum > 1e-280 && sum < 1e280 }

// MaxAbs returns the largest magnitude in a, or NaN if a holds one.
func MaxAbs(a *mat.Dense) float64 { return View(a).MaxAbs() }

// IsFinite tells whether a is free of NaN and Inf.
func IsFinite(a *mat.Dense) bool { return MaxAbs(a) <= math.MaxFloat64 }
