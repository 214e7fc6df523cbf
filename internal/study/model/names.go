package model

import (
	"context"
	"math"

	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// strangerSettings give the threshold for strangers, from the known samples that are left out.
var strangerSettings = struct {
	// It flags at most falseAlarms + allowance/m of the members, with m samples a name.
	// A member that is left out lacks one of those, so it scores higher than a new one.
	falseAlarms, allowance float64
	// If this share of the strangers scores higher still, it moves halfway to them.
	caught float64
}{falseAlarms: 0.05, allowance: 0.3, caught: 0.9}

// LearnNames makes a model of prepared samples with labels, which names new samples
// and flags strangers. Where no name has two samples, it flags only blanks.
func LearnNames(ctx context.Context, known *samples.Table, kernel naming.Kernel) (*Model, naming.HeldOut, error) {
	classifier, held, err := naming.Learn(ctx, known.X(), known.Labels(), kernel)
	if err != nil {
		return nil, held, err
	}
	m := &Model{Learned: known.Learned, Length: len(classifier.Mean), Names: classifier}
	if held.Members != nil {
		m.Good = threshold.Calibrate(held.Members)
		ofName := max(2, float64(known.Len())/float64(len(classifier.Names)))
		least, _ := m.Good.Cut(strangerSettings.falseAlarms + strangerSettings.allowance/ofName)
		m.Threshold = max(least, (least+linalg.Quantile(held.Strangers, 1-strangerSettings.caught))/2)
	}
	return m, held, nil
}

// named adds the columns of a model that has Names. A stranger keeps its best
// name, and a flat sample gets none.
func (m *Model) named(t *samples.Table) *samples.Table {
	columns, flat := map[string][]result.Cell{}, t.Flat()
	for k, v := range m.Names.Classify(t.X()) {
		row := map[string]result.Cell{samples.Predicted: result.Text(m.Names.Names[v.Name]), samples.Confidence: result.Number(v.Confidence), samples.Note: {}}
		if flat[k] {
			v.Score = max(v.Score, 1, math.Nextafter(m.Threshold, math.Inf(1)))
			row = map[string]result.Cell{samples.Predicted: {}, samples.Confidence: {}, samples.Note: result.Text("blank")}
		}
		row[samples.Score], row[samples.Outlier] = result.Number(v.Score), result.Bool(flat[k] || m.Threshold > 0 && v.Score > m.Threshold)
		if len(m.Good) > 0 {
			row[samples.PValue] = result.Number(m.Good.PValue(v.Score))
		}
		for name, cell := range row {
			columns[name] = append(columns[name], cell)
		}
	}
	return t.With(columns, nil)
}
