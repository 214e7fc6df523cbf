package samples

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/bases"
	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// Screen scores and flags samples. A score is a sample's distance from the
// inliers, unless its checks give a higher one.
type Screen struct {
	// Inliers is nil if a method's own errors served as the distances.
	Inliers *bases.Basis `json:"inliers,omitempty"`
	Short   Short        `json:"short,omitzero"`
	// Limit is the score of a sample that is at the limit of a check.
	Limit float64 `json:"limit,omitempty"`
	// A sample is flagged if it scores above Threshold, or is blank.
	Threshold float64 `json:"threshold"`
	// Good is set if the samples were known to be good.
	Good threshold.Calibration `json:"good,omitempty"`

	// steps made the features that Inliers is of, and leftOut holds each fitted
	// sample's distance from the others, by its place in [Table.All].
	steps   Learned
	leftOut map[int]float64
}

// Short corrects the distances of short samples, such as dark pictures, whose
// noise is magnified when they are scaled to unit length. A sample that is shorter
// than Below has its distance reduced in proportion, but only down to Shortest.
type Short struct {
	Below    float64 `json:"below"`
	Shortest float64 `json:"shortest"`
}

// learnShort puts Shortest three standard deviations below the median, by the
// upper quartile. So where lengths hardly vary, no distance is reduced.
func learnShort(lengths []float64) Short {
	const below, quartiles = 2.0 / 3, 4.5
	median := linalg.Median(lengths)
	return Short{Below: below * median, Shortest: median - quartiles*(linalg.Quantile(lengths, 0.75)-median)}
}

func (s Short) correct(distances, lengths []float64) {
	for i := range distances {
		if length := max(lengths[i], s.Shortest); length < s.Below {
			distances[i] *= length / s.Below
		}
	}
}

// Score takes the errors of a fit of the samples, and adds the column of scores
// and a Screen with the automatic threshold. With refine, the errors only weigh
// the samples in a basis, and a sample's distance is that from the others.
func (t Table) Score(fitErrors []float64, refine bool) (*Table, error) {
	if t.unprepared == nil {
		return nil, errNotPrepared
	}
	lengths := linalg.ColumnNorms(t.X())
	areUnit := !slices.ContainsFunc(lengths, func(length float64) bool { return math.Abs(length-1) > 1e-6 })
	s, distances := &Screen{}, slices.Clone(fitErrors)
	if refine {
		basis, leftOut, err := bases.LearnWeighted(t.X(), fitErrors)
		if err != nil {
			return nil, err
		}
		unscaled := linalg.ColumnNorms(t.unpreparedX())
		if s, distances = t.screenOf(basis, leftOut), leftOut; areUnit {
			s.Short = learnShort(unscaled)
		}
		s.Short.correct(distances, unscaled)
	}
	// Smaller distances are a solver's way of writing zero.
	zero, measurable := threshold.SupportCut*linalg.Median(lengths), make([]float64, len(distances))
	for i, distance := range distances {
		measurable[i] = max(zero, distance)
	}
	if areUnit && floats.Max(distances) < 1.01 {
		s.Limit = cutAboveGroups(t.X(), measurable)
	} else {
		s.Limit = threshold.Auto(measurable)
	}
	s.Threshold, t.Screen = s.Limit, s
	return t.withScores(s, distances, true), nil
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

func (t *Table) screenOf(inliers bases.Basis, leftOut []float64) *Screen {
	s := &Screen{Inliers: &inliers, steps: t.Learned, leftOut: map[int]float64{}}
	for k, place := range t.Places() {
		s.leftOut[place] = leftOut[k]
	}
	return s
}

// score joins a distance and a finding, so that a fault scores above Limit.
func (s *Screen) score(distance float64, f checks.Finding) float64 {
	if f.Excess == 0 {
		return distance
	}
	return max(distance, s.Limit*(1+2*math.Log(f.Excess)))
}

// withScores gives a blank at least 1, the most that a sample of unit length
// can be from a basis, and with top, at least the score of any other sample.
func (t *Table) withScores(s *Screen, distances []float64, top bool) *Table {
	scores, blank := make([]float64, len(distances)), max(1, math.Nextafter(s.Threshold, math.Inf(1)))
	for k, finding := range t.Findings() {
		if scores[k] = s.score(distances[k], finding); top {
			blank = max(blank, scores[k])
		}
	}
	cells := make([]result.Cell, len(scores))
	for k, kind := range t.Blanks() {
		if cells[k] = result.Number(scores[k]); kind != "" {
			cells[k] = result.Number(max(blank, scores[k]))
		}
	}
	return t.With(map[string][]result.Cell{Score: cells}, map[string]result.Cell{Score: result.Number(blank)})
}

// ScreenFor returns a Screen with inliers that repeats the table's flags, and the
// steps that make its features. That is the table's own Screen if it can, at the
// given threshold. Otherwise one is learned from the scores and flags.
func (t *Table) ScreenFor(cut float64) (*Screen, Learned, error) {
	shown := t.NotBlank()
	if v := shown.Verdicts(); t.Screen != nil && t.Screen.Inliers != nil && slices.Equal(v.Flagged, threshold.Above(v.Scores, cut)) {
		s := *t.Screen
		s.Threshold = cut
		return &s, s.steps, nil
	}
	// A fault may leave a sample near the inliers, and would pull the threshold down.
	sound := shown.where(func(r row) bool { return r.finding.Fault == "" })
	if sound.Len() == 0 {
		return nil, t.Learned, errors.New("every sample is blank or faulty, which leaves none to model")
	}
	v := sound.Verdicts()
	basis, leftOut, err := bases.LearnInliers(sound.X(), v)
	if err != nil {
		return nil, t.Learned, err
	}
	s, kept := sound.screenOf(basis, leftOut), len(slices.DeleteFunc(v.Flagged, func(flagged bool) bool { return flagged }))
	s.Threshold = slices.Sorted(slices.Values(leftOut))[kept-1]
	s.Limit = s.Threshold
	return s, s.steps, nil
}

// Calibrate takes samples that are known to be good, as [Table.Score] has refined
// them, and adds their held-out scores to the Screen.
func (t Table) Calibrate(ctx context.Context) (*Table, error) {
	if t.Screen == nil || t.Screen.Inliers == nil {
		return nil, errors.New("samples must be scored, with refine, before they are calibrated")
	}
	s := *t.Screen
	// A copy of a sample is not held out of a basis that has its original.
	distinct := t.All().Distinct()
	findings, err := distinct.heldOutFindings(ctx)
	if err != nil {
		return nil, err
	}
	if len(findings) == 0 {
		return nil, errors.New("every good sample is blank")
	}
	scores := make([]float64, len(findings))
	for k, place := range distinct.Places() {
		scores[k] = s.leftOut[place]
	}
	s.Short.correct(scores, linalg.ColumnNorms(distinct.unpreparedX()))
	for k, finding := range findings {
		scores[k] = s.score(scores[k], finding)
	}
	s.Good, t.Screen = threshold.Calibrate(scores), &s
	return &t, nil
}

// Apply scores and flags new samples, which have been prepared and checked. If
// they include those that s has just been learned from, fitted gives their
// ascending positions in the input, and they get the scores of new samples.
func (s *Screen) Apply(t *Table, fitted []int) *Table {
	distances := s.Inliers.Distances(t.X())
	for k, position := range t.Positions() {
		if place, found := slices.BinarySearch(fitted, position); found {
			distances[k] = max(distances[k], s.leftOut[place])
		}
	}
	s.Short.correct(distances, linalg.ColumnNorms(t.unpreparedX()))
	t = t.withScores(s, distances, false)
	columns := map[string][]result.Cell{}
	for _, score := range t.Column(Score) {
		columns[Outlier] = append(columns[Outlier], result.Bool(score.Float() > s.Threshold))
		if len(s.Good) > 0 {
			columns[PValue] = append(columns[PValue], result.Number(s.Good.PValue(score.Float())))
		}
	}
	return t.With(columns, nil)
}
