package plugins

import (
	"context"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/param"
)

// Threshold decides how high a score makes an outlier: what --threshold chooses.
type Threshold struct {
	Name, Summary string
	Params        param.Specs
	// Relative makes the rule see each score divided by its sample's length.
	Relative bool
	// Cut returns the score above which a sample is flagged. It gets Params
	// resolved and at least one score, all finite.
	Cut func(ctx context.Context, scores []float64, p param.Values) (float64, error)
}

func (t Threshold) info() Info { return Info{Name: t.Name, Summary: t.Summary, Params: t.Params} }

func builtInThresholds() []Threshold {
	return []Threshold{{
		Name:    "auto",
		Summary: "flags the scores well above the bulk: none, few or many",
		Cut: func(_ context.Context, scores []float64, _ param.Values) (float64, error) {
			return threshold.Auto(scores), nil
		},
	}, {
		Name:    "otsu",
		Summary: "splits the scores in two, even those of a clean set",
		Cut: func(_ context.Context, scores []float64, _ param.Values) (float64, error) {
			return threshold.Otsu(scores), nil
		},
	}, {
		Name:    "top",
		Summary: "flags a fixed fraction of the samples",
		Params: param.Specs{
			{Name: "fraction", Type: param.Number, Default: "0.05", Min: new(0.0), Max: new(1.0), Help: "share of the samples to flag"},
		},
		Cut: func(_ context.Context, scores []float64, p param.Values) (float64, error) {
			return threshold.Top(scores, p.Float("fraction")), nil
		},
	}, {
		Name:     "support",
		Summary:  "flags every error above 1e-4 of its sample's length: for noise-free data",
		Relative: true,
		Cut: func(context.Context, []float64, param.Values) (float64, error) {
			return threshold.SupportCut, nil
		},
	}}
}
