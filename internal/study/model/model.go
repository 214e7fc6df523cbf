// Package model keeps what the steps of a run learned, as data that can judge
// new samples.
package model

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/defects"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// Model judges samples like those that it was learned from. It scores them if it
// has Inliers, and groups them if it has Groups.
type Model struct {
	samples.Learned
	// Plugins has a hash of the plugin behind each feature step that is not built in.
	Plugins map[string]string `json:"plugins,omitempty"`
	// Length is the number of features.
	Length int `json:"length"`
	samples.Screen
	Groups []bases.Basis `json:"groups,omitempty"`
	// ForGroups is set if the groups were found in other features than the scores.
	ForGroups *Features `json:"for_groups,omitempty"`
	// Names, if set, takes the place of Inliers and Groups. A Threshold of 0 then flags no stranger.
	Names *naming.Classifier `json:"names,omitempty"`
	// Defects is set if the samples are patches. It then takes the place of Inliers and Groups.
	Defects *defects.Detector `json:"defects,omitempty"`
}

// Features are the steps that give samples a column of some length.
type Features struct {
	samples.Learned
	Length int `json:"length"`
}

// Learn makes a model of prepared samples, which repeats their scores and flags,
// their groups, or both. The flags are of the scores above cut, if that is known.
func Learn(ctx context.Context, t *samples.Table, cut float64) (*Model, error) {
	// A blank is flagged for its levels, and says nothing of a basis.
	if t = t.NotBlank(); t.Len() == 0 {
		return nil, errors.New("every sample is blank, which leaves none to model")
	}
	v := t.Verdicts()
	if err := errors.Join(core.CheckData(t.X()), v.Check(t.Len())); err != nil {
		return nil, err
	}
	own := &Features{t.Learned, t.X().RawMatrix().Rows}
	m := &Model{Learned: own.Learned, Length: own.Length}
	if v.Scores != nil {
		screen, steps, err := t.ScreenFor(cut)
		if err != nil {
			return nil, err
		}
		if m.Screen = *screen; steps.Features.Text != own.Features.Text {
			m.Learned, m.Length, m.ForGroups = steps, screen.Inliers.Vectors.RawMatrix().Rows, own
			own.Checks = samples.Checks{}
		}
	}
	var err error
	if v.Groups != nil {
		m.Groups, err = bases.LearnGroups(ctx, t.X(), v.Groups)
	}
	return m, err
}

// Judge takes new samples through the model's steps. For fitted, which may be
// nil, see [samples.Screen.Apply].
func (m *Model) Judge(ctx context.Context, catalog features.Catalog, input *samples.Table, fitted []int) (*samples.Table, error) {
	if m.Defects != nil {
		return nil, errors.New("a model of defects judges patches, not whole samples: use Model:map")
	}
	t, err := Features{m.Learned, m.Length}.apply(ctx, catalog, input)
	if err != nil {
		return nil, err
	}
	if m.Names != nil {
		return m.named(t), nil
	}
	if m.Inliers != nil {
		if t, err = t.Checked(ctx, m.Checks); err != nil {
			return nil, err
		}
		t = m.Screen.Apply(t, fitted)
	}
	if len(m.Groups) == 0 {
		return t, nil
	}
	grouped := t
	if m.ForGroups != nil {
		if grouped, err = m.ForGroups.apply(ctx, catalog, t); err != nil {
			return nil, err
		}
	}
	v, flagged := bases.Classify(m.Groups, grouped.X()), t.Verdicts().Flagged
	for i, blank := range t.Blanks() {
		if blank == auto.Flat || flagged != nil && flagged[i] {
			v.Groups[i] = 0
		}
	}
	return t.WithVerdicts(v), nil
}

// Errors returns the features of samples that [Model.Judge] has accepted, and what
// the inliers leave unexplained of each or, without those, its nearest group.
func (m *Model) Errors(ctx context.Context, catalog features.Catalog, input *samples.Table) (*samples.Table, *mat.Dense, error) {
	extraction, err := input.Extract(ctx, catalog, m.Features)
	if err != nil {
		return nil, nil, err
	}
	normalized, err := catalog.Transform(ctx, m.Normalize, extraction.X)
	if err != nil {
		return nil, nil, err
	}
	x := normalized.X
	t := input.WithFeatures(&features.Extraction{X: x, Chain: extraction.Chain, Shape: extraction.Shape})
	if m.Names != nil {
		return t, m.Names.Errors(x), nil
	}
	if m.Inliers != nil {
		return t, m.Inliers.Residuals(x), nil
	}
	e, members := mat.DenseCopyOf(x), map[int][]int{}
	for j, group := range bases.Classify(m.Groups, x).Groups {
		members[group] = append(members[group], j)
	}
	for group, basis := range m.Groups {
		if own := members[group+1]; own != nil {
			residuals := basis.Residuals(linalg.SelectColumns(x, own))
			for k, j := range own {
				e.SetCol(j, mat.Col(nil, k, residuals))
			}
		}
	}
	return t, e, nil
}

func (f Features) apply(ctx context.Context, catalog features.Catalog, t *samples.Table) (*samples.Table, error) {
	t, err := f.Apply(ctx, catalog, t)
	if err != nil {
		return nil, err
	}
	if length := t.X().RawMatrix().Rows; length != f.Length {
		return nil, fmt.Errorf("the samples have %d features and the model was fitted to %d: give it the same kind of data", length, f.Length)
	}
	return t, nil
}
