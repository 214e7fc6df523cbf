// Package shrink holds the proximal steps that low-rank solvers are built from.
// Each returns the minimiser B of τ‖B‖ + ½‖B − A‖²_F for one norm.
package shrink

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Entries moves each entry of a towards zero by tau: the step of the ℓ₁ norm.
func Entries(a *mat.Dense, tau float64) *mat.Dense {
	rows, cols := a.Dims()
	shrunk := mat.NewDense(rows, cols, nil)
	linalg.EachRow(shrunk, func(i int, row []float64) {
		kernel.Clamp(row, a.RawRowView(i), tau)
		kernel.AddScaled(row, a.RawRowView(i), -1, row)
	})
	return shrunk
}

// Columns shortens each column of a by tau: the step of the ℓ₂,₁ norm.
func Columns(a *mat.Dense, tau float64) *mat.Dense {
	factors := linalg.ColumnNorms(a)
	for j, norm := range factors {
		if factors[j] = 0; norm > tau {
			factors[j] = 1 - tau/norm
		}
	}
	return linalg.ScaledColumns(a, factors)
}

// SingularValues lowers each singular value of a by tau: the step of the
// nuclear norm.
func SingularValues(a *mat.Dense, tau float64) (*core.Factored, error) {
	svd, err := linalg.SVDAbove(a, tau)
	if err != nil {
		return nil, err
	}
	return lowered(a, svd.Left, svd.Right, svd.Values, tau), nil
}

// Eigenvalues lowers each eigenvalue of the symmetric part of the square matrix
// a by tau and drops those left negative: the step of the nuclear norm over
// positive semi-definite matrices.
func Eigenvalues(a *mat.Dense, tau float64) (*core.Factored, error) {
	var symmetric mat.Dense
	symmetric.Add(a, linalg.Transposed(a))
	symmetric.Scale(0.5, &symmetric)
	eigen, err := linalg.SymEigenAbove(&symmetric, math.Max(tau, 0))
	if err != nil {
		return nil, err
	}
	return lowered(a, eigen.Vectors, eigen.Vectors, eigen.Values, tau), nil
}

func lowered(a, left, right *mat.Dense, values []float64, tau float64) *core.Factored {
	for i := range values {
		values[i] -= tau
	}
	rows, cols := a.Dims()
	return &core.Factored{Rows: rows, Cols: cols, Left: left, Right: right, Values: values}
}
