package lrr

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// traceStep is the low-rank step of LRR-PSD, with no n × n matrix.
//
// Write Wᵀ = VA + B with VᵀB = 0, and the point likewise as VP + O. The least
// trace of a PSD Z that gives this W is tr A + tr(BA⁺Bᵀ). With R = (2I + ρA)⁻¹,
// the best B is O·ρRA, and A takes a projected gradient step from the last A,
// to the PSD part of sym(P) − I/ρ + ρR(OᵀO)R. The outer iteration makes it converge.
type traceStep[F kernel.Float] struct {
	target    kernel.Matrix[F]
	*progress // its warm start is the eigenpairs of A
	eigen     linalg.EigenWork[F]

	inside, outsideGram          kernel.Matrix[F] // P and OᵀO
	resolvent, onPoint, onTarget kernel.Matrix[F] // Wᵀ = point·onPoint + V·onTarget
	kept, scaled, half, square   kernel.Matrix[F]
}

func (t *traceStep[F]) Apply(w, point kernel.Matrix[F], rho float64) (trace float64, err error) {
	r := point.Cols
	t.split(point)
	// Late in a slow run the accelerated moves are long, and A needs more steps to follow.
	steps := 1
	if t.Iterations >= 25 {
		steps = 3
	}
	for range steps {
		if err := t.improveA(); err != nil {
			return 0, err
		}
	}
	values, vectors := t.warm.values, t.warm.vectors
	kernel.Copy(t.kept.Resize(vectors.Rows, r), vectors)
	kernel.Gemm(t.half.Resize(vectors.Rows, r), 1, t.kept, t.outsideGram, 0)
	for i, a := range values {
		gain := rho / (2 + rho*a)
		trace += a * (1 + gain*gain*kernel.Dot(t.half.Row(i), t.kept.Row(i)))
	}
	t.function(&t.onPoint, func(a float64) float64 { return rho * a / (2 + rho*a) })
	t.function(&t.onTarget, func(a float64) float64 { return a })
	kernel.Gemm(t.onTarget, -1, t.inside, t.onPoint, 1)
	t.multiply(w, point)
	return trace, nil
}

func (t *traceStep[F]) improveA() error {
	r := t.target.Cols
	t.setResolvent()
	kernel.Gemm(t.half.Resize(r, r), F(t.rho), t.resolvent, t.outsideGram, 0)
	kernel.GemmPart(kernel.Lower, t.square.Resize(r, r), 1, t.half, t.resolvent, 0)
	t.addSymmetricInside()
	values, vectors, err := linalg.Diagonalise(&t.eigen, t.square, linalg.Above(1/t.rho))
	if err != nil {
		return err
	}
	t.warm.values = values[:vectors.Rows]
	floats.AddConst(-1/t.rho, t.warm.values)
	kernel.Copy(t.warm.vectors.Resize(vectors.Rows, r), vectors)
	return nil
}

func (t *traceStep[F]) multiply(w, point kernel.Matrix[F]) {
	kernel.Gemm(w, 1, point, t.onPoint, 0)
	kernel.Gemm(w, 1, t.target, t.onTarget, 1)
}

// split sets inside and outsideGram to those of m.
func (t *traceStep[F]) split(m kernel.Matrix[F]) {
	r := m.Cols
	kernel.Gemm(t.inside.Resize(r, r), 1, t.target.T(), m, 0)
	kernel.GemmPart(kernel.Lower, t.outsideGram.Resize(r, r), 1, m.T(), m, 0)
	kernel.GemmPart(kernel.Lower, t.outsideGram, -1, t.inside.T(), t.inside, 1)
	t.outsideGram.Mirror()
}

// addSymmetricInside adds sym(inside) to square.
func (t *traceStep[F]) addSymmetricInside() {
	kernel.Copy(t.half.Resize(t.inside.Rows, t.inside.Cols), t.inside.T())
	kernel.AddScaled(t.half.Data, t.half.Data, 1, t.inside.Data)
	kernel.AddScaled(t.square.Data, t.square.Data, 0.5, t.half.Data)
}

// setResolvent uses R = (I − ρRA)/2.
func (t *traceStep[F]) setResolvent() {
	kernel.Copy(t.kept.Resize(t.warm.vectors.Rows, t.target.Cols), t.warm.vectors)
	t.function(&t.resolvent, func(a float64) float64 { return -t.rho * a / (2 + t.rho*a) / 2 })
	for i := range t.resolvent.Rows {
		t.resolvent.Row(i)[i] += 0.5
	}
}

// function sets dst to f(A), where f(0) = 0.
func (t *traceStep[F]) function(dst *kernel.Matrix[F], f func(a float64) float64) {
	t.scaled.Resize(t.kept.Rows, t.kept.Cols).EachRow(func(i int, row []F) {
		kernel.Scale(row, F(f(t.warm.values[i])), t.kept.Row(i))
	})
	kernel.SymmetricProduct(dst.Resize(t.kept.Cols, t.kept.Cols), t.kept.T(), t.scaled)
}

// DualNorm forms the multiplier, VP + O, whose constraint is sym(P) + OᵀO/4 ⪯ I.
func (t *traceStep[F]) DualNorm(s *splitting[F]) (float64, error) {
	y, residual := s.explicit.Resize(s.point.Rows, s.point.Cols), s.history.nextResidual()
	t.multiply(y, s.point)
	y.EachRow(func(i int, row []F) {
		kernel.AddScaled(row[s.firstSmall:], row[s.firstSmall:], -1, residual.Row(i)[s.firstSmall:])
		kernel.AddScaled(row, s.point.Row(i), -1, row)
		kernel.Scale(row, F(s.inward[i]), row)
	})
	t.split(y)
	kernel.Scale(t.square.Data, 0.25, t.outsideGram.Data)
	t.addSymmetricInside()
	values, _, err := linalg.Diagonalise(&linalg.EigenWork[F]{}, t.square, linalg.Above(math.Inf(1)))
	if err != nil {
		return 0, err
	}
	return max(1, values[0]), nil
}

// Coefficients factorises Z = FFᵀ, where F = (V + O·ρR)√A.
func (t *traceStep[F]) Coefficients(b basis, point kernel.Matrix[float64]) (*core.Factored, linalg.Factors, error) {
	z := &core.Factored{Rows: point.Rows, Cols: point.Rows}
	if len(t.warm.values) == 0 {
		return z, linalg.Factors{}, nil
	}
	v, onTarget, onPoint := linalg.View(b.Right), kernel.Clone[float64](t.warm.vectors), kernel.Clone[float64](t.warm.vectors)
	for i, a := range t.warm.values {
		floats.Scale(math.Sqrt(a), onTarget.Row(i))
		floats.Scale(math.Sqrt(a)*t.rho/(2+t.rho*a), onPoint.Row(i))
	}
	kernel.Gemm(onTarget, -1, onPoint, kernel.Product(point.T(), v), 1)
	factor := kernel.Product(point, onPoint.T())
	kernel.Gemm(factor, 1, v, onTarget.T(), 1)
	svd, err := linalg.PartialSVD(linalg.Dense(factor), linalg.SVDSettings{Skew: 1e-10})
	if err != nil || svd.Values == nil {
		return z, svd, err
	}
	floats.Mul(svd.Values, svd.Values)
	z.Left, z.Right, z.Values = svd.Left, svd.Left, svd.Values
	return z, linalg.Factors{Left: linalg.Product(b.Right.T(), z.Left), Right: z.Right, Values: z.Values}, nil
}
