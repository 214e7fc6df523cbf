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
		if g.Centres != nil && row[cluster] == result.Number(0) {
			return row[column(samples.Outlier)] == result.Bool(true) || row[note].String() == string(auto.Flat)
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
	var v bases.Verdicts
	if g.Centres != nil {
		isPlaced := func(k int) bool { return rows.Rows[unsure[k]][cluster] != result.Number(0) }
		v, err = g.growCentres(ctx, t, x, slices.DeleteFunc(linalg.Span(0, len(unsure)), isPlaced))
	} else {
		v, err = g.growBases(ctx, x)
	}
	if err != nil {
		return nil, nil, err
	}
	grown := &result.Table{Columns: rows.Columns, Rows: slices.Clone(rows.Rows)}
	for k, group := range v.Groups {
		if group > old {
			row := slices.Clone(rows.Rows[unsure[k]])
			if row[note].String() == inNoGroup {
				row[note] = result.Cell{}
			}
			row[cluster], row[confidence] = result.Number(float64(group)), result.Number(math.Round(1e4*v.Confidence[k])/1e4)
			grown.Rows[unsure[k]] = row
		}
	}
	m.Groups = &g
	return grown, &m, nil
}

// growCentres adds the islands of the samples at the places strays. The other samples may then be nearest to one of those.
func (g *Groups) growCentres(ctx context.Context, t *samples.Table, x *mat.Dense, strays []int) (v bases.Verdicts, err error) {
	if len(strays) == 0 {
		return v, nil
	}
	old, own, among := g.Count(), linalg.SelectColumns(x, strays), t.Subset(strays)
	h, err := hierarchy.Islands(ctx, own, hierarchy.IslandSettings{Reach: g.Reach, Origins: among.Origins(), Weak: among.Weak()})
	if err != nil {
		return v, err
	}
	if g.SetAside {
		h = h.WithoutLone()
	}
	g.Centres = g.Centres.With(own, h.Level().Groups)
	if v, err = g.place(ctx, x, t.Origins()); err != nil {
		return v, err
	}
	for k, group := range h.Level().Groups {
		v.Groups[strays[k]], v.Confidence[strays[k]] = old+group, h.Confidence[k]
	}
	return v, nil
}

// growBases adds the groups of the columns of x that are no members of the present ones, and places all again.
func (g *Groups) growBases(ctx context.Context, x *mat.Dense) (v bases.Verdicts, err error) {
	h, err := auto.GroupEvidence(ctx, x, 0)
	if err != nil {
		return v, err
	}
	members := make([][]int, h.Level().K)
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
	return g.place(ctx, x, nil)
}
