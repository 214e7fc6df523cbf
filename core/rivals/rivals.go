// Package rivals holds the baselines of the LRR papers: [PCA],
// robust PCA ([RPCA1], [RPCA21]), sparse subspace clustering ([SSC], [ElasticNet]), and the
// [Gaussian] and [Linear] kernels of plain spectral clustering.
//
// Each returns a [core.Fit], so that any can replace LRR. A setting left
// at zero is chosen from the data, in a way that ignores the data's scale.
package rivals

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// run checks the data, and that there is room for so many copies of it, and then
// calls solve. On cancellation it does not wait for a factorisation to end.
func run(ctx context.Context, method string, x *mat.Dense, copies float64, solve func() (*core.Fit, error)) (*core.Fit, error) {
	if err := cmp.Or(ctx.Err(), core.CheckData(x)); err != nil {
		return nil, err
	}
	d, n := x.Dims()
	what := fmt.Sprintf("%s on %d samples × %d features", method, n, d)
	if err := memory.Check(8*copies*float64(d)*float64(n), what, "use fewer samples or features"); err != nil {
		return nil, err
	}
	fit, err := work.Interruptible(ctx, solve)
	if err != nil {
		return nil, err
	}
	fit.Method, fit.Data = method, x
	return fit, nil
}

// checkOptional refuses a setting that is neither positive nor left at zero.
func checkOptional[T int | float64](name string, value T) error {
	if v := float64(value); !(v >= 0) || math.IsInf(v, 0) {
		return core.Invalidf("%s must be above 0, not %v: or leave it out to have it chosen", name, value)
	}
	return nil
}

// rescaled returns x/unit, whose entries square without overflow or
// underflow. The unit is a power of two, so nothing is rounded.
func rescaled(x *mat.Dense) (scaled *mat.Dense, unit float64) {
	unit = linalg.PowerOfTwoNear(linalg.MaxAbs(x))
	scaled = &mat.Dense{}
	scaled.Scale(1/unit, x)
	return scaled, unit
}

// symmetric returns vectors · diag(values) · vectorsᵀ, which is n × n.
func symmetric(n int, vectors *mat.Dense, values []float64) *core.Factored {
	return &core.Factored{Rows: n, Cols: n, Left: vectors, Right: vectors, Values: values}
}

// shapeInteraction returns VVᵀ for the first rank right singular vectors V.
func shapeInteraction(n int, right *mat.Dense, rank int) *core.Factored {
	if rank == 0 {
		return symmetric(n, nil, nil)
	}
	return symmetric(n, right, slices.Repeat([]float64{1}, rank))
}

// spread picks up to count of n samples, evenly spaced.
func spread(n, count int) []int {
	picked := make([]int, min(n, count))
	for k := range picked {
		picked[k] = k * n / len(picked)
	}
	return picked
}

// positiveQuantile returns a quantile of the values above zero, or 1 if none is.
func positiveQuantile(values []float64, p float64) float64 {
	positive := slices.DeleteFunc(slices.Sorted(slices.Values(values)), func(v float64) bool { return v <= 0 })
	if len(positive) == 0 {
		return 1
	}
	return stat.Quantile(p, stat.Empirical, positive, nil)
}
