package lrr

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// multiSolver is a [multiSplitting] in either precision.
type multiSolver interface {
	split.Solver
	// answer returns S, and each view's XZ.
	answer() (joint *mat.Dense, fitted []*mat.Dense)
}

// multiSplitting is Douglas–Rachford splitting on two copies of each Zᵀ, one for
// the nuclear norm and one for the term in S. The error step makes them agree.
type multiSplitting[F kernel.Float] struct {
	views []*viewSplitting[F]
	alpha float64
	// rho and sigma are the penalties of the low-rank and the sparse copies.
	rho, sigma float64
	// share is the part of each entry of the sparse points that their step removes.
	share kernel.Matrix[F]
	// joint is S, as of the last Bounds.
	joint kernel.Matrix[F]
}

type viewSplitting[F kernel.Float] struct {
	*problem
	v                kernel.Matrix[F]
	weights, squares []F
	shifts           []float64

	lowPoint, sparsePoint kernel.Matrix[F]
	lowRank               split.Nuclear[F]
	z                     kernel.Matrix[F] // the low-rank step's result
	norm                  float64          // ‖Z‖*

	// y·Vᵀ·(ρ + σ) is the error step's multiplier, XᵀQ transposed.
	y, square, short kernel.Matrix[F]
}

func newMultiSplitting[F kernel.Float](problems []*problem, alpha float64) *multiSplitting[F] {
	n := problems[0].target.Rows
	square := func() kernel.Matrix[F] { return kernel.NewMatrix[F](n, n) }
	s := &multiSplitting[F]{alpha: alpha, rho: 2, sigma: 0.15 * alpha * float64(n), share: square(), joint: square()}
	for _, p := range problems {
		view := &viewSplitting[F]{
			problem: p, v: kernel.Clone[F](p.target), shifts: make([]float64, n),
			lowPoint: square(), sparsePoint: square(), z: square(), square: square(),
			y: kernel.NewMatrix[F](n, p.target.Cols), short: kernel.NewMatrix[F](n, p.target.Cols),
		}
		view.weights, view.squares = weightsIn[F](p)
		if kernel.SizeOf[F]() == 4 {
			view.lowRank.Track(0, n)
		}
		s.views = append(s.views, view)
	}
	return s
}

func (s *multiSplitting[F]) eachView(do func(k int, view *viewSplitting[F]) error) error {
	return work.Each(context.Background(), len(s.views), func(k int) error { return do(k, s.views[k]) })
}

// jointLengths sets dst to √(Σₖ Mₖ²), entry by entry, for the matrix M that pick gives of each view.
func (s *multiSplitting[F]) jointLengths(dst kernel.Matrix[F], pick func(*viewSplitting[F]) kernel.Matrix[F]) {
	dst.EachRow(func(i int, lengths []F) {
		clear(lengths)
		squares := s.views[0].square.Row(i)
		for _, view := range s.views {
			kernel.Multiply(squares, pick(view).Row(i), pick(view).Row(i))
			kernel.AddScaled(lengths, lengths, 1, squares)
		}
		kernel.Sqrt(lengths)
	})
}

func (s *multiSplitting[F]) Step() error {
	err := s.eachView(func(_ int, view *viewSplitting[F]) (err error) {
		view.advance(s.share, s.rho, s.sigma)
		view.norm, err = view.lowRank.Apply(view.z, view.lowPoint, s.rho)
		return err
	})
	s.jointLengths(s.share, func(view *viewSplitting[F]) kernel.Matrix[F] { return view.sparsePoint })
	thresholds := slices.Repeat([]F{F(s.alpha / s.sigma)}, s.share.Cols)
	s.share.EachRow(func(_ int, row []F) {
		kernel.DivideShifted(row, thresholds, row, 0, 0)
		kernel.Clamp(row, row, 1)
	})
	return err
}

// advance takes the error step from the mean of the reflected points, and moves both points.
func (v *viewSplitting[F]) advance(share kernel.Matrix[F], rho, sigma float64) {
	const relaxation = 1.6
	low, sparse := F(rho/(rho+sigma)), F(sigma/(rho+sigma))
	v.square.EachRow(func(i int, mean []F) {
		z, lowPoint, sparsePoint := v.z.Row(i), v.lowPoint.Row(i), v.sparsePoint.Row(i)
		kernel.Multiply(mean, sparsePoint, share.Row(i))
		kernel.AddScaled(mean, sparsePoint, -1, mean) // the sparse copy
		kernel.AddScaled(sparsePoint, sparsePoint, -relaxation, mean)
		kernel.AddScaled(lowPoint, lowPoint, -relaxation, z)
		kernel.Scale(mean, (2-relaxation)*sparse, mean)
		kernel.AddScaled(mean, mean, -sparse, sparsePoint)
		kernel.AddScaled(mean, mean, (2-relaxation)*low, z)
		kernel.AddScaled(mean, mean, -low, lowPoint)
	})
	v.weightedMisfit(v.y, v.square)
	largest := v.problem.weights[0] * v.problem.weights[0]
	v.y.EachRow(func(i int, y []F) {
		v.shifts[i] = findShift(y, v.squares, largest, 0, 1/(rho+sigma), v.shifts[i], 4*math.Sqrt(kernel.Epsilon[F]()))
		kernel.DivideShifted(y, y, v.squares, 0, F(v.shifts[i]))
		kernel.Multiply(y, y, v.weights)
	})
	kernel.Gemm(v.square, 1, v.y, v.v.T(), 1)
	kernel.AddScaled(v.lowPoint.Data, v.lowPoint.Data, relaxation, v.square.Data)
	kernel.AddScaled(v.sparsePoint.Data, v.sparsePoint.Data, relaxation, v.square.Data)
}

// weightedMisfit sets dst to (V − z·V)∘weights, whose rows are as long as the columns of λ(X − Xzᵀ).
func (v *viewSplitting[F]) weightedMisfit(dst, z kernel.Matrix[F]) {
	kernel.Copy(dst, v.v)
	kernel.Gemm(dst, -1, z, v.v, 1)
	dst.EachRow(func(_ int, row []F) { kernel.Multiply(row, row, v.weights) })
}

// Bounds splits each view's XᵀQ into the sparse step's multiplier, which is
// feasible, and a rest. It scales both until the rest has a spectral norm of 1.
func (s *multiSplitting[F]) Bounds() (split.Bounds, error) {
	primals, duals := make([]float64, len(s.views)), make([]float64, len(s.views))
	err := s.eachView(func(k int, view *viewSplitting[F]) error {
		view.weightedMisfit(view.short, view.z)
		primals[k] = view.norm + split.SumRows(view.short, func(_ int, row []F) float64 { return math.Sqrt(kernel.Dot(row, row)) })
		view.square.EachRow(func(i int, row []F) { kernel.Multiply(row, view.sparsePoint.Row(i), s.share.Row(i)) })
		kernel.Gemm(view.square, F(s.rho+s.sigma), view.y, view.v.T(), F(-s.sigma))
		norm, err := view.lowRank.SpectralNorm(view.square)
		duals[k] = (s.rho + s.sigma) * split.Dot(view.y, view.v) / max(1, norm)
		return err
	})
	s.jointLengths(s.joint, func(view *viewSplitting[F]) kernel.Matrix[F] { return view.z })
	return split.Bounds{Primal: floats.Sum(primals) + s.alpha*split.SumAbs(s.joint), Dual: floats.Sum(duals)}, err
}

func (s *multiSplitting[F]) answer() (joint *mat.Dense, fitted []*mat.Dense) {
	for _, view := range s.views {
		fitted = append(fitted, linalg.Product(view.x, linalg.Dense(kernel.Clone[float64](view.z)).T()))
	}
	return linalg.Dense(kernel.Clone[float64](s.joint.T())), fitted
}
