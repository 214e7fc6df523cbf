// Package model keeps what the steps of a run learned, as data that can judge
// new samples.
package model

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/samples"
)

// Model judges samples like those that it was learned from.
type Model struct {
	samples.Learned
	// Plugins has a hash of the plugin behind each feature step that is not built in.
	Plugins    map[string]string
	Classifier *bases.Classifier
	// leftOut are the fitted samples' scores as if each had not been seen.
	leftOut []float64
}

// Learn makes a model of prepared samples, which repeats their scores and flags,
// their groups, or both.
func Learn(ctx context.Context, t *samples.Table) (*Model, error) {
	// A blank is flagged for its levels. Left in, it would pull the threshold down.
	var shown []int
	for i, blank := range t.Blanks() {
		if blank == "" {
			shown = append(shown, i)
		}
	}
	if len(shown) == 0 {
		return nil, errors.New("every sample is blank, which leaves none to model")
	}
	fitted := t.Subset(shown)
	classifier, leftOut, err := bases.Learn(ctx, fitted.X(), fitted.Verdicts())
	m := &Model{Learned: t.Learned, Classifier: classifier, leftOut: make([]float64, t.Len())}
	for i, score := range leftOut {
		m.leftOut[shown[i]] = score
	}
	return m, err
}

// Judge takes new samples through the model's steps. If they include those that
// it has just been learned from, fitted gives their ascending positions in the
// input, and they get the scores that they would have as new samples.
func (m *Model) Judge(ctx context.Context, catalog features.Catalog, t *samples.Table, fitted []int) (*samples.Table, error) {
	t, err := m.Apply(ctx, catalog, t)
	if err != nil {
		return nil, err
	}
	v, err := m.Classifier.Apply(t.X())
	if err != nil {
		return nil, err
	}
	positions, threshold := t.Positions(), m.Classifier.Threshold
	for i, blank := range t.Blanks() {
		if v.Scores != nil {
			if k, found := slices.BinarySearch(fitted, positions[i]); found && k < len(m.leftOut) {
				v.Scores[i] = max(v.Scores[i], m.leftOut[k])
			}
			if blank != "" { // 1 is the most that a sample of unit length can score.
				v.Scores[i] = max(v.Scores[i], 1, math.Nextafter(threshold, math.Inf(1)))
			}
			v.Flagged[i] = v.Scores[i] > threshold
		}
		if v.Groups != nil && (blank == auto.Flat || v.Flagged != nil && v.Flagged[i]) {
			v.Groups[i] = 0
		}
	}
	return t.WithVerdicts(v), nil
}
