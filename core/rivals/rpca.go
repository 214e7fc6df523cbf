package rivals

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/shrink"
	"github.com/lrrlab/lrrlab/internal/linalg"
)

// RPCASettings control robust PCA. The zero value is a good start.
type RPCASettings struct {
	// Lambda weighs the error term: the larger, the higher the rank.
	Lambda float64
	// Tol is the relative duality gap to stop at, 1e-4 by default.
	Tol float64
	// MaxIterations is 1000 by default.
	MaxIterations int
}

// RPCA1 minimises ‖L‖* + λ‖S‖₁ subject to X = L + S (Candès, Li, Ma and Wright
// 2011), by default with their λ = 1/√max(d, n). The coefficients are VVᵀ for
// the row space V of L, and the residual is S.
func RPCA1(ctx context.Context, x *mat.Dense, settings RPCASettings) (*core.Fit, error) {
	return robustPCA(ctx, x, settings, errorModel{
		method: "rpca1",
		shrink: shrink.Entries,
		norm:   func(s *mat.Dense) float64 { return floats.Norm(s.RawMatrix().Data, 1) },
		lambda: func(_ linalg.Factors, d, n int) float64 { return 1 / math.Sqrt(float64(max(d, n))) },
	})
}

// RPCA21 is outlier pursuit (Xu, Caramanis and Sanghavi 2010): [RPCA1] with
// ‖S‖₂,₁, the sum of column norms, in place of ‖S‖₁.
//
// A sample is left whole only if its leverage in L is below λ², so by default
// λ² is twice the median leverage in the components of x above its noise.
func RPCA21(ctx context.Context, x *mat.Dense, settings RPCASettings) (*core.Fit, error) {
	return robustPCA(ctx, x, settings, errorModel{
		method: "rpca21",
		shrink: shrink.Columns,
		norm:   func(s *mat.Dense) float64 { return floats.Sum(linalg.ColumnNorms(s)) },
		lambda: func(svd linalg.Factors, d, n int) float64 {
			const most = 0.75 // From λ = 1 up, S is always zero.
			signal := svd.Truncated(signalRank(svd.Values, d, n))
			return min(most, math.Sqrt2*positiveQuantile(linalg.RowNorms(signal.Right), 0.5))
		},
	})
}

// errorModel holds what differs between the two robust PCAs.
type errorModel struct {
	method string
	shrink func(a *mat.Dense, tau float64) *mat.Dense
	norm   func(s *mat.Dense) float64
	lambda func(svd linalg.Factors, d, n int) float64
}

func robustPCA(ctx context.Context, x *mat.Dense, s RPCASettings, model errorModel) (*core.Fit, error) {
	err := cmp.Or(checkOptional("lambda", s.Lambda), checkOptional("tol", s.Tol), checkOptional("max-iterations", s.MaxIterations))
	if err != nil {
		return nil, err
	}
	return run(ctx, model.method, x, 10, func() (*core.Fit, error) { return pursue(ctx, x, s, model) })
}

func pursue(ctx context.Context, x *mat.Dense, s RPCASettings, model errorModel) (*core.Fit, error) {
	scaled, unit := rescaled(x)
	svd, err := linalg.SVD(scaled)
	if err != nil {
		return nil, err
	}
	d, n := x.Dims()
	fit := &core.Fit{Lambda: cmp.Or(s.Lambda, model.lambda(svd, d, n))}
	p := &pursuit{
		errorModel: model, x: scaled, weight: fit.Lambda,
		penalty: float64(len(svd.Values)) / floats.Sum(svd.Values),
		state:   mat.NewDense(d, n, nil), rest: mat.NewDense(d, n, nil), dual: mat.NewDense(d, n, nil),
	}
	if fit.Convergence, err = p.solve(ctx, cmp.Or(s.Tol, 1e-4), cmp.Or(s.MaxIterations, 1000)); err != nil {
		return nil, err
	}
	p.sparse.Scale(unit, p.sparse)
	fit.Objective *= unit
	fit.Coefficients = shapeInteraction(n, p.lowRank.Right, len(p.lowRank.Values))
	fit.Residual, fit.Scores = p.sparse, linalg.ColumnNorms(p.sparse)
	if math.IsInf(fit.Objective, 0) {
		return nil, errors.New("the objective overflows: scale the data or lambda down")
	}
	return fit, nil
}

// pursuit splits x into lowRank + sparse by relaxed Douglas–Rachford steps.
type pursuit struct {
	errorModel
	x               *mat.Dense
	weight, penalty float64
	// state is L + Y/penalty at the fixed point, rest is X − L, and dual is Y.
	state, rest, dual *mat.Dense
	lowRank           linalg.Factors
	sparse            *mat.Dense
}

func (p *pursuit) solve(ctx context.Context, tol float64, maxIterations int) (c core.Convergence, err error) {
	defer core.ReportProgress(ctx, p.method, 1)
	for !c.Converged && c.Iterations < maxIterations {
		if err := cmp.Or(ctx.Err(), p.shrinkBoth(tol)); err != nil {
			return c, err
		}
		c.Iterations++
		c.Objective = floats.Sum(p.lowRank.Values) + p.weight*p.norm(p.rest)
		bound := floats.Dot(p.dual.RawMatrix().Data, p.x.RawMatrix().Data)
		// The bound holds only once Y has norm 1. That is costly to check, and
		// can only widen the gap, so it waits until the gap looks closed.
		if c.Objective-bound < tol*c.Objective || c.Iterations == maxIterations {
			norm, err := linalg.SpectralNorm(p.dual)
			if err != nil {
				return c, err
			}
			bound /= max(1, norm)
		}
		c.Gap = max(0, 1-bound/c.Objective)
		c.Converged = c.Gap < tol
		c.History = append(c.History, c.Gap)
		core.ReportProgress(ctx, p.method, min(0.99, max(0, math.Log(slices.Min(c.History))/math.Log(tol))))
		p.advance(c.Iterations)
	}
	return c, nil
}

func (p *pursuit) shrinkBoth(tol float64) (err error) {
	// Singular vectors a little better than the tolerance cost half as much as exact ones.
	if p.lowRank, err = linalg.PartialSVD(p.state, linalg.SVDSettings{Floor: 1 / p.penalty, Skew: tol / 1e4}); err != nil {
		return err
	}
	floats.AddConst(-1/p.penalty, p.lowRank.Values)
	p.rest.Copy(p.x)
	if l := p.lowRank; l.Values != nil {
		linalg.AddProduct(p.rest, -1, linalg.ScaledColumns(l.Left, l.Values), l.Right.T())
	}
	linalg.EachRow(p.dual, func(i int, reflected []float64) {
		x, rest, state := p.x.RawRowView(i), p.rest.RawRowView(i), p.state.RawRowView(i)
		for j := range reflected {
			reflected[j] = 2*rest[j] - x[j] + state[j]
		}
	})
	p.sparse = p.shrink(p.dual, p.weight/p.penalty)
	linalg.EachRow(p.dual, func(i int, dual []float64) {
		for j, s := range p.sparse.RawRowView(i) {
			dual[j] = p.penalty * (dual[j] - s)
		}
	})
	return nil
}

// advance moves the state on. Early on it also steers the penalty towards
// ‖Y‖/‖S‖, near which the fewest iterations are needed.
func (p *pursuit) advance(iteration int) {
	const relaxation, steerEvery, steerUntil = 1.6, 5, 50
	last := p.penalty
	if iteration%steerEvery == 0 && iteration <= steerUntil {
		if size := p.sparse.Norm(2); size > 0 {
			p.penalty = max(last/4, min(last*4, p.dual.Norm(2)/size))
		}
	}
	keep := last / p.penalty
	linalg.EachRow(p.state, func(i int, state []float64) {
		x, rest, sparse := p.x.RawRowView(i), p.rest.RawRowView(i), p.sparse.RawRowView(i)
		for j := range state {
			lowRank := x[j] - rest[j]
			state[j] = lowRank + keep*(state[j]-lowRank+relaxation*(rest[j]-sparse[j]))
		}
	})
}
