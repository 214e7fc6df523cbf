// Package model keeps what the steps of a run learned, as data that can judge
// new samples. Every recipe that judges takes one path:
//
//	samples ─► steps ─► scorer ─► decision ─► results
package model

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// A Scorer has learned what is usual, or which names there are.
type Scorer interface {
	// Score takes samples that have been through the model's steps.
	Score(ctx context.Context, catalog features.Catalog, t *samples.Table) (Scores, error)
	// Columns lists the results that it gives beside those of every run.
	Columns() []string
	// residuals returns what it leaves unexplained of each column, or nil.
	residuals(x *mat.Dense) *mat.Dense
	// fits tells whether a scorer that was read from a file is whole, and for columns of that length.
	fits(length int) bool
}

// Scores hold an item for each sample.
type Scores struct {
	Values []float64
	// Blank marks the samples that hold too little to be scored.
	Blank []bool
	// Names and Confidence are those of a scorer that names samples.
	Names      []string
	Confidence []float64
	// Maps have a value for each patch of a picture.
	Maps []*mat.Dense
}

// Model judges samples like those that it was learned from. It flags them if it
// has a Scorer, and groups them if it has Groups.
type Model struct {
	Steps    samples.Learned
	Scorer   Scorer
	Decision Decision
	Groups   *Groups
	// Corrections is nil unless the model has learned from any.
	Corrections *Corrections
	// Plugins has a hash of the plugin behind each step that is not built in.
	Plugins map[string]string

	// heldOut has the value that each sample which the Scorer has just learned from
	// got while it was held out, by its index in [samples.Table.All].
	heldOut map[int]float64
}

// Threshold returns the score above which a sample is flagged.
func (m *Model) Threshold() float64 { return m.Decision.Threshold }

// Learn makes a model of prepared samples, which repeats their scores and flags,
// their groups, or both. The flags are of the scores above cut, if that is known.
func Learn(ctx context.Context, t *samples.Table, cut float64) (*Model, error) {
	// A blank is flagged for its levels, and says nothing of a basis.
	if t = t.NotBlank(); t.Len() == 0 {
		return nil, errors.New("every sample is blank, which leaves none to model")
	}
	v := t.Verdicts()
	err := errors.Join(core.CheckData(t.X()), v.Check(t.Len()))
	m := &Model{Steps: t.Learned}
	if err == nil && v.Scores != nil {
		m, err = repeatingFlags(t, cut)
	}
	if err == nil && v.Groups != nil && slices.Max(v.Groups) > 0 {
		m.Groups, err = learnGroups(ctx, t, m.Steps)
	} else if err == nil && m.Scorer == nil {
		err = errors.New("no sample is in a group, which leaves nothing to model")
	}
	return m, err
}

// Columns lists the results that [Model.Judge] gives beside those of every run.
func (m *Model) Columns() []string {
	columns := []string{samples.Confidence}
	if m.Scorer != nil {
		columns = m.Scorer.Columns()
	}
	if len(m.Decision.Good) > 0 {
		columns = append(columns, samples.PValue)
	}
	if m.Steps.Objects != "" {
		columns = append(columns, samples.ObjectColumns...)
	}
	if m.Corrections != nil {
		if columns = append(columns, samples.Checked); m.Groups != nil {
			columns = append(columns, samples.GroupName)
		}
	}
	return columns
}

// OfFeatures returns the model for columns that its extractors have made. A model
// of a matrix stays as it is, and so does one that needs the pictures themselves.
func (m Model) OfFeatures() *Model {
	if s := m.Steps; s.FromPictures && s.Patches == 0 && (m.Groups == nil || m.Groups.Steps == nil) {
		m.Steps = samples.Learned{Normalize: s.Normalize, Levels: s.Levels, Length: s.Length}
	}
	return &m
}

// PluginSteps lists the names of the feature steps, scorers and finders that the model runs.
func (m *Model) PluginSteps(catalog features.Catalog) ([]string, error) {
	names, err := catalog.Steps(m.Steps.Features)
	if err == nil && m.Groups != nil && m.Groups.Steps != nil {
		var more []string
		more, err = catalog.Steps(m.Groups.Steps.Features)
		names = append(names, more...)
	}
	if finder, _, _ := strings.Cut(m.Steps.Objects, ":"); finder != "" {
		names = append(names, finder)
	}
	if own, isOwn := m.Scorer.(interface {
		plugin() *features.LearnedScorer
	}); isOwn && own.plugin() != nil {
		names = append(names, own.plugin().Name)
	}
	return names, err
}

// Judge takes new samples through the model, and also returns their maps, if it
// makes any. If they include the samples that it has just been learned from, fitted
// gives their ascending indices in the input, and they get their held-out scores.
func (m *Model) Judge(ctx context.Context, catalog features.Catalog, input *samples.Table, fitted []int) (*samples.Table, []*mat.Dense, error) {
	t, err := m.Steps.Apply(ctx, catalog, input)
	if err != nil {
		return nil, nil, err
	}
	var scores Scores
	if m.Scorer != nil {
		if scores, err = m.Scorer.Score(ctx, catalog, t); err != nil {
			return nil, nil, err
		}
		for k, position := range t.InputIndex() {
			if place, found := slices.BinarySearch(fitted, position); found {
				scores.Values[k] = max(scores.Values[k], m.heldOut[place])
			}
		}
		t = m.Decision.apply(t, scores, false)
	}
	if m.Corrections != nil {
		t, err = m.Corrections.apply(ctx, catalog, t, scores.Maps, m.Groups)
	} else if m.Groups != nil {
		t, err = m.Groups.apply(ctx, catalog, t)
	}
	return t, scores.Maps, err
}

// Errors returns the features of samples that [Model.Judge] has accepted, and what
// the scorer leaves unexplained of each or, without one, its nearest group.
func (m *Model) Errors(ctx context.Context, catalog features.Catalog, input *samples.Table) (*samples.Table, *mat.Dense, error) {
	extraction, err := input.Extract(ctx, catalog, m.Steps.Features)
	if err != nil {
		return nil, nil, err
	}
	normalized, err := catalog.Transform(ctx, m.Steps.Normalize, extraction.X)
	if err != nil {
		return nil, nil, err
	}
	x := normalized.X
	t := input.WithFeatures(&features.Extraction{X: x, Chain: extraction.Chain, Shape: extraction.Shape})
	if m.Scorer != nil {
		return t, m.Scorer.residuals(x), nil
	}
	return t, m.Groups.residuals(x), nil
}

func scoredBy(t *samples.Table) (*Model, error) {
	if m, isModel := t.ScoredBy.(*Model); isModel && m.Scorer != nil {
		return new(*m), nil
	}
	return nil, errors.New("the samples must be scored first, with refine or by a scorer")
}
