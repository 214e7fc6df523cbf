package auto

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/core/spectral"
)

// Structure is what a quick fit shows of some samples' groups.
type Structure struct {
	// Evidence is that of the best number of groups, and Chance the level that
	// samples without groups may reach.
	Evidence, Chance float64
	// Rank is that of the fit.
	Rank int
	// InThreeDimensions is the share of the samples' energy that lies there.
	InThreeDimensions float64
}

// Survey fits LRR to x roughly, and reads the spectrum of its neighbour graph.
func Survey(ctx context.Context, x *mat.Dense) (Structure, error) {
	none := Structure{Chance: 1}
	if core.CheckData(x) != nil {
		return none, nil
	}
	e, err := energiesOf(x)
	if err != nil {
		return none, err
	}
	fit, err := lrr.Solve(ctx, x, lrr.Settings{Lambda: e.lambda() / rootMeanSquareLength(x), Rank: 256, Tol: 1e-2})
	if err != nil {
		return none, err
	}
	z, err := fit.Factors()
	if err != nil || z.Rank() == 0 {
		return none, err
	}
	w, err := affinity.Neighbours(ctx, fit.Coefficients, 0)
	if err != nil {
		return none, err
	}
	estimate, err := spectral.Estimate(ctx, w)
	if err != nil {
		return none, err
	}
	return Structure{estimate.Candidates[0].Evidence, estimate.Chance, z.Rank(), floats.Sum(e.values[:min(3, e.rank)]) / float64(e.n)}, nil
}
