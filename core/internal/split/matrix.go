package split

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// SumRows returns the sum of term over m's rows, computed in parallel and added in order.
func SumRows[F kernel.Float](m kernel.Matrix[F], term func(i int, row []F) float64) float64 {
	terms := make([]float64, m.Rows)
	m.EachRow(func(i int, row []F) { terms[i] = term(i, row) })
	return floats.Sum(terms)
}

// Dot returns the inner product of a and b.
func Dot[F kernel.Float](a, b kernel.Matrix[F]) float64 {
	return SumRows(a, func(i int, row []F) float64 { return kernel.Dot(row, b.Row(i)) })
}

// Norm returns the Frobenius norm of m.
func Norm[F kernel.Float](m kernel.Matrix[F]) float64 { return math.Sqrt(Dot(m, m)) }

// SumAbs returns the ℓ₁ norm of m.
func SumAbs[F kernel.Float](m kernel.Matrix[F]) float64 {
	return SumRows(m, func(_ int, row []F) float64 { return kernel.SumAbs(row) })
}

// SpectralNorm returns the largest singular value of a tall matrix. It reuses
// the step's memory, and leaves Values and Vectors as they are.
func (n *Nuclear[F]) SpectralNorm(m kernel.Matrix[F]) (float64, error) {
	kernel.GemmPart(kernel.Lower, n.gram.Resize(m.Cols, m.Cols), 1, m.T(), m, 0)
	squared, err := linalg.LargestEigenvalue(&n.Work, n.gram)
	return math.Sqrt(max(0, squared)), err
}
