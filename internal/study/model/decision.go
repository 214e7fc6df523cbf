package model

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// Decision turns a scorer's values and the checks' findings into scores, flags and p-values.
type Decision struct {
	// A sample is flagged if it scores above Threshold, or is blank.
	Threshold float64 `json:"threshold"`
	// OnlyBlanks tells that no Threshold could be learned.
	OnlyBlanks bool `json:"only_blanks,omitempty"`
	// Limit is the score of a sample that is at the limit of a check.
	Limit float64 `json:"limit,omitempty"`
	// Good is set if the samples that were learned from are known to be good.
	Good threshold.Calibration `json:"good,omitempty"`
	// GoodBlanks counts the blanks among those, which Good lacks and every threshold flags.
	GoodBlanks int `json:"good_blanks,omitempty"`
}

// FalseAlarms returns the share of new good samples that are flagged at most, if that is known.
func (d Decision) FalseAlarms() (rate float64, known bool) {
	blanks := float64(d.GoodBlanks) / float64(len(d.Good)+d.GoodBlanks+1)
	return blanks + (1-blanks)*d.Good.Above(d.Threshold), len(d.Good) > 0
}

// score joins a value and a finding, so that a fault scores above Limit.
func (d Decision) score(value float64, f checks.Finding) float64 {
	if f.Excess == 0 {
		return value
	}
	return max(value, d.Limit*(1+2*math.Log(f.Excess)))
}

// apply adds the columns of some scores. A blank gets at least 1, the most that a
// sample of unit length can be from a basis, and with top, at least the score of any other.
func (d Decision) apply(t *samples.Table, s Scores, top bool) *samples.Table {
	scores, blank := make([]float64, t.Len()), max(1, math.Nextafter(d.Threshold, math.Inf(1)))
	for k, finding := range t.Findings() {
		if scores[k] = d.score(s.Values[k], finding); top {
			blank = max(blank, scores[k])
		}
	}
	columns := map[string][]result.Cell{}
	add := func(name string, cell result.Cell) { columns[name] = append(columns[name], cell) }
	for k, score := range scores {
		var note, name, confidence result.Cell
		switch {
		case s.Blank[k]:
			score, note = max(score, blank), result.Text("blank")
		case s.Names != nil:
			name, confidence = result.Text(s.Names[k]), result.Number(s.Confidence[k])
		case s.Maps != nil && s.Values[k] > d.Threshold && mat.Max(s.Maps[k]) <= d.Threshold:
			note = result.Text("missing or extra parts")
		}
		add(samples.Score, result.Number(score))
		add(samples.Outlier, result.Bool(s.Blank[k] || !d.OnlyBlanks && score > d.Threshold))
		add(samples.Note, note)
		if s.Names != nil {
			add(samples.Predicted, name)
			add(samples.Confidence, confidence)
		}
		if len(d.Good) > 0 {
			add(samples.PValue, result.Number(d.Good.PValue(score)))
		}
	}
	return t.With(columns, map[string]result.Cell{samples.Score: result.Number(blank), samples.Outlier: result.Bool(true)})
}

// scored returns samples with the results of their held-out values, and with a
// model of the scorer, which may be nil, that flags what lies above cut.
func scored(t samples.Table, scorer Scorer, values []float64, cut float64) *samples.Table {
	m := &Model{Steps: t.Learned, Scorer: scorer, Decision: Decision{Threshold: cut, Limit: cut}, heldOut: map[int]float64{}}
	for k, place := range t.ReadableIndex() {
		m.heldOut[place] = values[k]
	}
	t.ScoredBy = m
	return m.Decision.apply(&t, Scores{Values: values, Blank: blanks(&t)}, true)
}

func blanks(t *samples.Table) []bool {
	marks := make([]bool, t.Len())
	for k, blank := range t.Blanks() {
		marks[k] = blank != ""
	}
	return marks
}

// Calibrate takes scored samples as known to be good, so that their model holds a rate of false alarms.
func Calibrate(ctx context.Context, t samples.Table) (*samples.Table, error) {
	m, err := scoredBy(&t)
	if err != nil {
		return nil, err
	}
	t.ScoredBy = m
	all := t.All()
	blank := all.Len() - all.NotBlank().Len()
	if m.Steps.Levels.ZeroIsUsual = blank > 1 && !t.Levels.HasBrightness && !t.FromPictures; m.Steps.Levels.ZeroIsUsual {
		blank = 0
	}
	// A duplicate would leak into the leave-one-out scores.
	err = m.calibrate(ctx, all.Distinct())
	m.Decision.GoodBlanks = blank
	return &t, err
}

func (m *Model) calibrate(ctx context.Context, good *samples.Table) error {
	if good.Len() == 0 {
		return errors.New("every good sample is blank")
	}
	findings, err := good.HeldOutFindings(ctx)
	if err != nil {
		return err
	}
	scores := make([]float64, good.Len())
	for k, place := range good.ReadableIndex() {
		scores[k] = m.Decision.score(m.heldOut[place], findings[k])
	}
	m.Decision.Good = threshold.Calibrate(scores)
	return nil
}
