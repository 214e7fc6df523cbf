package rivals

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// PCA fits one subspace through the origin. The coefficients are VVᵀ for the
// first rank right singular vectors, and a sample's score is its distance from
// the subspace. Rank 0 keeps the components that stand above the noise, but
// stops before any that describes a single sample, which would hide an outlier.
func PCA(ctx context.Context, x *mat.Dense, rank int) (*core.Fit, error) {
	if err := checkOptional("rank", rank); err != nil {
		return nil, err
	}
	return run(ctx, "pca", x, 4, func() (*core.Fit, error) { return pca(x, rank) })
}

func pca(x *mat.Dense, rank int) (*core.Fit, error) {
	svd, err := linalg.SVD(x)
	if err != nil {
		return nil, err
	}
	d, n := x.Dims()
	if rank == 0 {
		rank = sharedRank(svd.Truncated(signalRank(svd.Values, d, n)).Right)
	}
	// At full rank the residual is zero, and rounding must not rank the samples.
	residual := mat.NewDense(d, n, nil)
	if rank < len(svd.Values) {
		svd = svd.Truncated(rank)
		residual.Copy(x)
		linalg.AddProduct(residual, -1, linalg.ScaledColumns(svd.Left, svd.Values), svd.Right.T())
	}
	return &core.Fit{
		Coefficients: shapeInteraction(n, svd.Right, len(svd.Values)),
		Residual:     residual, Scores: linalg.ColumnNorms(residual),
		Convergence: core.Convergence{Converged: true},
	}, nil
}

// signalRank counts the singular values of a d × n matrix above the optimal
// hard threshold for noise of unknown level (Gavish and Donoho 2014).
func signalRank(values []float64, d, n int) int {
	short := min(d, n)
	if len(values) <= short/2 {
		return len(values)
	}
	aspect := float64(short) / float64(max(d, n))
	factor := ((0.56*aspect-0.95)*aspect+1.82)*aspect + 1.43
	return max(1, linalg.CountAbove(values, factor*values[short/2]))
}

// sharedRank counts the leading right singular vectors that leave no sample
// with a leverage both near 1 and far above the mean.
func sharedRank(right *mat.Dense) int {
	const nearOne, farAbove = 0.8, 3
	n, rank := right.Dims()
	leverages := make([]float64, n)
	for k := range rank {
		for i := range leverages {
			leverages[i] += right.At(i, k) * right.At(i, k)
			if k > 0 && leverages[i] > max(nearOne, farAbove*float64(k+1)/float64(n)) {
				return k
			}
		}
	}
	return rank
}
