package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// subspaces scores a sample by its distance from the inliers.
type subspaces struct {
	Inliers    bases.Basis      `json:"inliers"`
	Correction lengthCorrection `json:"length_correction,omitzero"`
}

func (s *subspaces) Score(_ context.Context, _ features.Catalog, t *samples.Table) (Scores, error) {
	distances := s.Inliers.Distances(t.X())
	s.Correction.apply(distances, linalg.ColumnNorms(t.Unprepared()))
	return Scores{Values: distances, Blank: blanks(t)}, nil
}

func (*subspaces) Columns() []string                   { return []string{samples.Confidence} }
func (s *subspaces) residuals(x *mat.Dense) *mat.Dense { return s.Inliers.Residuals(x) }
func (s *subspaces) fits(length int) bool              { return s.Inliers.Fits(length) }

// lengthCorrection reduces the distances of short samples, such as dark pictures,
// whose noise is magnified when they are scaled to unit length. It is in proportion
// to a length under Below, but only down to Shortest.
type lengthCorrection struct {
	Below    float64 `json:"below"`
	Shortest float64 `json:"shortest"`
}

// learnCorrection puts Shortest three standard deviations below the median, by the
// upper quartile. So where lengths hardly vary, no distance is reduced.
func learnCorrection(lengths []float64) lengthCorrection {
	const below, quartiles = 2.0 / 3, 4.5
	median := linalg.Median(lengths)
	return lengthCorrection{Below: below * median, Shortest: median - quartiles*(linalg.Quantile(lengths, 0.75)-median)}
}

func (c lengthCorrection) apply(distances, lengths []float64) {
	for i := range distances {
		if length := max(lengths[i], c.Shortest); length < c.Below {
			distances[i] *= length / c.Below
		}
	}
}

// ScoreErrors takes the errors of a fit of prepared samples, and adds their scores
// and their flags at the automatic threshold. With refine, the errors only weigh
// the samples in a basis, and a sample's distance is that from the others.
func ScoreErrors(t *samples.Table, fitErrors []float64, refine bool) (*samples.Table, error) {
	if err := t.CheckPrepared(); err != nil {
		return nil, err
	}
	lengths := linalg.ColumnNorms(t.X())
	areUnit := !slices.ContainsFunc(lengths, func(length float64) bool { return math.Abs(length-1) > 1e-6 })
	var scorer Scorer
	distances := fitErrors
	if refine {
		var err error
		s, unscaled := &subspaces{}, linalg.ColumnNorms(t.Unprepared())
		if s.Inliers, distances, err = bases.LearnWeighted(t.X(), fitErrors); err != nil {
			return nil, err
		}
		if scorer = s; areUnit {
			s.Correction = learnCorrection(unscaled)
		}
		s.Correction.apply(distances, unscaled)
	}
	// Smaller distances are a solver's way of writing zero.
	zero, measurable := threshold.SupportCut*linalg.Median(lengths), make([]float64, len(distances))
	for i, distance := range distances {
		measurable[i] = max(zero, distance)
	}
	if areUnit && floats.Max(distances) < 1.01 {
		return scored(*t, scorer, distances, threshold.Valley(measurable, cutAboveGroups(t.X(), measurable))), nil
	}
	return scored(*t, scorer, distances, threshold.Auto(measurable)), nil
}

// cutAboveGroups returns the automatic threshold for the unit columns of x. While
// the samples above it hold a group, it is raised to just above that group.
func cutAboveGroups(x *mat.Dense, distances []float64) float64 {
	const margin = 1.25
	cut := threshold.AutoShares(distances)
	for {
		members := auto.FlaggedGroup(x, threshold.Above(distances, cut))
		if members == nil {
			return cut
		}
		decile := linalg.Quantile(linalg.Pick(distances, members), 0.9)
		// Tangent is capped, so without max the cut might not rise.
		cut = max(decile, threshold.Share(margin*threshold.Tangent(decile)))
	}
}

// repeatingFlags returns the model that scored some samples, if it gives their flags
// at the cut. Otherwise it learns the basis whose distances come nearest to that,
// and fails if those lose the flags.
func repeatingFlags(t *samples.Table, cut float64) (*Model, error) {
	v := t.Verdicts()
	if m, err := scoredBy(t); err == nil && slices.Equal(v.Flagged, threshold.Above(v.Scores, cut)) {
		m.Decision.Threshold = cut
		return m, nil
	}
	// A fault may leave a sample near the inliers, and would pull the threshold down.
	if t = t.Faultless(); t.Len() == 0 {
		return nil, errors.New("every sample is blank or faulty, which leaves none to model")
	}
	v = t.Verdicts()
	basis, leftOut, err := bases.LearnInliers(t.X(), v)
	if err != nil {
		return nil, err
	}
	flagged, lost := len(slices.DeleteFunc(slices.Clone(v.Flagged), func(is bool) bool { return !is })), 0
	cut = slices.Sorted(slices.Values(leftOut))[t.Len()-flagged-1]
	for k, distance := range leftOut {
		if v.Flagged[k] && distance <= cut {
			lost++
		}
	}
	if t.ScoredBy == nil && lost > max(1, flagged/5) {
		return nil, fmt.Errorf("a model of subspaces would keep only %d of the %d flags: to save scores of your own, make them by a scorer (lrrlab new scorer)", flagged-lost, flagged)
	}
	return scoredBy(scored(*t, &subspaces{Inliers: basis}, leftOut, cut))
}
