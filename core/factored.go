package core

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Factored is a Rows × Cols matrix kept as its thin singular value
// decomposition, Left · diag(Values) · Rightᵀ. Left and Right have orthonormal
// columns and Values are positive and descending. At rank 0 all three are nil.
type Factored struct {
	Rows, Cols  int
	Left, Right *mat.Dense
	Values      []float64
}

// Rank returns the number of factors.
func (f *Factored) Rank() int { return len(f.Values) }

// Dims implements mat.Matrix.
func (f *Factored) Dims() (rows, cols int) { return f.Rows, f.Cols }

// At implements mat.Matrix.
func (f *Factored) At(i, j int) float64 {
	var sum float64
	for k, value := range f.Values {
		sum += f.Left.At(i, k) * value * f.Right.At(j, k)
	}
	return sum
}

// T implements mat.Matrix.
func (f *Factored) T() mat.Matrix {
	return &Factored{Rows: f.Cols, Cols: f.Rows, Left: f.Right, Right: f.Left, Values: f.Values}
}

// Dense multiplies the factors out.
func (f *Factored) Dense() *mat.Dense {
	if f.Rank() == 0 {
		return mat.NewDense(f.Rows, f.Cols, nil)
	}
	if f.Left != f.Right {
		return linalg.Product(linalg.ScaledColumns(f.Left, f.Values), f.Right.T())
	}
	// As a Gram matrix it is symmetric to the last bit, in half the time.
	roots := make([]float64, f.Rank())
	for k, value := range f.Values {
		roots[k] = math.Sqrt(value)
	}
	return linalg.Gram(linalg.ScaledColumns(f.Left, roots))
}

// FactorProduct returns the SVD of left · rightᵀ without forming that product.
func FactorProduct(left, right *mat.Dense) (*Factored, error) {
	z := &Factored{Rows: left.RawMatrix().Rows, Cols: right.RawMatrix().Rows}
	outer, err := linalg.SVD(left)
	if err != nil || outer.Values == nil {
		return z, err
	}
	inner, err := linalg.SVD(linalg.Product(right, linalg.ScaledColumns(outer.Right, outer.Values)))
	if inner.Values != nil {
		z.Left, z.Values, z.Right = linalg.Product(outer.Left, inner.Right), inner.Values, inner.Left
	}
	return z, err
}
