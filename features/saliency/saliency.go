// Package saliency maps what stands out in a picture, after Lang, Liu, Yu and
// Yan, "Saliency Detection by Multitask Sparsity Pursuit" (2012): patches are
// the samples, and what LRR cannot explain of a patch by the others is salient.
//
// [Scene.Saliency] is the whole method. Its steps are exported so that other
// features, scores and priors can be tried.
package saliency

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// DefaultLambda suits a scene's feature matrices, whose size and scale are fixed.
const DefaultLambda = 0.2

// Saliency returns the map of LRR's errors in colours, edges and layout, times
// the centre and border priors if asked.
func (s *Scene) Saliency(ctx context.Context, priors bool) (*mat.Dense, error) {
	var scores [][]float64
	for _, x := range []*mat.Dense{s.Colors(), s.Edges(), s.Layout()} {
		unexplained, err := Errors(ctx, x, DefaultLambda)
		if err != nil {
			return nil, err
		}
		scores = append(scores, unexplained)
	}
	salience, err := s.Spread(scores...)
	if err == nil && priors {
		salience.MulElem(salience, s.CenterPrior())
		salience.MulElem(salience, s.BorderPrior())
	}
	return salience, err
}

// Errors is [FitErrors] with LRR, and returns the length of each column's error.
func Errors(ctx context.Context, x *mat.Dense, lambda float64) ([]float64, error) {
	fit, err := FitErrors(ctx, x, lambda, func(ctx context.Context) (*core.Fit, error) {
		task := core.TaskOf(ctx)
		return lrr.Solve(ctx, x, lrr.Settings{Lambda: task.Lambda, Tol: task.Tol})
	})
	if err != nil {
		return nil, err
	}
	return fit.Scores, nil
}

// FitErrors fits x by a method, to which it suggests lambda. A drawing can be so
// simple that LRR explains all of it; lambda is then lowered until the error
// holds a twentieth of the data.
func FitErrors(ctx context.Context, x *mat.Dense, lambda float64, method func(context.Context) (*core.Fit, error)) (*core.Fit, error) {
	// A map's 256 levels cannot show what a tighter tolerance would change.
	const tolerance, leastShare = 0.02, 0.05
	lengths := linalg.ColumnNorms(x)
	whole := floats.Norm(lengths, 2)
	if whole == 0 {
		return &core.Fit{Scores: lengths, Tuned: true}, nil
	}
	// Explaining everything costs at most the rank, so no optimum has a larger λ‖E‖.
	for lambda = min(lambda, float64(x.RawMatrix().Rows)/(leastShare*whole)); ; lambda /= 3 {
		fit, err := core.FitFor(ctx, core.Task{Purpose: core.Outliers, Lambda: lambda, Tol: tolerance}, method)
		if err != nil || fit.Lambda != lambda || floats.Norm(fit.Scores, 2) >= leastShare*whole {
			return fit, err
		}
	}
}
