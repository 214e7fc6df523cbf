package model

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/naming"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// Names gives each sample its best name, even a stranger.
type Names struct{ naming.Classifier }

// Score implements [Scorer].
func (n *Names) Score(_ context.Context, _ features.Catalog, t *samples.Table) (Scores, error) {
	s := Scores{Blank: t.Flat()}
	for _, v := range n.Classify(t.X()) {
		s.Values, s.Names, s.Confidence = append(s.Values, v.Score), append(s.Names, n.Names[v.Name]), append(s.Confidence, v.Confidence)
	}
	return s, nil
}

// Columns implements [Scorer].
func (*Names) Columns() []string                   { return []string{samples.Predicted, samples.Confidence} }
func (n *Names) residuals(x *mat.Dense) *mat.Dense { return n.Errors(x) }
func (n *Names) fits(length int) bool              { return n.Fits(length) }

// strangerSettings give the threshold for strangers, from the known samples that are left out.
var strangerSettings = struct {
	// It flags at most falseAlarms + allowance/m of the members, with m samples a name.
	// A member that is left out lacks one of those, so it scores higher than a new one.
	falseAlarms, allowance float64
	// If this share of the strangers scores higher still, it moves halfway to them.
	caught float64
}{falseAlarms: 0.05, allowance: 0.3, caught: 0.9}

// LearnNames makes a model of prepared samples with labels, which names new samples
// and flags strangers. Where no name has two samples, it flags only blanks. A burst
// does not show how members vary, so the strangers alone set its threshold, which holds no rate.
func LearnNames(ctx context.Context, known *samples.Table, kernel naming.Kernel, isBurst bool) (*Model, naming.HeldOut, error) {
	classifier, held, err := naming.Learn(ctx, known.X(), known.Labels(), kernel)
	if err != nil {
		return nil, held, err
	}
	var d Decision
	caught := linalg.Quantile(held.Strangers, 1-strangerSettings.caught)
	switch {
	case known.AreFaces():
		// Each known face is one more that a stranger may resemble. This lets in about 2% of strangers.
		d.Threshold = min(features.SamePerson, 0.63-0.025*math.Log(float64(known.Len())))
		if !isBurst {
			d.Good = held.Expected
		}
	case held.Members == nil:
		d.OnlyBlanks = true
	case isBurst:
		d.Threshold = cmp.Or(caught, 1) // A sample in which no name has a share scores at least 1.
	default:
		d.Good = held.Expected
		ofName := max(2, float64(known.Len())/float64(len(classifier.Names)))
		least, _ := d.Good.Cut(strangerSettings.falseAlarms + strangerSettings.allowance/ofName)
		d.Threshold = max(least, (least+caught)/2)
	}
	return &Model{Steps: known.Learned, Scorer: &Names{*classifier}, Decision: d}, held, nil
}
