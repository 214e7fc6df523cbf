package lrr

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// nuclearStep is the low-rank step of LRR.
type nuclearStep[F kernel.Float] struct {
	split.Nuclear[F]
	*progress
}

// DualNorm is 1 plus the rounding error of the Gram matrix, which squares the point's condition number.
func (n *nuclearStep[F]) DualNorm(*splitting[F]) (float64, error) {
	spread := 1.0
	if len(n.Values) > 0 {
		spread += n.rho * n.Values[0]
	}
	return 1 + 8*linalg.Epsilon*spread*spread, nil
}

// dense views a matrix of the last iteration, which is in float64.
func dense[F kernel.Float](m kernel.Matrix[F]) *mat.Dense {
	return linalg.Dense(any(m).(kernel.Matrix[float64]))
}

func (n *nuclearStep[F]) Coefficients(b basis, point kernel.Matrix[F]) (*core.Factored, linalg.Factors, error) {
	var w linalg.Factors
	if values := n.Values; len(values) > 0 {
		inverse := make([]float64, len(values))
		for i, value := range values {
			inverse[i] = 1 / (value + 1/n.rho)
		}
		w.Left, w.Values = linalg.Dense(kernel.Clone[float64](n.Vectors.T())), values
		w.Right = linalg.Product(dense(point), linalg.ScaledColumns(w.Left, inverse))
	}
	return b.coefficients(w, point.Rows), w, nil
}
