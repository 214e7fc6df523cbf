package auto

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/core/lrr"
)

// GroupEvidence fits LRR to x roughly, and returns the k groups of its neighbour graph,
// or those that it shows if k is 0. Without a fit, it guesses one group.
func GroupEvidence(ctx context.Context, x *mat.Dense, k int) (*hierarchy.Hierarchy, error) {
	n := x.RawMatrix().Cols
	none := &hierarchy.Hierarchy{Levels: []hierarchy.Level{{Groups: slices.Repeat([]int{1}, n), K: 1}}, Confidence: make([]float64, n), Trust: hierarchy.Guess}
	if core.CheckData(x) != nil || n < 3 {
		return none, nil
	}
	e, err := energiesOf(x)
	if err != nil {
		return nil, err
	}
	fit, err := lrr.Solve(ctx, x, lrr.Settings{Lambda: e.lambda() / rootMeanSquareLength(x), Rank: 256, Tol: 1e-2})
	if err != nil {
		return nil, err
	}
	if z, err := fit.Factors(); err != nil || z.Rank() == 0 {
		return none, err
	}
	w, err := affinity.Neighbours(ctx, fit.Coefficients, 0)
	if err != nil {
		return nil, err
	}
	return hierarchy.Communities(ctx, w, hierarchy.Settings{K: min(k, w.Size())})
}
