package lrr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// ShapeInteraction returns Z = VVᵀ, where X = USVᵀ at its numerical rank, or at
// the given rank if that is lower and not 0. Without noise, that Z solves both
// LRR and LRR-PSD (Costeira and Kanade 1998; Liu, Lin and Yu 2010).
func ShapeInteraction(ctx context.Context, x *mat.Dense, rank int) (*core.Fit, error) {
	if err := core.CheckData(x); err != nil {
		return nil, err
	}
	return work.Interruptible(ctx, func() (*core.Fit, error) {
		svd, err := linalg.PartialSVD(x, linalg.SVDSettings{Rank: rank})
		if err != nil {
			return nil, err
		}
		return closedForm("sim", x, projector(svd.Right)), nil
	})
}

// Exact returns Z = A⁺X, which has the least nuclear norm of all Z with X = AZ.
// There is none unless every sample lies in the span of the dictionary A.
func Exact(ctx context.Context, x, dictionary *mat.Dense) (*core.Fit, error) {
	if err := checkDictionary(x, dictionary); err != nil {
		return nil, err
	}
	return work.Interruptible(ctx, func() (*core.Fit, error) {
		svd, err := linalg.SVD(dictionary)
		if err != nil {
			return nil, err
		}
		if svd.Values == nil {
			return nil, errors.New("the dictionary is all zeros: give one that spans the samples")
		}
		b, lengths := basis{Factors: svd}, linalg.ColumnNorms(x)
		for i, distance := range b.distances(x) {
			if share := distance / lengths[i]; share > 1e-8 {
				return nil, fmt.Errorf("no Z gives X = AZ: %.2g of sample %d lies outside the dictionary's span; allow an error with dictionary LRR", share, i+1)
			}
		}
		w, err := linalg.SVD(b.coordinates(x).T())
		if err != nil {
			return nil, err
		}
		return closedForm("lrr", x, b.coefficients(w, len(lengths))), nil
	})
}

func closedForm(method string, x *mat.Dense, z *core.Factored) *core.Fit {
	return &core.Fit{Method: method, Data: x, Coefficients: z, Convergence: core.Convergence{Converged: true, Objective: floats.Sum(z.Values)}}
}

// projector returns VVᵀ.
func projector(v *mat.Dense) *core.Factored {
	n, r := v.Dims()
	return &core.Factored{Rows: n, Cols: n, Left: v, Right: v, Values: slices.Repeat([]float64{1}, r)}
}

// trivialOptimum returns the optimum if λ is so small that Z = 0 or so large that
// E = 0, and otherwise nil. Each has a multiplier in closed form that proves it.
func (t task) trivialOptimum(b basis) *core.Fit {
	features, samples := t.x.Dims()
	// The multiplier of Z = 0 is λ times the directions of X: unit columns, or signs.
	directions, perSample := unitColumns, 1.0
	if t.l1 {
		directions, perSample = signs, float64(features)
	}
	if b.Values == nil || t.Lambda*b.Values[0] <= 1/math.Sqrt(perSample*float64(samples)) {
		_, atoms := t.dictionary.Dims()
		fit := closedForm(t.method(), t.x, &core.Factored{Rows: atoms, Cols: samples})
		fit.Residual, fit.Scores = mat.DenseCopyOf(t.x), linalg.ColumnNorms(t.x)
		fit.Objective = t.Lambda * t.errorNorm(fit.Residual)
		fit.Multiplier = func() *mat.Dense { return sum(term{t.Lambda, directions(t.x)}) }
		return fit
	}
	if t.dictionary != t.x || b.outside != nil {
		return nil
	}
	// That of E = 0 is US⁻¹Vᵀ. No column of it may be longer than λ, or for an ℓ₁ error, no entry.
	multiplier := func() *mat.Dense { return linalg.Product(b.leftTimesInverse(), b.Right.T()) }
	column := make([]float64, len(b.Values))
	for i := range samples {
		if !(linalg.Norm(floats.DivTo(column, b.Right.RawRowView(i), b.Values)) <= t.Lambda*math.Sqrt(perSample)) {
			return nil
		}
	}
	if t.l1 && linalg.MaxAbs(multiplier()) > t.Lambda {
		return nil
	}
	fit := closedForm(t.method(), t.x, projector(b.Right))
	fit.Residual, fit.Scores = mat.NewDense(features, samples, nil), make([]float64, samples)
	fit.Multiplier = multiplier
	return fit
}

func signs(a *mat.Dense) *mat.Dense {
	var sign mat.Dense
	sign.Apply(func(_, _ int, v float64) float64 { return math.Copysign(1, v) }, a)
	return &sign
}

// unitColumns returns a with each column that is not zero scaled to length 1.
func unitColumns(a *mat.Dense) *mat.Dense {
	var unit mat.Dense
	lengths := linalg.ColumnNorms(a)
	unit.Apply(func(_, j int, v float64) float64 { return v / cmp.Or(lengths[j], 1) }, a)
	return &unit
}
