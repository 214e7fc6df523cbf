package model

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/study/samples"
	"github.com/lrrlab/lrrlab/param"
)

// chosen is a scorer from the registry.
type chosen struct{ features.LearnedScorer }

func (c *chosen) Score(ctx context.Context, catalog features.Catalog, t *samples.Table) (Scores, error) {
	values, err := catalog.Score(ctx, c.plugin(), t.X())
	return Scores{Values: values, Blank: blanks(t)}, err
}

func (*chosen) Columns() []string                 { return []string{samples.Confidence} }
func (*chosen) residuals(*mat.Dense) *mat.Dense   { return nil }
func (c *chosen) fits(int) bool                   { return c.Name != "" }
func (c *chosen) plugin() *features.LearnedScorer { return &c.LearnedScorer }

// ScoreBy is [ScoreErrors] for a scorer of the catalog. Each sample is scored by
// what that learns from the folds that lack it.
func ScoreBy(ctx context.Context, catalog features.Catalog, t *samples.Table, choice param.Choice) (*samples.Table, error) {
	if err := t.CheckPrepared(); err != nil {
		return nil, err
	}
	values, err := samples.HoldOut(t, func(others, own *samples.Table) ([]float64, error) {
		learned, err := catalog.LearnScorer(ctx, choice, others.X())
		if err != nil {
			return nil, err
		}
		return catalog.Score(ctx, learned, own.X())
	})
	if err != nil {
		return nil, err
	}
	learned, err := catalog.LearnScorer(ctx, choice, t.X())
	return scored(*t, &chosen{*learned}, values, threshold.Auto(values)), err
}
