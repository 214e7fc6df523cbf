package lrr

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// sweepSums are totals over the samples.
type sweepSums struct {
	// misfit is the error term at W.
	misfit float64
	// dropped is the part of it that E will leave out, in samples with no error.
	dropped float64
	// dual is the dual objective at the multiplier that the sweep leaves.
	dual float64
	// linearised is the inner product of that error with the error step's multiplier, which equals misfit at the optimum.
	linearised float64
	// products are the inner products of the residual with itself and those before it.
	products [maxDepth + 1]float64
}

// sweep takes the error step for every sample, and overwrites w with the residual.
func (s *splitting[F]) sweep(w kernel.Matrix[F]) (total sweepSums) {
	size := w.ChunkRows()
	parts, earlier := make([]sweepSums, 1+w.Rows/size), s.history.recent()
	w.RowChunks(func(from, to int) {
		var sums sweepSums
		r := w.Cols
		scratch, chunk := make([]F, 3*r), w.Data[from*r:to*r]
		for i := from; i < to; i++ {
			s.errorStep(i, w.Data[i*r:][:r], scratch, &sums)
		}
		for age, residual := range earlier {
			sums.products[age] = kernel.Dot(chunk, residual.Data[from*r:])
		}
		parts[from/size] = sums
	})
	for _, part := range parts {
		total.misfit += part.misfit
		total.dropped += part.dropped
		total.dual += part.dual
		total.linearised += part.linearised
		floats.Add(total.products[:], part.products[:])
	}
	return total
}

func (s *splitting[F]) errorStep(i int, w, scratch []F, sums *sweepSums) {
	r, target, outside := len(w), s.target.Row(i), s.outside[i]
	excess, y, scaled := scratch[:r], scratch[r:2*r], scratch[2*r:]
	kernel.AddScaled(excess, s.point.Data[i*r:], -1, w)
	kernel.AddScaled(y, target, -1, w)
	kernel.Multiply(scaled, y, s.weights)
	misfit := math.Sqrt(kernel.Dot(scaled, scaled) + outside*outside)
	sums.misfit += misfit

	// The step's multiplier, over ρ, is weights∘b/(weights² + shift) for this b.
	kernel.AddScaled(y, y, 1, excess)
	kernel.Multiply(y, y, s.weights)
	shift := findShift(y, s.squares, s.problem.weights[0]*s.problem.weights[0], outside, 1/s.rho, s.shifts[i], 4*math.Sqrt(kernel.Epsilon[F]()))
	kernel.DivideShifted(y, y, s.squares, 0, F(shift))
	if sums.linearised += s.rho * kernel.Dot(y, scaled); outside > 0 {
		sums.linearised += s.rho * outside * outside / shift
	}
	kernel.Multiply(y, y, s.weights)
	kernel.AddScaled(w, y, -1, excess)
	if s.shifts[i] = shift; shift == 0 {
		sums.dropped += misfit
	}

	// The low-rank step's multiplier, ρ·excess, has ‖Y‖₂ ≤ 1, and keeps it when its
	// columns are shortened to meet the error's constraint. That gives a lower bound.
	copy(excess[s.firstSmall:], y[s.firstSmall:])
	kernel.Multiply(scaled, excess, s.inverse)
	length, gain := s.rho*math.Sqrt(kernel.Dot(scaled, scaled)), s.rho*kernel.Dot(excess, target)
	share := 1 / max(1, length)
	if outside > 0 {
		share = min(1, max(0, gain)/(length*math.Hypot(gain, outside*length)+math.SmallestNonzeroFloat64))
		s.outward[i] = math.Sqrt(max(0, 1-share*length*share*length))
	}
	if s.inward[i] = s.rho * share; s.psd && !s.isFloat32() {
		kernel.Scale(s.explicit.Row(i), F(s.inward[i]), excess)
	}
	sums.dual += share*gain + s.outward[i]*outside
}

// findShift returns the least t ≥ 0 at which (b/(poles + t), outside/t) is no
// longer than radius. The reciprocal of that length is concave and nearly linear
// in t, so Newton's method converges in a step or two from a good guess. It
// takes one more step, which squares the error, once it is within tol.
func findShift[F kernel.Float](b, poles []F, largestPole, outside, radius, guess, tol float64) float64 {
	floor := max(outside/radius, math.Sqrt(kernel.Dot(b, b))/radius-largestPole)
	t := max(floor, guess)
	for range 100 {
		_, squared, slope := kernel.PoleSums(b, poles, 0, F(t))
		if outside > 0 {
			q := outside / t
			squared, slope = squared+q*q, slope+q*q/t
		}
		if slope == 0 {
			return floor
		}
		excess := math.Sqrt(squared)/radius - 1
		next := max(floor, t+excess*squared/slope)
		if next == t || math.Abs(excess) < tol {
			return next
		}
		t = next
	}
	return t
}
