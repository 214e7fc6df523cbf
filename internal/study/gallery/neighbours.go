package gallery

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const (
	neighbourCount = 6
	// neighbourWork bounds the multiplications, to about a tenth of a second's on a core.
	neighbourWork = 1 << 32
	// neighbourOverhead is what a pair costs beside its features, in multiplications.
	neighbourOverhead = 64
	// A sample of more features is compared by this many sums of them.
	mostDimensions = 512
)

// nearest finds the nearest neighbours, by Euclidean distance, of as many of the
// rows as neighbourWork allows.
func (c Columns) nearest(ctx context.Context, rows []int) (map[int][]int, error) {
	if len(c.Rows) < 2 {
		return nil, nil
	}
	const fewest = 256
	points := c.points()
	columns, rows := c.of(rows, nil)
	columns = columns[:min(len(rows), max(fewest, neighbourWork/(points.Rows*(points.Cols+neighbourOverhead))))]
	found, err := nearest.Search{Count: neighbourCount + 1}.To(ctx, nearest.Select(points, columns), points)
	neighbours := make(map[int][]int, len(found))
	for k, list := range found {
		for _, other := range list {
			if own := neighbours[rows[k]]; int(other.Index) != columns[k] && len(own) < neighbourCount {
				neighbours[rows[k]] = append(own, c.Rows[other.Index])
			}
		}
	}
	return neighbours, err
}

// points returns the centred samples as rows, on a scale that float32 holds. Many
// features are summed with random signs, which keeps distances on average
// (Weinberger et al. 2009).
func (c Columns) points() kernel.Matrix[float32] {
	d, n := c.X.Dims()
	sums, random := kernel.NewMatrix[float64](min(d, mostDimensions), n), work.Rand(0, "neighbours", 0)
	for i := range d {
		sum := sums.Row(i % sums.Rows)
		kernel.AddScaled(sum, sum, float64(2*random.IntN(2)-1), c.X.RawRowView(i))
	}
	sums.EachRow(func(_ int, row []float64) { floats.AddConst(-floats.Sum(row)/float64(n), row) })
	kernel.Scale(sums.Data, 1/max(sums.MaxAbs(), 1e-300), sums.Data)
	points := kernel.NewMatrix[float32](n, sums.Rows)
	kernel.Copy(points, sums.T())
	return points
}
