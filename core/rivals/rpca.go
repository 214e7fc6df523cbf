package rivals

import (
	"cmp"
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// RPCASettings control robust PCA. The zero value is a good start.
type RPCASettings struct {
	// Lambda weighs the error term: the larger, the higher the rank.
	Lambda float64
	// Tol is the relative duality gap to stop at: by default 1e-4 for [RPCA21], and
	// 3e-3 for [RPCA1], or as little as 1e-4 if the error term outweighs ‖L‖*.
	Tol float64
	// MaxIterations is 1000 by default.
	MaxIterations int
}

// RPCA1 minimises ‖L‖* + λ‖S‖₁ subject to X = L + S (Candès, Li, Ma and Wright
// 2011), by default with their λ = 1/√max(d, n). The coefficients are VVᵀ for
// the row space V of L, and the residual is X − L.
func RPCA1(ctx context.Context, x *mat.Dense, settings RPCASettings) (*core.Fit, error) {
	stop, err := settings.stop("rpca1", looseTol)
	if err != nil {
		return nil, err
	}
	return run(ctx, stop.Method, x, 7, func() (*core.Fit, error) {
		d, n := x.Dims()
		problem := pursuitProblem{x: linalg.View(x), lambda: cmp.Or(settings.Lambda, 1/math.Sqrt(float64(max(d, n)))), loose: settings.Tol == 0, gain: 4}
		if d < n {
			problem.x = problem.x.T()
		}
		return pursue(ctx, stop, problem, d < n)
	})
}

// RPCA21 is outlier pursuit (Xu, Caramanis and Sanghavi 2010): [RPCA1] with
// ‖S‖₂,₁, the sum of column norms, in place of ‖S‖₁.
//
// A sample has no error only if its leverage in L is below λ², so by default
// λ² is twice the median leverage in the components of x above its noise.
func RPCA21(ctx context.Context, x *mat.Dense, settings RPCASettings) (*core.Fit, error) {
	stop, err := settings.stop("rpca21", tightTol)
	if err != nil {
		return nil, err
	}
	return run(ctx, stop.Method, x, 9, func() (*core.Fit, error) {
		svd, err := linalg.SVD(x)
		if err != nil {
			return nil, err
		}
		const most = 0.75 // From λ = 1 up, S is always zero.
		d, n := x.Dims()
		signal := svd.Truncated(signalRank(svd.Values, d, n))
		lambda := cmp.Or(settings.Lambda, min(most, math.Sqrt2*positiveQuantile(linalg.RowNorms(signal.Right), 0.5)))

		// Both norms are the same in the basis of x's left singular vectors, which has at most n dimensions.
		coordinates := linalg.View(linalg.ScaledColumns(svd.Right, svd.Values))
		fit, err := pursue(ctx, stop, pursuitProblem{x: coordinates, lambda: lambda, byRows: true, gain: 1}, true)
		if err == nil {
			fit.Residual = linalg.Product(svd.Left, fit.Residual)
		}
		return fit, err
	})
}

func (s RPCASettings) stop(method string, defaultTol float64) (split.Stop, error) {
	return split.Stop{Method: method, Tol: cmp.Or(s.Tol, defaultTol), MaxIterations: cmp.Or(s.MaxIterations, 1000)},
		cmp.Or(checkOptional("lambda", s.Lambda), checkOptional("tol", s.Tol), checkOptional("max-iterations", s.MaxIterations))
}

// pursue solves the problem, whose samples are its rows if it is transposed.
func pursue(ctx context.Context, stop split.Stop, problem pursuitProblem, transposed bool) (*core.Fit, error) {
	defer core.ReportProgress(ctx, stop.Method, 1)
	fit := &core.Fit{Lambda: problem.lambda}
	problem.unit = max(problem.x.MaxAbs(), 0x1p-1000)
	solver, convergence, err := split.Run(ctx, stop,
		func() pursuitSolver { return newPursuit[float32](problem) }, func() pursuitSolver { return newPursuit[float64](problem) })
	if err != nil {
		return nil, err
	}
	fit.Convergence = convergence
	if fit.Objective *= problem.unit; math.IsInf(fit.Objective, 0) {
		return nil, errors.New("the objective overflows: scale the data or lambda down")
	}
	var (
		span     *mat.Dense
		rowSpace linalg.Factors
	)
	if fit.Residual, span = solver.answer(transposed); span != nil {
		if rowSpace, err = linalg.PartialSVD(span, linalg.SVDSettings{Skew: 1e-9}); err != nil {
			return nil, err
		}
	}
	fit.Scores = linalg.ColumnNorms(fit.Residual)
	fit.Coefficients = shapeInteraction(len(fit.Scores), rowSpace.Left, len(rowSpace.Values))
	return fit, nil
}
