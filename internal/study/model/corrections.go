package model

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// Corrections hold the samples that a reader has checked, and overrule the rest of a model near them.
type Corrections struct {
	// Points has a row for each: its features or map, less Centre and divided by Scale.
	Points  linalg.Stored[float32] `json:"points"`
	Centre  []float64              `json:"centre"`
	Scale   float64                `json:"scale"`
	Checked []checked              `json:"checked"`
	// GroupNames has the name of each group from 0, or "".
	GroupNames []string `json:"group_names,omitempty"`

	// list and numbers, the group of each label, are kept for the run that was given them.
	list    *samples.Corrections
	numbers map[string]int
}

type checked struct {
	Bad   bool `json:"bad,omitempty"`
	Group int  `json:"group,omitempty"`
	// A sample takes Bad from its nearest checked one, if within this squared distance.
	Reach float32 `json:"reach,omitempty"`
}

const (
	// Points within this squared distance differ only by rounding.
	samePoint = 1e-8
	// A verdict reaches other samples if leastAgreeing of the sample's nearest share it.
	nearestAsked, leastAgreeing = 6, 2
)

// Correct returns the model once it has learned from corrections, and the samples
// with their new results. It judges samples that are not prepared first. A model
// with groups needs the samples and the graph that those were found in.
func (m Model) Correct(ctx context.Context, catalog features.Catalog, t *samples.Table, list *samples.Corrections, graph *Graph) (*Model, *samples.Table, error) {
	saved := m
	if patches, hasPatches := m.Scorer.(*Patches); hasPatches {
		saved.Scorer = &Patches{patches.AsSaved()}
	}
	judged, maps, err := saved.Judge(ctx, catalog, t.All(), nil)
	if err != nil {
		return nil, nil, err
	}
	if t = t.All(); t.CheckPrepared() != nil {
		t = judged
	}
	rows, x := list.Of(t), compared(judged, maps)
	c := &Corrections{list: list, Centre: mat.Col(nil, 0, x), Scale: max(linalg.View(x).MaxAbs(), 1e-300)}
	if err := c.learn(ctx, c.points(x), rows, flags(t)); err != nil {
		return nil, nil, err
	}
	near, err := c.nearest(ctx, judged, x)
	if err != nil {
		return nil, nil, err
	}
	corrected := c.flag(t, near)
	if names, hasNames := m.Scorer.(*Names); hasNames {
		m.Scorer, err = names.corrected(ctx, judged, rows)
	} else if m.Groups != nil {
		corrected, err = c.regroup(ctx, catalog, &m, corrected, flags(t), graph)
	}
	if m.Corrections = c; err != nil {
		return nil, nil, err
	}
	return &m, c.name(corrected, near), nil
}

// apply overrules the flags of judged samples, lets groups place them, and overrules that too.
func (c *Corrections) apply(ctx context.Context, catalog features.Catalog, t *samples.Table, maps []*mat.Dense, groups *Groups) (*samples.Table, error) {
	x := compared(t, maps)
	if x.RawMatrix().Rows != len(c.Centre) {
		return nil, errors.New("the model is damaged, as its corrections do not fit its features: copy or fit it again")
	}
	near, err := c.nearest(ctx, t, x)
	if err != nil {
		return nil, err
	}
	if t = c.flag(t, near); groups != nil {
		if t, err = groups.apply(ctx, catalog, t); err != nil {
			return nil, err
		}
	}
	return c.name(t, near), nil
}

// compared returns the columns by which samples are compared with the checked ones.
func compared(t *samples.Table, maps []*mat.Dense) *mat.Dense {
	if maps == nil {
		return t.X()
	}
	x := mat.NewDense(len(maps[0].RawMatrix().Data), len(maps), nil)
	for k, m := range maps {
		x.SetCol(k, m.RawMatrix().Data)
	}
	return x
}

func flags(t *samples.Table) []bool {
	flagged := make([]bool, t.Len())
	for k, cell := range t.Column(samples.Outlier) {
		flagged[k] = cell == result.Bool(true)
	}
	return flagged
}

func (c *Corrections) points(x *mat.Dense) nearest.Points {
	rows := linalg.Transposed(x)
	linalg.EachRow(rows, func(_ int, row []float64) {
		floats.Sub(row, c.Centre)
		floats.Scale(1/c.Scale, row)
	})
	return kernel.Clone[float32](linalg.View(rows))
}

// learn keeps the checked samples. Where the run was wrong about several that lie
// together, each reaches as far as the others. One alone says nothing of its neighbours.
func (c *Corrections) learn(ctx context.Context, points nearest.Points, rows []dataset.Correction, flagged []bool) error {
	own := slices.DeleteFunc(linalg.Span(0, len(rows)), func(k int) bool { return !rows[k].Checked })
	c.Points.Matrix, c.Checked = nearest.Select(points, own), make([]checked, len(own))
	lists, err := nearest.Search{Count: nearestAsked + 1}.To(ctx, c.Points.Matrix, points)
	for j, list := range lists {
		k := own[j]
		list = slices.DeleteFunc(list, func(other nearest.Neighbour) bool {
			i := int(other.Index)
			return i == k || !rows[i].Checked || rows[i].Bad != rows[k].Bad || rows[i].Bad == flagged[i]
		})
		if c.Checked[j].Bad = rows[k].Bad; rows[k].Bad != flagged[k] && len(list) >= leastAgreeing {
			c.Checked[j].Reach = list[len(list)-1].Square
		}
	}
	return err
}

// nearest returns what each sample takes from a checked one, or nil. Only the same
// sample takes its group, or is kept in spite of a fault.
func (c *Corrections) nearest(ctx context.Context, t *samples.Table, x *mat.Dense) ([]*checked, error) {
	lists, err := nearest.Search{Count: 1}.To(ctx, c.points(x), c.Points.Matrix)
	near, blanks, findings := make([]*checked, len(lists)), t.Blanks(), t.Findings()
	for k, list := range lists {
		for _, found := range list {
			if own := &c.Checked[found.Index]; found.Square <= samePoint {
				near[k] = own
			} else if found.Square <= own.Reach && blanks[k] == "" && findings[k].Fault == "" {
				near[k] = &checked{Bad: own.Bad}
			}
		}
	}
	return near, err
}

// rows returns the samples' rows in the list, which a model that was read from a file lacks.
func (c *Corrections) rows(t *samples.Table) []dataset.Correction {
	if c.list == nil {
		return make([]dataset.Correction, t.Len())
	}
	return c.list.Of(t)
}

// flag gives the checked samples their verdicts, and the samples that they reach.
func (c *Corrections) flag(t *samples.Table, near []*checked) *samples.Table {
	columns, flagged, rows := map[string][]result.Cell{}, flags(t), c.rows(t)
	hasFlags := t.Column(samples.Outlier) != nil || slices.ContainsFunc(c.Checked, func(own checked) bool { return own.Bad })
	for k, row := range rows {
		if row.Checked {
			flagged[k] = row.Bad
		} else if near[k] != nil {
			flagged[k] = near[k].Bad
		}
		if hasFlags {
			columns[samples.Outlier] = append(columns[samples.Outlier], result.Bool(flagged[k]))
		}
		columns[samples.Checked] = append(columns[samples.Checked], result.Bool(row.Checked))
	}
	return t.With(columns, nil)
}

func (c *Corrections) fits(groups int) bool {
	return c.Scale > 0 && (groups == 0 || len(c.GroupNames) == groups+1) && (len(c.Checked) == 0 || c.Points.Is(len(c.Checked), len(c.Centre))) &&
		!slices.ContainsFunc(c.Checked, func(own checked) bool { return own.Group < 0 || own.Group > groups })
}
