package lrr

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// refinedBound returns a lower bound whose error is about the square of the
// sweep's, and leaves its multiplier in s.explicit. It takes the low-rank step's W.
//
// That step's multiplier Y has ‖Y‖₂ ≤ 1, but each sample's part of it is a little too
// long or short for the error's constraint. The sweep's bound loses in proportion.
// Here each is moved onto the constraint along I − YᵀY times the constraint's normal.
// That is within the directions where Y's singular values are below 1, so ‖Y‖₂ hardly grows.
func (s *splitting[F]) refinedBound(w kernel.Matrix[F]) (float64, error) {
	n, r := w.Rows, w.Cols
	y, single := s.explicit.Resize(n, r), kernel.NewMatrix[float32](n, r)
	y.EachRow(func(i int, row []F) {
		kernel.AddScaled(row, s.point.Row(i), -1, w.Row(i))
		kernel.Scale(row, F(s.rho), row)
		kernel.Convert(single.Row(i), row)
	})
	// The moves are small, so their directions need only float32.
	slack := kernel.NewMatrix[float32](r, r)
	kernel.SymmetricProduct(slack, single.T(), single)
	slack.EachRow(func(j int, row []float32) {
		row[j]--
		kernel.Scale(row, float32(-1/s.squares[j]), row)
	})
	directions := kernel.Product(single, slack)

	y.RowChunks(func(from, to int) {
		direction, scaled, scaledDirection := make([]F, r), make([]F, r), make([]F, r)
		for i := from; i < to; i++ {
			row := y.Row(i)
			kernel.Convert(direction, directions.Row(i))
			kernel.Multiply(scaled, row, s.inverse)
			kernel.Multiply(scaledDirection, direction, s.inverse)
			// The move t solves at² + 2bt + c = 0.
			a, b, c := kernel.Dot(scaledDirection, scaledDirection), kernel.Dot(scaled, scaledDirection), kernel.Dot(scaled, scaled)-1
			if b > 0 && b*b > a*c {
				kernel.AddScaled(row, row, F(-c/(b+math.Sqrt(b*b-a*c))), direction)
			} else if c > 0 {
				kernel.Scale(row, F(1/math.Sqrt(1+c)), row)
			}
		}
	})
	norm, err := s.lowRank.(*nuclearStep[F]).SpectralNorm(y)
	if err != nil {
		return 0, err
	}
	kernel.Scale(y.Data, F(1/max(1, norm)), y.Data)
	return split.Dot(y, s.target), nil
}

// forecast predicts the gap that refinedBound would give at the next iteration.
type forecast struct {
	// The estimates of the last two iterations, or 0 where there was none.
	last, before float64
	// correction is the true gap over its estimate, or 0 if none was measured.
	correction float64
	// plainGap is the last gap by the sweep's bound.
	plainGap float64
}

func (f *forecast) observe(estimate, plainGap float64) {
	f.last, f.before, f.plainGap = estimate, f.last, plainGap
}

// correct takes the last iteration's true gap.
func (f *forecast) correct(gap float64) {
	if f.last > 0 {
		f.correction = gap / f.last
	}
}

// isBelow tells whether the next gap should be below tol, at the last rate of progress.
func (f *forecast) isBelow(tol float64) bool {
	return f.last > 0 && f.before > 0 && cmp.Or(f.correction, 1)*f.last*min(1, max(0.1, f.last/f.before)) < tol
}

// estimateRefinedGap returns about the gap of refinedBound, from two sums of the
// same order. It returns 0 where that bound would be no better or save no time.
func (s *splitting[F]) estimateRefinedGap(sums sweepSums, primal float64) float64 {
	step, ok := s.lowRank.(*nuclearStep[F])
	if !ok || sums.dropped > 0 || !s.suitsFloat32 || floats.Max(s.outside) > 0 {
		return 0
	}
	// At full rank there is no room to move, and at a very low one more iterations cost less.
	if rank := len(step.Values); rank == s.target.Cols || step.IsTracking() && 10*rank < s.target.Cols {
		return 0
	}
	return max(4*(sums.misfit-sums.linearised), 60*s.rho*sums.products[0]) / primal
}

// isRefinementDue tells whether the next iteration should reach the tolerance by refinedBound,
// while the sweep's bound would need several more.
func (s *splitting[F]) isRefinementDue() bool {
	return s.forecast.isBelow(s.Tol) && s.forecast.plainGap > 8*s.Tol
}
