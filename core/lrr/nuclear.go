package lrr

import (
	"math"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/kernel"
	"github.com/lrrlab/lrrlab/internal/linalg"
)

// nuclearStep lowers the singular values of the point by 1/ρ, through the
// eigenpairs of its r × r Gram matrix.
type nuclearStep[F kernel.Float] struct {
	values []float64 // W's singular values
	rho    float64
	// tracker, if set, may replace the full eigenproblem.
	tracker *tracker[F]
	eigen   linalg.EigenWork[F]
	// kept holds their vectors as rows; shrunk scales each by the factor that its singular value shrinks by.
	kept, shrunk, gram, along kernel.Matrix[F]
}

func (n *nuclearStep[F]) Apply(w, point kernel.Matrix[F], rho float64) (norm float64, err error) {
	values, vectors, err := n.leadingPairs(point, 1/(rho*rho))
	if err != nil {
		return 0, err
	}
	k := linalg.CountAbove(values, 1/(rho*rho))
	n.kept, n.values, n.rho = vectors.Top(k), values[:k], rho
	n.shrunk.Resize(k, point.Cols)
	for i := range k {
		singular := math.Sqrt(values[i])
		values[i] = max(singular-1/rho, math.SmallestNonzeroFloat64)
		kernel.Scale(n.shrunk.Row(i), F(values[i]/singular), n.kept.Row(i))
		norm += values[i]
	}
	n.multiply(w, point)
	return norm, nil
}

// leadingPairs returns at least the eigenpairs of the Gram matrix above floor.
func (n *nuclearStep[F]) leadingPairs(point kernel.Matrix[F], floor float64) ([]float64, kernel.Matrix[F], error) {
	if n.tracker != nil && n.tracker.block.Rows > 0 {
		values, vectors, err := n.tracker.improve(point, floor)
		if err != nil || values != nil {
			return values, vectors, err
		}
	}
	r := point.Cols
	kernel.GemmPart(kernel.Lower, n.gram.Resize(r, r), 1, point.T(), point, 0)
	follow := 0
	values, vectors, err := linalg.Diagonalise(&n.eigen, n.gram, func(values []float64) int {
		k := linalg.CountAbove(values, floor)
		if n.tracker != nil {
			follow = blockFor(k, r)
		}
		return max(k, follow)
	})
	if follow > 0 {
		kernel.Copy(n.tracker.block.Resize(follow, r), vectors)
	}
	return values, vectors, err
}

// multiply sets w to point·keptᵀ·shrunk, in the cheaper order.
func (n *nuclearStep[F]) multiply(w, point kernel.Matrix[F]) {
	samples, r, k := point.Rows, point.Cols, n.kept.Rows
	if 4*samples*k < r*(2*samples+k) {
		kernel.Gemm(n.along.Resize(samples, k), 1, point, n.kept.T(), 0)
		kernel.Gemm(w, 1, n.along, n.shrunk, 0)
		return
	}
	kernel.SymmetricProduct(n.gram.Resize(r, r), n.kept.T(), n.shrunk)
	kernel.Gemm(w, 1, point, n.gram, 0)
}

// DualNorm is 1 plus the rounding error of the Gram matrix, which squares the point's condition number.
func (n *nuclearStep[F]) DualNorm(*splitting[F]) (float64, error) {
	spread := 1.0
	if len(n.values) > 0 {
		spread += n.rho * n.values[0]
	}
	return 1 + 8*linalg.Epsilon*spread*spread, nil
}

func (n *nuclearStep[F]) Coefficients(b basis, point kernel.Matrix[float64]) (*core.Factored, linalg.Factors, error) {
	var w linalg.Factors
	if values := n.values; len(values) > 0 {
		inverse := make([]float64, len(values))
		for i, value := range values {
			inverse[i] = 1 / (value + 1/n.rho)
		}
		w.Left, w.Values = linalg.Dense(kernel.Clone[float64](n.kept.T())), values
		w.Right = linalg.Product(linalg.Dense(point), linalg.ScaledColumns(w.Left, inverse))
	}
	return b.coefficients(w, point.Rows), w, nil
}
