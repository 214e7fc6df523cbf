package spectral

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// normalised is A = D^-½ W D^-½, whose eigenvalues lie in [−1, 1].
type normalised struct {
	weights affinity.Operator
	scale   []float64
}

// laplacianPairs returns the lowest eigenpairs of I − A, ascending. Every
// sample of w must have some weight.
func laplacianPairs(ctx context.Context, w affinity.Operator, count int) (linalg.Eigen, error) {
	a := normalised{w, affinity.Degrees(w)}
	for i, degree := range a.scale {
		a.scale[i] = 1 / math.Sqrt(degree)
	}
	top, err := a.topPairs(ctx, count)
	for i, value := range top.Values {
		top.Values[i] = max(0, 1-value)
	}
	return top, err
}

// Products with a graph cost far less than the eigensolver's own work. So it is
// given a Chebyshev polynomial of A, which keeps the eigenvalues below damped
// within ±1 and separates those near 1.
const (
	degree = 8
	damped = 0.3
)

// topPairs ignores whether the eigensolver converged: stopping short leaves a
// mix of nearly equal eigenvectors, which embeds as well.
func (a normalised) topPairs(ctx context.Context, count int) (linalg.Eigen, error) {
	n, settings := len(a.scale), linalg.TopSettings{Tol: 1e-4}
	if affinity.Describe(a.weights).Neighbours > 0 && n > 8*count {
		top, _, err := linalg.TopEigen(ctx, n, count, a.mulPolynomial, linalg.TopSettings{Tol: settings.Tol, MaxIterations: 12})
		if err != nil {
			return top, err
		}
		// The tolerance is relative to the largest, so the others must not be far smaller.
		if top.Values[count-1] > 0.01*top.Values[0] {
			for i, value := range top.Values {
				top.Values[i] = (math.Cosh(math.Acosh(value)/degree)+1)*(1+damped)/2 - 1
			}
			return top, nil
		}
	}
	top, _, err := linalg.TopEigen(ctx, n, count, a.mul, settings)
	return top, err
}

func (a normalised) mul(dst, block *mat.Dense) {
	a.weights.Mul(dst, a.scaledRows(block, 1))
	linalg.EachRow(dst, func(i int, row []float64) { floats.Scale(a.scale[i], row) })
}

// mulPolynomial multiplies by T(B), where B = stretch·A + shift maps the damped
// eigenvalues to [−1, 1]. The recurrence runs on D^-½ times the block, where A
// becomes D⁻¹W and takes one pass.
func (a normalised) mulPolynomial(dst, block *mat.Dense) {
	const stretch, shift = 2 / (1 + damped), (1 - damped) / (1 + damped)
	n, width := block.Dims()
	older, newer, factor := mat.NewDense(n, width, nil), a.scaledRows(block, 1), 1.0
	for range degree {
		a.weights.Mul(dst, newer)
		linalg.EachRow(older, func(i int, row []float64) {
			kernel.Scale(row, -1, row)
			kernel.AddScaled(row, row, factor*shift, newer.RawRowView(i))
			kernel.AddScaled(row, row, factor*stretch*a.scale[i]*a.scale[i], dst.RawRowView(i))
		})
		older, newer, factor = newer, older, 2
	}
	dst.Copy(a.scaledRows(newer, -1))
}

// scaledRows returns block times D^-½ to the given power, from the left.
func (a normalised) scaledRows(block *mat.Dense, power float64) *mat.Dense {
	scaled := mat.DenseCopyOf(block)
	linalg.EachRow(scaled, func(i int, row []float64) { floats.Scale(math.Pow(a.scale[i], power), row) })
	return scaled
}
