package rivals

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// DefaultCandidates is the default of Candidates in [SSCSettings] and [ElasticNetSettings].
const DefaultCandidates = 1024

// SSCSettings control [SSC]. The zero value is a good start.
type SSCSettings struct {
	// Lambda weighs the error term: the larger, the more coefficients.
	Lambda float64
	// Alpha gives an unset Lambda as a multiple, 20 by default, of the least
	// at which 95% of the samples get a coefficient. Elhamifar and Vidal (2013)
	// ask that of every sample, which lets one nearly blank sample decide.
	Alpha float64
	// Candidates limits the samples that may explain each one to so many near it,
	// if there are over three times as many in all. That makes time linear, not quadratic.
	Candidates int
}

// SSC is sparse subspace clustering (Elhamifar and Vidal 2009): it minimises
// ‖Z‖₁ + (λ/2)‖X − XZ‖²_F subject to diag Z = 0. Each column is solved exactly among its
// candidates by an active-set method, and Gap is the duality gap that rounding leaves there.
func SSC(ctx context.Context, x *mat.Dense, s SSCSettings) (*core.Fit, error) {
	if err := cmp.Or(checkOptional("lambda", s.Lambda), checkOptional("alpha", s.Alpha), checkOptional("candidates", s.Candidates)); err != nil {
		return nil, err
	}
	return run(ctx, "ssc", x, 6, func() (*core.Fit, error) {
		coder, unit, err := newSparseCoder("ssc", x, s.Candidates)
		if err != nil {
			return nil, err
		}
		limit := 1 / s.Lambda / unit / unit
		if s.Lambda == 0 {
			limit = weakestCorrelation(coder.samples) / cmp.Or(s.Alpha, 20)
		}
		if err := coder.fixLimit(limit); err != nil {
			return nil, err
		}
		return coder.fit(ctx, x, cmp.Or(s.Lambda, min(math.MaxFloat64, 1/limit/unit/unit)), 1)
	})
}

// ElasticNetSettings control [ElasticNet]. The zero value is a good start.
type ElasticNetSettings struct {
	// Lambda weighs the error term of every sample.
	Lambda float64
	// Alpha, if Lambda is unset, gives each sample a λ of its own: this multiple, 50
	// by default, of the least at which it gets a coefficient.
	Alpha float64
	// Tau is the share of the ℓ₁ norm, 0.9 by default: the smaller, the more coefficients.
	Tau float64
	// Candidates is as in [SSCSettings].
	Candidates int
}

// ElasticNet is elastic-net subspace clustering (You, Li, Robinson and Vidal 2016):
// [SSC] with τ‖Z‖₁ + ((1 − τ)/2)‖Z‖²_F in place of ‖Z‖₁, which connects each subspace better.
func ElasticNet(ctx context.Context, x *mat.Dense, s ElasticNetSettings) (*core.Fit, error) {
	if err := cmp.Or(checkOptional("lambda", s.Lambda), checkOptional("alpha", s.Alpha), checkOptional("candidates", s.Candidates)); err != nil {
		return nil, err
	}
	tau, alpha := cmp.Or(s.Tau, 0.9), cmp.Or(s.Alpha, 50)
	if !(tau >= 0.01 && tau <= 1) || alpha < 1 || alpha > 1e9 {
		return nil, core.Invalidf("tau must be from 0.01 to 1 and alpha from 1 to 1e9, not %v and %v", tau, alpha)
	}
	return run(ctx, "ensc", x, 6, func() (*core.Fit, error) {
		coder, unit, err := newSparseCoder("ensc", x, s.Candidates)
		if err != nil {
			return nil, err
		}
		// A sample that correlates with no other gets no coefficient, and counts as 0 in the objective.
		rounding := roundingCorrelation(coder.samples)
		coder.ridge, coder.limit = (1-tau)/tau, func(strongest float64) float64 {
			if strongest < rounding {
				return 1e100
			}
			return strongest / alpha
		}
		if s.Lambda > 0 {
			if err := coder.fixLimit(tau / s.Lambda / unit / unit); err != nil {
				return nil, err
			}
		}
		return coder.fit(ctx, x, s.Lambda, tau)
	})
}

// newSparseCoder returns a coder of x/unit.
func newSparseCoder(method string, x *mat.Dense, candidates int) (coder *sparseCoder, unit float64, err error) {
	scaled, unit := rescaled(x)
	samples, err := shortestRows(scaled)
	return &sparseCoder{method: method, samples: samples, poolSize: cmp.Or(candidates, DefaultCandidates)}, unit, err
}

// fixLimit gives every sample the same limit.
func (s *sparseCoder) fixLimit(limit float64) error {
	if limit < 1e-100 || limit > 1e100 {
		return core.Invalidf("lambda is far too large or small for the data: leave it out to have it chosen")
	}
	s.limit = func(float64) float64 { return limit }
	return nil
}

// fit encodes the samples of x. The fit's objective is the coder's times weight.
func (s *sparseCoder) fit(ctx context.Context, x *mat.Dense, lambda, weight float64) (*core.Fit, error) {
	codes, err := s.encode(ctx)
	if err != nil {
		return nil, err
	}
	fit := &core.Fit{Lambda: lambda}
	z := &core.Sparse{Rows: len(codes), Columns: make([]core.SparseColumn, len(codes))}
	var bound float64
	for j, c := range codes {
		z.Columns[j] = c.column
		fit.Objective += weight * c.objective
		bound += weight * c.bound
		fit.Iterations = max(fit.Iterations, c.rounds)
	}
	fit.Gap = max(0, 1-bound/fit.Objective)
	fit.Converged = fit.Gap < 1e-4
	fit.Coefficients, fit.Residual = z, unexplained(x, z)
	fit.Scores = linalg.ColumnNorms(fit.Residual)
	return fit, nil
}

// shortestRows returns a row per sample, with the samples' inner products and
// no more entries than there are samples.
func shortestRows(x *mat.Dense) (*mat.Dense, error) {
	if d, n := x.Dims(); d <= n {
		return linalg.Transposed(x), nil
	}
	svd, err := linalg.SVD(x)
	if err != nil {
		return nil, err
	}
	return linalg.ScaledColumns(svd.Right, svd.Values), nil
}

// weakestCorrelation estimates the fifth percentile of maxⱼ|xᵢᵀxⱼ| over the samples i.
func weakestCorrelation(samples *mat.Dense) float64 {
	probes := spread(samples.RawMatrix().Rows, 4*samplesPerBlock)
	strongest := make([]float64, len(probes))
	work.Chunks(len(probes), samplesPerBlock, func(from, to int) {
		products := linalg.Product(linalg.SelectRows(samples, probes[from:to]), samples.T())
		for k, i := range probes[from:to] {
			products.Set(k, i, 0)
			strongest[from+k] = largest(products.RawRowView(k))
		}
	})
	floor := roundingCorrelation(samples)
	return positiveQuantile(slices.DeleteFunc(strongest, func(v float64) bool { return v < floor }), 0.05)
}

// roundingCorrelation bounds the correlations of orthogonal and blank samples, which are only rounding error.
func roundingCorrelation(samples *mat.Dense) float64 {
	longest := slices.Max(linalg.RowNorms(samples))
	return 1e-12 * longest * longest
}

// unexplained returns X − XZ.
func unexplained(x *mat.Dense, z *core.Sparse) *mat.Dense {
	samples, residuals := linalg.Transposed(x), linalg.Transposed(x)
	linalg.EachRow(residuals, func(j int, residual []float64) {
		for k, atom := range z.Columns[j].Index {
			kernel.AddScaled(residual, residual, -z.Columns[j].Values[k], samples.RawRowView(atom))
		}
	})
	return linalg.Transposed(residuals)
}
