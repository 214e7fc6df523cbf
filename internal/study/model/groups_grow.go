package model

import (
	"context"
	"errors"
	"math"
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

// Grow lets the samples that match no group form new ones, numbered after the old. It
// takes the rows that [Model.Judge] gave, and a function that reads some of their
// samples again. It returns the rows with those groups, and a model that has them too.
func (m Model) Grow(ctx context.Context, catalog features.Catalog, rows *result.Table, read func(context.Context, []int) (*samples.Table, error)) (*result.Table, *Model, error) {
	if slices.ContainsFunc(samples.Columns(samples.Confidence), func(name string) bool { return !slices.Contains(rows.Columns, name) }) {
		return nil, nil, errors.New("the rows lack a column that a model of groups gives")
	}
	if m.Groups == nil || m.Groups.Centres == nil && m.Groups.Farthest == 0 {
		return rows, &m, nil
	}
	g, column := *m.Groups, func(name string) int { return slices.Index(rows.Columns, name) }
	cluster, confidence, note := column(samples.Cluster), column(samples.Confidence), column(samples.Note)
	unsure := slices.DeleteFunc(linalg.Span(0, len(rows.Rows)), func(i int) bool {
		row := rows.Rows[i]
		if g.Centres != nil {
			return row[cluster] != result.Number(0) || row[column(samples.Outlier)] == result.Bool(true) || row[note].String() == string(auto.Flat)
		}
		return row[confidence].Kind() == result.EmptyKind || row[confidence].Float() > 0.9*g.Stability
	})
	if len(unsure) == 0 {
		return rows, &m, nil
	}
	t, err := read(ctx, unsure)
	if err == nil {
		t, err = m.Steps.Apply(ctx, catalog, t)
	}
	if err != nil {
		return nil, nil, err
	}
	x, err := g.features(ctx, catalog, t)
	if err != nil {
		return nil, nil, err
	}
	old := g.Count()
	v, err := g.grow(ctx, t, x)
	if err != nil {
		return nil, nil, err
	}
	grown := &result.Table{Columns: rows.Columns, Rows: slices.Clone(rows.Rows)}
	for k, group := range v.Groups {
		if group > 0 {
			row := slices.Clone(rows.Rows[unsure[k]])
			if row[note].String() == inNoGroup {
				row[note] = result.Cell{}
			}
			row[cluster], row[confidence] = result.Number(float64(old+group)), result.Number(math.Round(1e4*v.Confidence[k])/1e4)
			grown.Rows[unsure[k]] = row
		}
	}
	m.Groups = &g
	return grown, &m, nil
}

// grow adds the groups of the samples, with the features x, that are no members of the present ones. It
// returns those groups, counting from 1, with 0 for the other samples.
func (g *Groups) grow(ctx context.Context, t *samples.Table, x *mat.Dense) (v bases.Verdicts, err error) {
	if g.Centres != nil {
		h, err := hierarchy.Islands(ctx, x, hierarchy.IslandSettings{Reach: g.Reach, Origins: t.Origins(), Weak: t.Weak()})
		if err != nil {
			return v, err
		}
		if g.SetAside {
			h = h.WithoutLone()
		}
		g.Centres = g.Centres.With(x, h.Level().Groups)
		return bases.Verdicts{Groups: h.Level().Groups, Confidence: h.Confidence}, nil
	}
	h, err := auto.GroupEvidence(ctx, x, 0)
	if err != nil {
		return v, err
	}
	old, members := len(g.Bases), make([][]int, h.Level().K)
	for i, group := range h.Level().Groups {
		members[group-1] = append(members[group-1], i)
	}
	slices.SortStableFunc(members, func(a, b []int) int { return len(b) - len(a) })
	for _, own := range members {
		// A group is new if most of it is too far from every basis so far. Those samples found it.
		var far []int
		for k, distance := range bases.Classify(g.Bases, linalg.SelectColumns(x, own)).Best {
			if distance > g.Farthest {
				far = append(far, own[k])
			}
		}
		if 2*len(far) <= len(own) || len(far) == 1 && g.SetAside {
			continue
		}
		added, _, err := bases.LearnGroups(ctx, linalg.SelectColumns(x, far), slices.Repeat([]int{1}, len(far)))
		if err != nil {
			return v, err
		}
		added[0].Ridge = g.Bases[0].Ridge
		g.Bases = slices.Concat(g.Bases, added)
	}
	v, err = g.place(ctx, x, nil)
	for i, group := range v.Groups {
		v.Groups[i] = max(0, group-old)
	}
	return v, err
}
