package lrr

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// l1Solver is an [l1Splitting] in either precision.
type l1Solver interface {
	split.Solver
	// answer returns Wᵀ, its rank, and the (Q/λ)ᵀ that gave the last lower bound.
	answer() (w *mat.Dense, rank int, multiplier func() *mat.Dense)
}

// splitL1 solves t with an ℓ₁ error.
func (t task) splitL1(ctx context.Context) (*core.Fit, error) {
	features, samples := t.x.Dims()
	if err := memory.Check(8*6*float64(features)*float64(samples), fmt.Sprintf("%s on %d samples × %d features", t.method(), samples, features),
		"use fewer samples or features"); err != nil {
		return nil, err
	}
	b, err := t.newBasis()
	if err != nil {
		return nil, err
	}
	if fit := t.trivialOptimum(b); fit != nil {
		return fit, nil
	}
	if t.Lambda*b.Values[0] > 1e12 {
		return nil, t.lambdaTooLarge()
	}
	solver, convergence, err := split.Run(ctx, t.stop(),
		func() l1Solver { return newL1Splitting[float32](t, b) }, func() l1Solver { return newL1Splitting[float64](t, b) })
	if err != nil {
		return nil, err
	}
	whole, rank, multiplier := solver.answer()
	var w linalg.Factors
	if rank > 0 {
		if w, err = linalg.PartialSVD(whole.T(), linalg.SVDSettings{Rank: rank}); err != nil {
			return nil, err
		}
	}
	fit := &core.Fit{
		Coefficients: b.coefficients(w, samples), Residual: b.residual(t.x, w), ReducedRank: b.reducedRank, Convergence: convergence,
		Multiplier: func() *mat.Dense { return sum(term{t.Lambda, multiplier()}) },
	}
	fit.Scores, fit.Objective = linalg.ColumnNorms(fit.Residual), floats.Sum(w.Values)+t.Lambda*t.errorNorm(fit.Residual)
	return fit, nil
}

// l1Splitting minimises ‖W‖* + ‖E‖₁ subject to USW + E = X, where X and S are
// the task's times λ. It is Douglas–Rachford splitting between the two norms,
// which have a penalty each, and the constraint. Its matrices hold a sample a row.
type l1Splitting[F kernel.Float] struct {
	x, u   kernel.Matrix[F]
	values []F
	size   float64 // ‖X‖₁

	// The points are W + Y/rho and E + Q/sigma, for the multipliers Y and Q.
	pointW, pointE kernel.Matrix[F]
	rho, sigma     float64
	lowRank        split.Nuclear[F]
	w              kernel.Matrix[F]
	norm           float64 // ‖W‖*

	// After Bounds, long/dualNorm is a feasible Q.
	long, short kernel.Matrix[F] // scratch, n × d and n × r
	dualNorm    float64
	measured    uint
}

func newL1Splitting[F kernel.Float](t task, b basis) *l1Splitting[F] {
	d, n := t.x.Dims()
	r := len(b.Values)
	s := &l1Splitting[F]{
		x: kernel.Clone[F](linalg.View(sum(term{t.Lambda, t.x})).T()), u: kernel.Clone[F](linalg.View(b.left())),
		pointW: kernel.NewMatrix[F](n, r), w: kernel.NewMatrix[F](n, r), short: kernel.NewMatrix[F](n, r),
		pointE: kernel.NewMatrix[F](n, d), long: kernel.NewMatrix[F](n, d),
	}
	for _, value := range b.Values {
		s.values = append(s.values, F(t.Lambda*value))
	}
	s.size = split.SumAbs(s.x)
	s.rho, s.sigma = 3, 2.5*float64(d)*float64(n)/s.size
	return s
}

func (s *l1Splitting[F]) Step() (err error) {
	const relaxation = 1.8
	// Each point is reflected in its proximal step: 2E − pointE is pointE − 2Q/σ.
	s.long.EachRow(func(i int, rest []F) {
		x, point := s.x.Row(i), s.pointE.Row(i)
		kernel.Clamp(rest, point, F(1/s.sigma))
		kernel.AddScaled(point, point, -1, x)
		kernel.AddScaled(rest, point, -2, rest)
		// The point moves by relaxation·(X − E) here, and by its part within U below.
		kernel.AddScaled(point, x, 1-relaxation/2, point)
		kernel.AddScaled(point, point, -relaxation/2, rest)
	})
	// The reflections miss the constraint by −long − USW. The projection gives W
	// a share of that along each column of U, and E the rest.
	kernel.Gemm(s.short, -1, s.long, s.u, 0)
	gains := make([]F, len(s.values))
	for j, value := range s.values {
		gains[j] = F(float64(value) / (float64(value)*float64(value) + s.rho/s.sigma))
	}
	s.short.RowChunks(func(from, to int) {
		reflected, scaled := make([]F, len(gains)), make([]F, len(gains))
		for i := from; i < to; i++ {
			row, w, point := s.short.Row(i), s.w.Row(i), s.pointW.Row(i)
			kernel.AddScaled(reflected, w, -1, point)
			kernel.AddScaled(reflected, reflected, 1, w)
			kernel.Multiply(scaled, reflected, s.values)
			kernel.AddScaled(row, row, -1, scaled)
			kernel.Multiply(row, row, gains)
			kernel.AddScaled(row, row, 1, reflected)
			kernel.AddScaled(point, point, relaxation, row)
			kernel.AddScaled(point, point, -relaxation, w)
			kernel.Multiply(row, row, s.values)
		}
	})
	kernel.Gemm(s.pointE, -relaxation, s.short, s.u.T(), 1)
	s.norm, err = s.lowRank.Apply(s.w, s.pointW, s.rho)
	return err
}

func (s *l1Splitting[F]) Bounds() (split.Bounds, error) {
	s.short.EachRow(func(i int, row []F) { kernel.Multiply(row, s.w.Row(i), s.values) })
	kernel.Copy(s.long, s.x)
	kernel.Gemm(s.long, -1, s.short, s.u.T(), 1)
	misfit := split.Norm(s.long)
	primal := s.norm + split.SumAbs(s.long)

	// The error step's multiplier has no entry above 1. It is scaled until ‖SUᵀQ‖₂ ≤ 1 too.
	s.long.EachRow(func(i int, q []F) {
		kernel.Scale(q, F(s.sigma), s.pointE.Row(i))
		kernel.Clamp(q, q, 1)
	})
	kernel.Gemm(s.short, 1, s.long, s.u, 0)
	s.short.EachRow(func(_ int, row []F) { kernel.Multiply(row, row, s.values) })
	norm, err := s.lowRank.SpectralNorm(s.short)
	s.dualNorm = max(1, norm)
	rounding := 4 * kernel.Epsilon[F]() * s.size
	s.adaptSigma(split.Norm(s.long) / misfit)
	return split.Bounds{Primal: primal, Dual: split.Dot(s.long, s.x)/s.dualNorm - rounding}, err
}

// adaptSigma moves σ towards ‖Q‖/‖E‖, keeping E and Q. It does so at doubling intervals, so that the iteration converges.
func (s *l1Splitting[F]) adaptSigma(towards float64) {
	if s.measured++; bits.OnesCount(s.measured) != 1 || math.IsNaN(towards) {
		return
	}
	sigma := min(4*s.sigma, max(s.sigma/4, towards))
	s.pointE.EachRow(func(i int, row []F) { kernel.AddScaled(row, row, F(1/sigma-1/s.sigma), s.long.Row(i)) })
	s.sigma = sigma
}

func (s *l1Splitting[F]) answer() (*mat.Dense, int, func() *mat.Dense) {
	q, dualNorm := s.long, s.dualNorm
	return linalg.Dense(kernel.Clone[float64](s.w)), len(s.lowRank.Values), func() *mat.Dense {
		return sum(term{1 / dualNorm, linalg.Dense(kernel.Clone[float64](q.T()))})
	}
}
