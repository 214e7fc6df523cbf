package lrr

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/core/shrink"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// The published schedule of the penalty μ.
const (
	firstPenalty  = 1e-6
	penaltyGrowth = 1.1
	lastPenalty   = 1e10
)

// alm solves t by inexact ALM on X = AZ + E, Z = J (Liu, Lin and Yu 2010,
// Algorithm 1). LRR works in the dictionary's basis; LRR-PSD holds all of Z.
func (t task) alm(ctx context.Context) (*core.Fit, error) {
	b, err := t.newBasis()
	if err != nil {
		return nil, err
	}
	if b.Values == nil {
		return t.trivialOptimum(b), nil
	}
	// The schedule and the tolerance are absolute, and assume entries of about 1.
	unit := linalg.PowerOfTwoNear(linalg.MaxAbs(t.x) / math.Sqrt2)
	x, a := sum(term{1 / unit, t.x}), sum(term{1 / unit, linalg.ScaledColumns(b.left(), b.Values)})
	features, samples := x.Dims()
	r := len(b.Values)
	// (AᵀA + I)⁻¹ is I − V·diag(damping)·Vᵀ.
	v, damping, shrinkJ := linalg.Identity(r), make([]float64, r), shrink.SingularValues
	for i, value := range b.Values {
		damping[i] = 1 / (1 + (unit/value)*(unit/value))
	}
	if t.psd {
		if err := memory.Check(8*16*float64(samples)*float64(samples), fmt.Sprintf("lrr-psd by alm on %d samples", samples), "use the default solver"); err != nil {
			return nil, err
		}
		a, v, shrinkJ = linalg.Product(a, b.Right.T()), b.Right, shrink.Eigenvalues
	}
	_, atoms := a.Dims()
	shrinkE := shrink.Columns
	if t.l1 {
		shrinkE = shrink.Entries
	}

	var (
		fit     = &core.Fit{ReducedRank: b.reducedRank}
		z, y2   = mat.NewDense(atoms, samples, nil), mat.NewDense(atoms, samples, nil)
		e, y1   = mat.NewDense(features, samples, nil), mat.NewDense(features, samples, nil)
		damped  = linalg.ScaledColumns(v, damping)
		factors *core.Factored
	)
	for mu := firstPenalty; !fit.Converged && fit.Iterations < t.MaxIterations; mu = min(lastPenalty, mu*penaltyGrowth) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if factors, err = shrinkJ(sum(term{1, z}, term{1 / mu, y2}), 1/mu); err != nil {
			return nil, err
		}
		j := factors.Dense()
		z = sum(term{1, j}, term{-1 / mu, y2})
		linalg.AddProduct(z, 1, a.T(), sum(term{1, x}, term{-1, e}, term{1 / mu, y1}))
		linalg.AddProduct(z, -1, damped, linalg.Product(v.T(), z))
		rest := mat.DenseCopyOf(x)
		linalg.AddProduct(rest, -1, a, z)
		e = shrinkE(sum(term{1, rest}, term{1 / mu, y1}), t.Lambda*unit/mu)

		dataResidual, copyResidual := sum(term{1, rest}, term{-1, e}), sum(term{1, z}, term{-1, j})
		y1, y2 = sum(term{1, y1}, term{mu, dataResidual}), sum(term{1, y2}, term{mu, copyResidual})
		t.stop().Record(ctx, &fit.Convergence, max(linalg.MaxAbs(dataResidual), linalg.MaxAbs(copyResidual)))
		fit.Converged = fit.Gap < t.Tol
	}

	if !t.psd {
		factors = b.coefficients(linalg.Factors{Left: factors.Left, Right: factors.Right, Values: factors.Values}, samples)
	}
	fit.Coefficients, fit.Residual = factors, sum(term{unit, e})
	fit.Scores = linalg.ColumnNorms(fit.Residual)
	fit.Objective = floats.Sum(factors.Values) + t.Lambda*t.errorNorm(fit.Residual)
	fit.Multiplier = func() *mat.Dense { return sum(term{1 / unit, y1}) }
	return fit, nil
}

func (t task) errorNorm(e *mat.Dense) float64 {
	if t.l1 {
		return split.SumAbs(linalg.View(e))
	}
	return floats.Sum(linalg.ColumnNorms(e))
}

type term struct {
	factor float64
	matrix *mat.Dense
}

func sum(terms ...term) *mat.Dense {
	rows, cols := terms[0].matrix.Dims()
	total := mat.NewDense(rows, cols, nil)
	linalg.EachRow(total, func(i int, row []float64) {
		for _, t := range terms {
			kernel.AddScaled(row, row, t.factor, t.matrix.RawRowView(i))
		}
	})
	return total
}
