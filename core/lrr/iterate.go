package lrr

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// progress is the state that passes from the iterations in float32 to those in float64.
type progress struct {
	core.Convergence
	rho float64
	// shifts are ρ times the length of each sample's error.
	shifts   []float64
	balance  balance
	forecast forecast
	warm     warmStart
}

// warmStart is the eigenpairs that LRR-PSD's next step starts from, the vectors as rows.
type warmStart struct {
	vectors kernel.Matrix[float64]
	values  []float64
}

// lowRankStep is the proximal step of the term in Z.
type lowRankStep[F kernel.Float] interface {
	// Track makes the step approximate, and faster, whenever its result has a low rank.
	Track(rank, cols int)
	// Apply sets w to the step from point, and returns the nuclear norm of its Z.
	Apply(w, point kernel.Matrix[F], rho float64) (norm float64, err error)
	// Coefficients returns the last step's Z, and W = VᵀZ as factors that share Z's values.
	Coefficients(b basis, point kernel.Matrix[F]) (z *core.Factored, w linalg.Factors, err error)
	// DualNorm returns what s's multiplier must be divided by to meet the term's constraint.
	DualNorm(s *splitting[F]) (float64, error)
}

// splitting is Douglas–Rachford on the point T = W + Y/ρ, where Y is the
// multiplier. A low-rank step from T gives W, an error step from 2W − T gives W′,
// and T moves along the residual W′ − W until the two agree.
type splitting[F kernel.Float] struct {
	*problem
	*progress
	target, point             kernel.Matrix[F]
	weights, squares, inverse []F
	lowRank                   lowRankStep[F]
	history                   anderson[F]

	// The multiplier that proves the gap is, for sample i, inward[i] times its
	// row of T − W within the span, and of length outward[i] outside it.
	inward, outward []float64
	// In the directions of small weight, from firstSmall on, LRR-PSD's symmetry constraint
	// perturbs that multiplier, so the error step's is used there.
	firstSmall int
	// explicit is the multiplier that proves the gap instead, if isExplicit: LRR-PSD's, or that of refinedBound.
	explicit   kernel.Matrix[F]
	isExplicit bool
}

// newSplitting starts from point, or if that is empty, from a guess.
func newSplitting[F kernel.Float](p *problem, state *progress, target, point kernel.Matrix[F]) *splitting[F] {
	s := &splitting[F]{problem: p, progress: state, target: target, point: point, firstSmall: target.Cols}
	s.weights, s.squares = weightsIn[F](p)
	for _, weight := range p.weights {
		s.inverse = append(s.inverse, F(1/weight))
	}
	s.inward, s.outward = make([]float64, target.Rows), make([]float64, target.Rows)
	s.history = anderson[F]{rows: target.Rows, cols: target.Cols, depth: maxDepth}
	if p.isLarge() {
		s.history.depth = 1
	}
	if point.Rows == 0 {
		s.guess()
	}
	s.lowRank = &nuclearStep[F]{progress: state}
	if p.psd {
		s.lowRank = &traceStep[F]{target: target, progress: state}
		s.firstSmall = linalg.CountAbove(p.weights, 1/math.Sqrt(float64(target.Rows)))
	}
	if s.isFloat32() {
		s.lowRank.Track(max(1, floats.Count(func(length float64) bool { return length > 0 }, state.warm.values)), target.Cols)
	} else if p.psd {
		s.explicit.Resize(target.Rows, target.Cols)
	}
	return s
}

func (s *splitting[F]) isFloat32() bool { return kernel.Epsilon[F]() > linalg.Epsilon }

// iterate runs until the gap is within the tolerance, the iterations run out, or
// float32 reaches its rounding error. In float64 it ends at the point whose gap it measured.
func (s *splitting[F]) iterate(ctx context.Context) error {
	least, sinceLeast := math.Inf(1), 0
	for !s.isFloat32() || s.Iterations < s.MaxIterations-1 {
		if err := ctx.Err(); err != nil {
			return err
		}
		w := s.history.nextResidual()
		norm, err := s.lowRank.Apply(w, s.point, s.rho)
		if err != nil {
			return err
		}
		// A new ρ keeps W, but the answer's factors need a step that was taken at that ρ.
		if s.rebalance(w) && !s.isFloat32() {
			continue
		}
		refined, isRefined := 0.0, !s.isFloat32() && s.isRefinementDue()
		if isRefined {
			if refined, err = s.refinedBound(w); err != nil {
				return err
			}
		}
		sums := s.sweep(w)
		primal, dual := norm+sums.misfit, sums.dual
		gap := func() float64 { return max(sums.dropped, primal-dual) / max(primal, math.SmallestNonzeroFloat64) }
		if s.forecast.observe(s.estimateRefinedGap(sums, primal), gap()); isRefined {
			s.forecast.correct(1 - refined/primal)
		}
		if s.isExplicit = s.psd || isRefined && refined > dual; s.isExplicit && !s.psd {
			dual = refined
		} else if !s.isFloat32() && (gap() <= s.Tol || s.Iterations+1 == s.MaxIterations) {
			if dual, err = s.certify(dual); err != nil {
				return err
			}
		}
		s.Objective = primal
		s.stop().Record(ctx, &s.Convergence, gap())
		if s.Converged = !s.isFloat32() && s.Gap <= s.Tol; s.Converged || s.Iterations == s.MaxIterations {
			return nil
		}
		s.balance.observe(sums.misfit-sums.linearised, norm+sums.linearised-min(dual, sums.dual))
		s.history.advance(s.point, sums.products)

		residual := s.rho * math.Sqrt(sums.products[0]/max(1, norm))
		if sinceLeast++; residual < 0.9*least {
			least, sinceLeast = residual, 0
		}
		nearTol := s.Gap < max(1.5*s.Tol, 2e-6)
		atRoundingError := residual < 3e-6 || residual < 1e-4*s.rho && sinceLeast > 8 || s.rho > 100*s.balance.firstRho
		if s.isFloat32() && (nearTol || s.isRefinementDue() || atRoundingError || sinceLeast > 40) {
			return nil
		}
	}
	return nil
}

// certify makes sure that the multiplier is feasible, and returns its objective.
func (s *splitting[F]) certify(dual float64) (float64, error) {
	norm, err := s.lowRank.DualNorm(s)
	if err != nil {
		return 0, err
	}
	kernel.Scale(s.explicit.Data, F(1/norm), s.explicit.Data)
	floats.Scale(1/norm, s.inward)
	floats.Scale(1/norm, s.outward)
	return dual / norm, nil
}

// rebalance changes ρ if that is due, keeping W and Y.
func (s *splitting[F]) rebalance(w kernel.Matrix[F]) (changed bool) {
	rho := s.balance.next(s.rho)
	if rho == s.rho {
		return false
	}
	s.point.EachRow(func(i int, row []F) {
		kernel.AddScaled(row, row, -1, w.Row(i))
		kernel.AddScaled(row, w.Row(i), F(s.rho/rho), row)
	})
	floats.Scale(rho/s.rho, s.shifts)
	s.rho = rho
	s.history.reset()
	return true
}
