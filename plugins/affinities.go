package plugins

import (
	"context"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/param"
)

// Affinity turns a fit into weights between its samples: what --affinity chooses.
type Affinity struct {
	Name, Summary string
	Params        param.Specs
	// Build gets Params resolved, and a fit that has coefficients. Use
	// [affinity.FromMatrix] to return weights held in a matrix.
	Build func(ctx context.Context, fit *core.Fit, p param.Values) (affinity.Operator, error)
}

func (a Affinity) info() Info { return Info{Name: a.Name, Summary: a.Summary, Params: a.Params} }

func builtInAffinities() []Affinity {
	return []Affinity{{
		Name:    "neighbours",
		Summary: "joins each sample to its nearest by angle, weighted by the neighbours they share",
		Params: param.Specs{
			{Name: "count", Type: param.Integer, Positive: true, Max: new(200.0), Help: "neighbours per sample; unset, chosen from the data, up to 40"},
		},
		Build: func(ctx context.Context, fit *core.Fit, p param.Values) (affinity.Operator, error) {
			return affinity.Neighbours(ctx, fit.Coefficients, p.Int("count"))
		},
	}, {
		Name:    "angular",
		Summary: "the fourth power of the cosines between rows of U√Σ, where Z = UΣVᵀ",
		Build: func(ctx context.Context, fit *core.Fit, _ param.Values) (affinity.Operator, error) {
			return affinity.Angular(ctx, fit.Coefficients)
		},
	}, {
		Name:    "abs",
		Summary: "|Z| + |Zᵀ|, as published",
		Build: func(ctx context.Context, fit *core.Fit, _ param.Values) (affinity.Operator, error) {
			return affinity.Abs(ctx, fit.Coefficients)
		},
	}}
}
