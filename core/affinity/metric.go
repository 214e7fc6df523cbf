package affinity

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
)

// examples is the most samples from which the metric and the number of neighbours are learned.
const examples = 8192

// whiten whitens the points by the covariance of neighbour differences, and
// scales them to unit length. Light and pose vary between close
// samples of one group, and what tells groups apart does not. This is
// within-class covariance normalisation (Hatch, Kajarekar and Stolcke 2006),
// with the nearest samples in place of the class.
func whiten(ctx context.Context, points nearest.Points) (nearest.Points, error) {
	// This share of the mean variance is added to every direction, so that
	// one with few examples is not magnified.
	const ridge = 0.25
	known := nearest.Select(points, landmarks(points.Rows, examples))
	count := min(8, max(1, known.Rows/3))
	chosen, err := nearestLists(ctx, known, count+1)
	if err != nil {
		return points, err
	}
	for i, edges := range chosen {
		chosen[i] = weighted(edges, count)
	}
	variation, err := linalg.SymEigen(undirected(chosen).byOverlap().scatter(linalg.Dense(kernel.Clone[float64](known))))
	if err != nil {
		return points, err
	}
	mean := stat.Mean(variation.Values, nil)
	if mean < 1e-9 { // Neighbours are all the same, but for rounding.
		return points, nil
	}
	for k, variance := range variation.Values {
		variation.Values[k] = 1 / math.Sqrt(variance+ridge*mean)
	}
	whitened := kernel.Product(points, kernel.Clone[float32](linalg.View(linalg.ScaledColumns(variation.Vectors, variation.Values))))
	whitened.EachRow(func(_ int, row []float32) {
		kernel.Scale(row, float32(1/math.Sqrt(max(kernel.Dot(row, row), 1e-30))), row)
	})
	return whitened, nil
}

// scatter sums weight·(a − b)(a − b)ᵀ over the edges between rows a and b of
// points. A subspace holds −b too, so b takes the sign that is nearer to a.
func (g Graph) scatter(points *mat.Dense) *mat.Dense {
	n, width := points.Dims()
	sums := mat.NewDense(n, width, nil)
	linalg.EachRow(sums, func(i int, sum []float64) {
		a := points.RawRowView(i)
		for _, e := range g[i] {
			b, weight := points.RawRowView(int(e.To)), float64(e.Weight)
			kernel.AddScaled(sum, sum, weight, a)
			kernel.AddScaled(sum, sum, -math.Copysign(weight, kernel.Dot(a, b)), b)
		}
	})
	return linalg.Product(points.T(), sums)
}
