package lrr

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// guess sets the point and ρ from a simpler problem, in which ‖W‖* becomes the
// sum of the lengths of W's rows. It needs no product and no eigenproblem.
func (s *splitting[F]) guess() {
	n, r := s.target.Rows, s.target.Cols
	s.point = kernel.NewMatrix[F](n, r)
	s.point.EachRow(func(i int, row []F) {
		kernel.Multiply(row, s.target.Row(i), s.weights)
		s.shifts[i] = math.Sqrt(kernel.Dot(row, row) + s.outside[i]*s.outside[i])
	})
	lengths, poles := s.alternate()

	s.warm = warmStart{values: lengths}
	if s.rho = 2; s.psd {
		s.rho, s.warm.vectors = 2.5, linalg.View(linalg.Identity(r))
		for k := r - 1; k >= 0 && lengths[k] == 0; k-- {
			s.warm.values = lengths[:k]
		}
	}
	if s.dictionary != s.x {
		s.rho /= geometricMean(lengths)
	}
	s.balance.firstRho = s.rho

	// Y is weights²∘target/(poles + shift), and W is Y∘lengths.
	factors := make([]F, r)
	for j, weight := range s.problem.weights {
		factors[j] = F(weight * (lengths[j] + 1/s.rho))
	}
	s.point.EachRow(func(i int, row []F) {
		kernel.DivideShifted(row, row, poles, 0, F(s.shifts[i]))
		kernel.Multiply(row, row, factors)
		s.shifts[i] *= s.rho
	})
}

// alternate finds the lengths of W's rows and those of the errors, each from the
// other. The point holds weights∘target, and the poles are weights²∘lengths.
func (s *splitting[F]) alternate() (lengths []float64, poles []F) {
	const (
		maxRounds = 12
		tol       = 0.02 // of each root
		tiny      = 1e-9 // keeps the poles above zero
	)
	n, r := s.target.Rows, s.target.Cols
	transposed := s.history.nextResidual()
	kernel.Copy(transposed.Resize(r, n), s.target.T())
	weighted, errorPoles, poles := make([]float64, r), make([]F, n), make([]F, r)
	for range maxRounds {
		before := slices.Clone(s.shifts)
		for i, shift := range before {
			errorPoles[i] = F(shift + tiny)
		}
		largest := floats.Max(before) + tiny
		work.Chunks(r, transposed.ChunkRows(), func(from, to int) {
			for j := from; j < to; j++ {
				weighted[j] = findShift(transposed.Row(j), errorPoles, largest, 0, 1/float64(s.squares[j]), weighted[j], tol)
				poles[j] = F(weighted[j] + tiny)
			}
		})
		largest = floats.Max(weighted) + tiny
		s.point.EachRow(func(i int, row []F) {
			s.shifts[i] = findShift(row, poles, largest, s.outside[i], 1, s.shifts[i], tol)
		})
		if floats.Distance(s.shifts, before, 1) <= 0.05*floats.Sum(before) {
			break
		}
	}
	for j, weight := range s.problem.weights {
		weighted[j] /= weight * weight
	}
	return weighted, poles
}

// geometricMean averages the values that are not negligible. For W's singular values
// without a dictionary it is near 1.
func geometricMean(values []float64) float64 {
	var logs, count float64
	floor := 1e-3 * floats.Max(values)
	for _, v := range values {
		if v > floor {
			logs, count = logs+math.Log(v), count+1
		}
	}
	return math.Exp(logs / max(1, count))
}
