package model

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// Groups puts each new sample into the nearest group. It has Bases or Centres.
type Groups struct {
	// Steps is set if the groups were found in other features than the scores.
	Steps *samples.Learned `json:"steps,omitempty"`
	samples.Grouping
	Bases   []bases.Basis      `json:"bases,omitempty"`
	Centres *hierarchy.Centres `json:"centres,omitempty"`
	// Farthest, unless 0, is the distance from a basis beyond which a sample is no member.
	Farthest float64 `json:"farthest,omitempty"`
}

// learnGroups is for a model whose own steps are given.
func learnGroups(ctx context.Context, t *samples.Table, given samples.Learned) (*Groups, error) {
	g, groups := &Groups{Grouping: t.Grouping}, t.Verdicts().Groups
	if t.Features.Text != given.Features.Text {
		g.Steps = new(t.Learned)
		g.Steps.Checks = samples.Checks{}
	}
	if g.Reach > 0 {
		g.Centres = hierarchy.NewCentres(g.columns(t), groups, g.Reach)
		return g, nil
	}
	learned, leftOut, err := bases.LearnGroups(ctx, t.X(), groups)
	if g.Bases = learned; err == nil && g.Trust != "" {
		// Hardly any member is this far from its group, unless most strangers are farther still.
		members := linalg.Quantile(leftOut.Best, 0.98)
		g.Farthest = max(members, min(2*members, (members+linalg.Quantile(leftOut.Second, 0.1))/2), 1e-6)
	}
	return g, err
}

func (g *Groups) columns(t *samples.Table) *mat.Dense {
	if g.Unscaled {
		return t.Unprepared()
	}
	return t.X()
}

// features takes samples that have been through the model's own steps.
func (g *Groups) features(ctx context.Context, catalog features.Catalog, t *samples.Table) (_ *mat.Dense, err error) {
	if g.Steps != nil {
		if t, err = g.Steps.Apply(ctx, catalog, t); err != nil {
			return nil, err
		}
	}
	return g.columns(t), nil
}

// apply leaves flagged and flat samples in no group.
func (g *Groups) apply(ctx context.Context, catalog features.Catalog, t *samples.Table) (*samples.Table, error) {
	x, err := g.features(ctx, catalog, t)
	if err != nil {
		return nil, err
	}
	v, err := g.place(ctx, x, t.Origins())
	if err != nil {
		return nil, err
	}
	flagged, notes := t.Verdicts().Flagged, make([]result.Cell, t.Len())
	for i, blank := range t.Blanks() {
		if blank == auto.Flat || flagged != nil && flagged[i] {
			v.Groups[i] = 0
		} else if v.Groups[i] == 0 {
			notes[i] = result.Text(inNoGroup)
		}
	}
	return t.WithVerdicts(v).With(map[string][]result.Cell{samples.Note: notes}, nil), nil
}

const inNoGroup = "like no group of the model"

func (g *Groups) place(ctx context.Context, x *mat.Dense, origins []int) (v bases.Verdicts, err error) {
	if g.Centres != nil {
		v.Groups, v.Confidence, err = g.Centres.Place(ctx, x, origins)
		return v, err
	}
	found := bases.Classify(g.Bases, x)
	v = bases.Verdicts{Groups: found.Groups, Confidence: make([]float64, len(found.Groups))}
	for i, best := range found.Best {
		if second := found.Second[i]; second > 0 && g.Farthest > 0 {
			v.Confidence[i] = g.Stability * hierarchy.Within(best, second) * hierarchy.Within(best, g.Farthest)
		} else if second > 0 {
			v.Confidence[i] = 1 - best/second
		}
	}
	return v, nil
}

// residuals returns what its nearest basis leaves of each column. Centres leave all of it.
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
	if g.Centres != nil {
		return g.Reach > 0 && g.Centres.Fits(length)
	}
	return len(g.Bases) > 0 && !slices.ContainsFunc(g.Bases, func(b bases.Basis) bool { return !b.Fits(length) })
}

// Count returns the number of groups, which is 0 for nil.
func (g *Groups) Count() int {
	switch {
	case g == nil:
		return 0
	case g.Centres != nil:
		return g.Centres.Clumps.Rows
	}
	return len(g.Bases)
}
