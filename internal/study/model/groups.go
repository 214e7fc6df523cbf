package model

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// Groups puts each new sample into the group whose basis is nearest.
type Groups struct {
	// Steps is set if the groups were found in other features than the scores.
	Steps *samples.Learned `json:"steps,omitempty"`
	Bases []bases.Basis    `json:"bases"`
}

// learnGroups is for a model whose own steps are given.
func learnGroups(ctx context.Context, t *samples.Table, given samples.Learned) (g *Groups, err error) {
	if g = new(Groups); t.Features.Text != given.Features.Text {
		g.Steps = new(t.Learned)
		g.Steps.Checks = samples.Checks{}
	}
	g.Bases, err = bases.LearnGroups(ctx, t.X(), t.Verdicts().Groups)
	return g, err
}

// apply leaves flagged and flat samples in no group.
func (g *Groups) apply(ctx context.Context, catalog features.Catalog, t *samples.Table) (_ *samples.Table, err error) {
	grouped := t
	if g.Steps != nil {
		if grouped, err = g.Steps.Apply(ctx, catalog, t); err != nil {
			return nil, err
		}
	}
	v, flagged := bases.Classify(g.Bases, grouped.X()), t.Verdicts().Flagged
	for i, blank := range t.Blanks() {
		if blank == auto.Flat || flagged != nil && flagged[i] {
			v.Groups[i] = 0
		}
	}
	return t.WithVerdicts(v), nil
}

func (g *Groups) residuals(x *mat.Dense) *mat.Dense {
	e, members := mat.DenseCopyOf(x), map[int][]int{}
	for j, group := range bases.Classify(g.Bases, x).Groups {
		members[group] = append(members[group], j)
	}
	for group, basis := range g.Bases {
		if own := members[group+1]; own != nil {
			residuals := basis.Residuals(linalg.SelectColumns(x, own))
			for k, j := range own {
				e.SetCol(j, mat.Col(nil, k, residuals))
			}
		}
	}
	return e
}

func (g *Groups) fits(length int) bool {
	if g.Steps != nil {
		length = g.Steps.Length
	}
	return len(g.Bases) > 0 && !slices.ContainsFunc(g.Bases, func(b bases.Basis) bool { return !b.Fits(length) })
}

// Count returns the number of groups, which is 0 for nil.
func (g *Groups) Count() int {
	if g == nil {
		return 0
	}
	return len(g.Bases)
}
