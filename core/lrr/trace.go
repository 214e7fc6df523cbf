package lrr

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// traceStep is the low-rank step of LRR-PSD, with no n × n matrix.
//
// Write Wᵀ = VA + B with VᵀB = 0, and the point likewise as VP + O. The least
// trace of a PSD Z that gives this W is tr A + tr(BA⁺Bᵀ). With R = (2I + ρA)⁻¹,
// the best B is O·ρRA, and A takes a projected gradient step from the last A,
// to the PSD part of sym(P) − I/ρ + ρR(OᵀO)R. The outer iteration makes it converge.
//
// With A = QᵀDQ for k rows Q, Z is FFᵀ and Wᵀ is F√D·Q, where F = (V + O·ρR)Qᵀ√D.
type traceStep[F kernel.Float] struct {
	split.Tracker[F]
	target    kernel.Matrix[F]
	*progress // its warm start is the eigenpairs of A

	inside, outsideGram kernel.Matrix[F] // P and OᵀO
	roots               kernel.Matrix[F] // √D·Q
	onPoint, onTarget   kernel.Matrix[F] // F = point·onPointᵀ + V·onTargetᵀ
	along, square       kernel.Matrix[F]
	half, scaled        kernel.Matrix[F]
}

// hasOutside is false if V is square, for then O is zero.
func (t *traceStep[F]) hasOutside() bool { return t.target.Rows > t.target.Cols }

func (t *traceStep[F]) Apply(w, point kernel.Matrix[F], rho float64) (trace float64, err error) {
	t.split(point)
	// Late in a slow run the accelerated moves are long, and A needs more steps to follow.
	steps := 1
	if t.Iterations >= 25 && t.hasOutside() {
		steps = 3
	}
	for range steps {
		if err := t.improveA(); err != nil {
			return 0, err
		}
	}
	trace = floats.Sum(t.warm.values)
	t.scaledVectors(&t.roots, math.Sqrt)
	t.scaledVectors(&t.onTarget, math.Sqrt)
	if t.hasOutside() {
		t.scaledVectors(&t.onPoint, func(a float64) float64 { return math.Sqrt(a) * rho / (2 + rho*a) })
		kernel.Gemm(t.onTarget, -1, t.onPoint, t.inside.T(), 1)
		trace += split.Dot(product(&t.half, t.onPoint, t.outsideGram), t.onPoint)
	}
	if n, r, k := w.Rows, w.Cols, t.roots.Rows; 3*n*k < 2*r*(n+k) {
		kernel.Gemm(w, 1, t.factor(point), t.roots, 0)
	} else { // This order is cheaper at a high rank.
		kernel.Gemm(w, 1, point, product(&t.half, t.onPoint.T(), t.roots), 0)
		kernel.Gemm(w, 1, t.target, product(&t.half, t.onTarget.T(), t.roots), 1)
	}
	return trace, nil
}

func (t *traceStep[F]) improveA() error {
	kernel.Copy(t.square.Resize(t.inside.Rows, t.inside.Cols), t.inside)
	if t.hasOutside() {
		// With R = (I − SᵀS)/2 and G = OᵀO, 4RGR is the symmetric part of G − Sᵀ(2SG − SGSᵀS).
		s := t.scaledVectors(&t.scaled, func(a float64) float64 { return math.Sqrt(t.rho * a / (2 + t.rho*a)) })
		half := product(&t.half, s, t.outsideGram)
		kernel.Gemm(half, -1, product(&t.along, half, s.T()), s, 2)
		kernel.Gemm(t.square, F(-t.rho/4), s.T(), half, 1)
		kernel.AddScaled(t.square.Data, t.square.Data, F(t.rho/4), t.outsideGram.Data)
	}
	t.symmetrise(t.square)
	// The tracker takes singular values for eigenvalues, which is right unless one is below −1/ρ.
	values, vectors, err := t.Improve(t.square, 1/(t.rho*t.rho))
	for i, squared := range values {
		values[i] = math.Sqrt(max(0, squared))
	}
	if values == nil && err == nil {
		values, vectors, err = t.Diagonalise(t.square, 1/t.rho)
	}
	if err != nil {
		return err
	}
	t.warm.values = values[:linalg.CountAbove(values, 1/t.rho)]
	floats.AddConst(-1/t.rho, t.warm.values)
	kernel.Copy(t.warm.vectors.Resize(len(t.warm.values), vectors.Cols), vectors)
	return nil
}

// product sets dst to a·b, and returns it.
func product[F kernel.Float](dst *kernel.Matrix[F], a, b kernel.Matrix[F]) kernel.Matrix[F] {
	kernel.Gemm(dst.Resize(a.Rows, b.Cols), 1, a, b, 0)
	return *dst
}

// scaledVectors sets dst to f(D)·Q, and returns it.
func (t *traceStep[F]) scaledVectors(dst *kernel.Matrix[F], f func(a float64) float64) kernel.Matrix[F] {
	dst.Resize(len(t.warm.values), t.target.Cols).EachRow(func(i int, row []F) {
		kernel.Convert(row, t.warm.vectors.Row(i))
		kernel.Scale(row, F(f(t.warm.values[i])), row)
	})
	return *dst
}

// factor returns F.
func (t *traceStep[F]) factor(point kernel.Matrix[F]) kernel.Matrix[F] {
	if product(&t.along, t.target, t.onTarget.T()); t.hasOutside() {
		kernel.Gemm(t.along, 1, point, t.onPoint.T(), 1)
	}
	return t.along
}

// split sets inside and outsideGram to those of m.
func (t *traceStep[F]) split(m kernel.Matrix[F]) {
	if product(&t.inside, t.target.T(), m); t.hasOutside() {
		kernel.GemmPart(kernel.Lower, t.outsideGram.Resize(m.Cols, m.Cols), 1, m.T(), m, 0)
		kernel.GemmPart(kernel.Lower, t.outsideGram, -1, t.inside.T(), t.inside, 1)
		t.outsideGram.Mirror()
	}
}

func (t *traceStep[F]) symmetrise(m kernel.Matrix[F]) {
	kernel.Copy(t.half.Resize(m.Rows, m.Cols), m.T())
	kernel.AddScaled(m.Data, m.Data, 1, t.half.Data)
	kernel.Scale(m.Data, 0.5, m.Data)
}

// DualNorm splits the multiplier as VP + O. Its constraint is sym(P) + OᵀO/4 ⪯ I.
func (t *traceStep[F]) DualNorm(s *splitting[F]) (float64, error) {
	t.split(s.explicit)
	if kernel.Copy(t.square, t.inside); t.hasOutside() {
		kernel.AddScaled(t.square.Data, t.square.Data, 0.25, t.outsideGram.Data)
	}
	t.symmetrise(t.square)
	largest, err := linalg.LargestEigenvalue(&t.Work, t.square)
	return max(1, largest), err
}

// Coefficients factorises Z = FFᵀ.
func (t *traceStep[F]) Coefficients(b basis, point kernel.Matrix[F]) (*core.Factored, linalg.Factors, error) {
	z := &core.Factored{Rows: point.Rows, Cols: point.Rows}
	if len(t.warm.values) == 0 {
		return z, linalg.Factors{}, nil
	}
	svd, err := linalg.PartialSVD(dense(t.factor(point)), linalg.SVDSettings{Skew: 1e-10})
	if err != nil || svd.Values == nil {
		return z, svd, err
	}
	floats.Mul(svd.Values, svd.Values)
	z.Left, z.Right, z.Values = svd.Left, svd.Left, svd.Values
	return z, linalg.Factors{Left: linalg.Product(b.Right.T(), z.Left), Right: z.Right, Values: z.Values}, nil
}
