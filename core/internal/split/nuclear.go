package split

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Nuclear is the proximal step of the nuclear norm for a tall matrix, through the
// eigenpairs of its Gram matrix. The zero value is ready.
type Nuclear[F kernel.Float] struct {
	// Values are the last result's singular values, and Vectors its right singular vectors, as rows.
	Values  []float64
	Vectors kernel.Matrix[F]

	Tracker[F]
	// shrunk is Vectors, each scaled by the share of its value that is kept.
	shrunk, gram, along kernel.Matrix[F]
	// These serve an eigenproblem that needs float64.
	gram64  kernel.Matrix[float64]
	eigen64 linalg.EigenWork[float64]
}

// Apply sets w to point with its singular values lowered by 1/rho, and returns the sum of those left.
func (n *Nuclear[F]) Apply(w, point kernel.Matrix[F], rho float64) (norm float64, err error) {
	values, vectors, err := n.leadingPairs(point, 1/(rho*rho))
	if err != nil {
		return 0, err
	}
	k := linalg.CountAbove(values, 1/(rho*rho))
	n.Vectors, n.Values = vectors.Top(k), values[:k]
	n.shrunk.Resize(k, point.Cols)
	for i := range k {
		singular := math.Sqrt(values[i])
		values[i] = max(singular-1/rho, math.SmallestNonzeroFloat64)
		kernel.Scale(n.shrunk.Row(i), F(values[i]/singular), n.Vectors.Row(i))
		norm += values[i]
	}
	n.multiply(w, point)
	return norm, nil
}

// leadingPairs returns at least the eigenpairs of the Gram matrix above floor.
func (n *Nuclear[F]) leadingPairs(point kernel.Matrix[F], floor float64) ([]float64, kernel.Matrix[F], error) {
	if values, vectors, err := n.Improve(point, floor); err != nil || values != nil {
		return values, vectors, err
	}
	r := point.Cols
	kernel.GemmPart(kernel.Lower, n.gram.Resize(r, r), 1, point.T(), point, 0)
	// The eigensolver's error is relative to the largest value, and must stay far below floor.
	if kernel.SizeOf[F]() == 4 && len(n.Values) > 0 && kernel.Epsilon[F]()*n.Values[0]*n.Values[0] > 1e-4*floor {
		kernel.Copy(n.gram64.Resize(r, r), n.gram)
		values, vectors, err := linalg.Diagonalise(&n.eigen64, n.gram64, linalg.Above(floor))
		return values, kernel.Clone[F](vectors), err
	}
	return n.Diagonalise(n.gram, floor)
}

// multiply sets w to point·Vectorsᵀ·shrunk, in the cheaper order.
func (n *Nuclear[F]) multiply(w, point kernel.Matrix[F]) {
	samples, r, k := point.Rows, point.Cols, n.Vectors.Rows
	if 4*samples*k < r*(2*samples+k) {
		kernel.Gemm(n.along.Resize(samples, k), 1, point, n.Vectors.T(), 0)
		kernel.Gemm(w, 1, n.along, n.shrunk, 0)
		return
	}
	kernel.SymmetricProduct(n.gram.Resize(r, r), n.Vectors.T(), n.shrunk)
	kernel.Gemm(w, 1, point, n.gram, 0)
}
