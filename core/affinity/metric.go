package affinity

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// whiten whitens the points by the covariance of neighbour differences, and
// scales them to unit length. Light and pose vary between close
// samples of one group, and what tells groups apart does not. This is
// within-class covariance normalisation (Hatch, Kajarekar and Stolcke 2006),
// with the nearest among the samples known in place of the class.
func whiten(ctx context.Context, points *mat.Dense, known []int) (*mat.Dense, error) {
	// This share of the mean variance is added to every direction, so that
	// one with few examples is not magnified.
	const ridge = 0.25
	count := min(8, max(1, len(known)/3))
	examples, all := linalg.SelectRows(points, known), linalg.Span(0, len(known))
	chosen, err := nearestLists(ctx, examples, all, count+1)
	if err != nil {
		return nil, err
	}
	for i, edges := range chosen {
		chosen[i] = weighted(edges, count)
	}
	variation, err := linalg.SymEigen(undirected(chosen).byOverlap().scatter(examples))
	if err != nil {
		return nil, err
	}
	mean := stat.Mean(variation.Values, nil)
	if mean < 1e-12 { // Neighbours are all the same, but for rounding.
		return points, nil
	}
	for k, variance := range variation.Values {
		variation.Values[k] = 1 / math.Sqrt(variance+ridge*mean)
	}
	whitened := linalg.Product(points, linalg.ScaledColumns(variation.Vectors, variation.Values))
	toUnitRows(whitened, 0)
	return whitened, nil
}

// scatter sums weight·(a − b)(a − b)ᵀ over the edges between rows a and b of
// points. A subspace holds −b too, so b takes the sign that is nearer to a.
func (g adjacency) scatter(points *mat.Dense) *mat.Dense {
	n, width := points.Dims()
	sums := mat.NewDense(n, width, nil)
	linalg.EachRow(sums, func(i int, sum []float64) {
		a := points.RawRowView(i)
		for _, e := range g[i] {
			b := points.RawRowView(e.to)
			kernel.AddScaled(sum, sum, e.weight, a)
			kernel.AddScaled(sum, sum, -math.Copysign(e.weight, kernel.Dot(a, b)), b)
		}
	})
	return linalg.Product(points.T(), sums)
}
