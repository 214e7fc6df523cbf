package lrr

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// problem is a task in the dictionary's basis, free of λ and of the data's units:
//
//	minimise ‖W‖* + Σᵢ √(‖weights∘(targetᵢ − Wᵢ)‖² + outsideᵢ²).
//
// Its matrices are n × r, so that each sample is contiguous in memory.
type problem struct {
	task
	target           kernel.Matrix[float64]
	weights, outside []float64
	// unit is the task's W, and its objective, over this problem's.
	unit float64
	// suitsFloat32 tells whether the weights' cubes stay within its range.
	suitsFloat32 bool
}

func (t task) newProblem(b basis) (*problem, error) {
	_, samples := t.x.Dims()
	p := &problem{task: t, target: linalg.View(b.Right), unit: 1, outside: make([]float64, samples)}
	p.weights = floats.ScaleTo(make([]float64, len(b.Values)), t.Lambda, b.Values)
	if t.dictionary != t.x {
		p.target = linalg.View(b.coordinates(t.x))
		p.unit = linalg.PowerOfTwoNear(linalg.Norm(linalg.ColumnNorms(t.x)) / linalg.Norm(b.Values) / math.Sqrt2)
		kernel.Scale(p.target.Data, 1/p.unit, p.target.Data)
	}
	for i, distance := range b.outside {
		p.outside[i] = t.Lambda * (distance / p.unit)
	}
	largest := 1.0
	if t.dictionary != t.x {
		largest = p.target.MaxAbs()
	}
	if p.weights[0] > 1e30 || !(largest < 1e30) {
		return nil, t.lambdaTooLarge()
	}
	p.suitsFloat32 = p.weights[0] < 1e5 && p.weights[len(p.weights)-1] > 1e-6 && largest < 1e4 && floats.Max(p.outside) < 1e6
	return p, nil
}

func (t task) lambdaTooLarge() error {
	return fmt.Errorf("lambda = %g is too large for data of this scale: lower it, or use the noise-free closed form", t.Lambda)
}

// weightsIn returns p's weights and their squares in the precision F.
func weightsIn[F kernel.Float](p *problem) (weights, squares []F) {
	for _, weight := range p.weights {
		weights, squares = append(weights, F(weight)), append(squares, F(weight*weight))
	}
	return weights, squares
}

// split solves t by splitting. It iterates in float32, at twice the speed, while that
// is accurate enough; the answer and its gap always come from an iteration in float64.
func (t task) split(ctx context.Context) (*core.Fit, error) {
	b, err := t.newBasis()
	if err != nil {
		return nil, err
	}
	if fit := t.trivialOptimum(b); fit != nil {
		return fit, nil
	}
	p, err := t.newProblem(b)
	if err != nil {
		return nil, err
	}

	state := &progress{shifts: make([]float64, p.target.Rows)}
	var point kernel.Matrix[float64]
	if p.suitsFloat32 {
		single := newSplitting(p, state, kernel.Clone[float32](p.target), kernel.Matrix[float32]{})
		if err := single.iterate(ctx); err != nil {
			return nil, err
		}
		last := single.point
		p.freeMemory()
		point = kernel.Clone[float64](last)
	}
	double := newSplitting(p, state, p.target, point)
	if err := double.iterate(ctx); err != nil {
		return nil, err
	}
	return finish(double, b)
}

// isLarge tells whether the problem is large enough to trade some speed for memory.
func (t task) isLarge() bool {
	features, samples := t.x.Dims()
	return min(features, samples)*samples > 1<<23
}

// freeMemory frees one stage's arrays before the next allocates its own.
func (t task) freeMemory() {
	if t.isLarge() {
		debug.FreeOSMemory()
	}
}

// finish turns the last iterate into a fit.
func finish(s *splitting[float64], b basis) (*core.Fit, error) {
	s.history = anderson[float64]{}
	s.freeMemory()
	z, w, err := s.lowRank.Coefficients(b, s.point)
	if err != nil {
		return nil, err
	}
	floats.Scale(s.unit, z.Values) // and w's, which are the same

	if b.Left != nil {
		b.Right = nil
	}
	fit := &core.Fit{Coefficients: z, ReducedRank: b.reducedRank, Convergence: s.Convergence, Multiplier: multiplier(s, b, w)}
	fit.Objective *= s.unit
	t, shifts := s.task, s.shifts
	t.freeMemory()

	// X − AZ is only small in the columns that the error step set to zero.
	fit.Residual = b.residual(t.x, w)
	if slices.Contains(shifts, 0) {
		linalg.EachRow(fit.Residual, func(_ int, row []float64) {
			for i, shift := range shifts {
				if shift == 0 {
					row[i] = 0
				}
			}
		})
	}
	fit.Scores = linalg.ColumnNorms(fit.Residual)
	return fit, nil
}

// multiplier returns a function that forms Q. It keeps only one n × r matrix alive.
func multiplier(s *splitting[float64], b basis, w linalg.Factors) func() *mat.Dense {
	t, unit, y, inward, outward := s.task, s.unit, s.point, s.inward, s.outward
	isExplicit := s.isExplicit
	if isExplicit {
		y = s.explicit
	}
	return func() *mat.Dense {
		within := linalg.Dense(y.T())
		if !isExplicit {
			if w.Values != nil {
				linalg.AddProduct(within, -1/unit, linalg.ScaledColumns(w.Left, w.Values), w.Right.T())
			}
			within = linalg.ScaledColumns(within, inward)
		}
		q := linalg.Product(b.leftTimesInverse(), within)
		if b.outside != nil {
			// Twice, so that a short remainder is still orthogonal to the span.
			directions := unitColumns(b.outsideSpan(b.outsideSpan(t.x)))
			q.Add(q, sum(term{t.Lambda, linalg.ScaledColumns(directions, outward)}))
		}
		return q
	}
}
