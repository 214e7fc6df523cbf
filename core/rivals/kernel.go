package rivals

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// Linear gives the kernel XᵀX, over its largest eigenvalue, as coefficients.
// It has no outlier scores.
func Linear(ctx context.Context, x *mat.Dense) (*core.Fit, error) {
	return run(ctx, "linear", x, 3, func() (*core.Fit, error) {
		svd, err := linalg.SVD(x)
		if err != nil {
			return nil, err
		}
		return kernelFit(x, svd.Right, squares(svd.Values, svd.Values[0])), nil
	})
}

// GaussianSettings control [Gaussian]. The zero value is a good start.
type GaussianSettings struct {
	// Sigma is the kernel's width. By default it is the median distance from
	// a landmark to its seventh nearest (after Zelnik-Manor and Perona 2004).
	Sigma float64
	// Landmarks is the most samples for which the kernel is exact, 1000 by
	// default. Beyond it, the kernel is interpolated from this many samples
	// by Nyström's method.
	Landmarks int
}

// Gaussian gives the kernel exp(−‖xᵢ − xⱼ‖²/2σ²) as coefficients. It has no
// outlier scores.
func Gaussian(ctx context.Context, x *mat.Dense, s GaussianSettings) (*core.Fit, error) {
	if err := cmp.Or(checkOptional("sigma", s.Sigma), checkOptional("landmarks", s.Landmarks)); err != nil {
		return nil, err
	}
	return run(ctx, "gaussian", x, 2, func() (*core.Fit, error) { return gaussian(ctx, x, s) })
}

func gaussian(ctx context.Context, x *mat.Dense, s GaussianSettings) (*core.Fit, error) {
	_, n := x.Dims()
	landmarks := spread(n, cmp.Or(s.Landmarks, 1000))
	m := float64(len(landmarks))
	what := fmt.Sprintf("a Gaussian kernel of %d samples × %d landmarks", n, len(landmarks))
	if err := memory.Check(8*m*(3*float64(n)+3*m), what, "use fewer, as in gaussian:landmarks=200"); err != nil {
		return nil, err
	}

	kernel, unit := squaredDistances(x, landmarks)
	width := cmp.Or(s.Sigma/unit, localWidth(linalg.SelectRows(kernel, landmarks)))
	linalg.EachRow(kernel, func(_ int, row []float64) {
		for k, squared := range row {
			row[k] = math.Exp(-squared / width / width / 2)
		}
	})
	vectors, values, err := interpolate(ctx, kernel, landmarks)
	if err != nil {
		return nil, err
	}
	return kernelFit(x, vectors, values), nil
}

// squaredDistances compares every sample with each landmark, in the unit returned.
func squaredDistances(x *mat.Dense, landmarks []int) (*mat.Dense, float64) {
	scaled, unit := rescaled(x)
	// A large common offset would cancel the distances away.
	linalg.EachRow(scaled, func(_ int, row []float64) {
		origin := row[0]
		for j := range row {
			row[j] -= origin
		}
	})
	samples, lengths := linalg.Transposed(scaled), squares(linalg.ColumnNorms(scaled), 1)
	distances := linalg.Product(samples, linalg.SelectRows(samples, landmarks).T())
	linalg.EachRow(distances, func(i int, row []float64) {
		const rounding = 1e-13
		for k, j := range landmarks {
			if row[k] = lengths[i] + lengths[j] - 2*row[k]; row[k] < rounding*lengths[i] {
				row[k] = 0
			}
		}
	})
	return distances, unit
}

// localWidth sorts the rows of squared. Copies of a sample are not its neighbours.
func localWidth(squared *mat.Dense) float64 {
	const neighbour = 7
	reach := make([]float64, squared.RawMatrix().Rows)
	linalg.EachRow(squared, func(i int, row []float64) {
		slices.Sort(row)
		copies, _ := slices.BinarySearch(row, math.SmallestNonzeroFloat64)
		reach[i] = row[min(len(row), copies+neighbour)-1]
	})
	return math.Sqrt(positiveQuantile(reach, 0.5))
}

// interpolate returns the eigenpairs of CW⁺Cᵀ, where C holds a kernel's columns
// for the landmarks and W holds C's rows for them.
func interpolate(ctx context.Context, c *mat.Dense, landmarks []int) (vectors *mat.Dense, values []float64, err error) {
	const negligible = 1e-9 // beside the kernel's diagonal of ones
	w, err := linalg.SymEigenAbove(linalg.SelectRows(c, landmarks), negligible)
	if err := cmp.Or(err, ctx.Err()); err != nil || c.RawMatrix().Rows == len(landmarks) {
		return w.Vectors, w.Values, err
	}
	inverseRoots := make([]float64, len(w.Values))
	for k, value := range w.Values {
		inverseRoots[k] = 1 / math.Sqrt(value)
	}
	svd, err := linalg.SVDAbove(linalg.Product(c, linalg.ScaledColumns(w.Vectors, inverseRoots)), math.Sqrt(1e-6*w.Values[0]))
	return svd.Left, squares(svd.Values, 1), err
}

func squares(values []float64, unit float64) []float64 {
	squared := make([]float64, len(values))
	for k, value := range values {
		squared[k] = (value / unit) * (value / unit)
	}
	return squared
}

func kernelFit(x, vectors *mat.Dense, values []float64) *core.Fit {
	_, n := x.Dims()
	return &core.Fit{Coefficients: symmetric(n, vectors, values), Convergence: core.Convergence{Converged: true}}
}
