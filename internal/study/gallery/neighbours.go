package gallery

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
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
	const block, fewest = 64, 256
	points := c.points()
	columns, rows := c.of(rows, nil)
	count := min(len(rows), max(fewest, neighbourWork/(points.Rows*(points.Cols+neighbourOverhead))))
	halfSquares, found := make([]float32, points.Rows), make([][]int, count)
	for j := range halfSquares {
		halfSquares[j] = float32(kernel.Dot(points.Row(j), points.Row(j)) / 2)
	}
	err := work.Each(ctx, (count+block-1)/block, func(b int) error {
		queries := kernel.NewMatrix[float32](min(block, count-b*block), points.Cols)
		for k := range queries.Rows {
			copy(queries.Row(k), points.Row(columns[b*block+k]))
		}
		products := kernel.Product(queries, points.T())
		for k := range queries.Rows {
			closeness := products.Row(k)
			kernel.AddScaled(closeness, closeness, -1, halfSquares)
			closeness[columns[b*block+k]] = float32(math.Inf(-1))
			found[b*block+k] = linalg.Pick(c.Rows, largest(closeness, min(neighbourCount, points.Rows-1)))
		}
		return nil
	})
	neighbours := make(map[int][]int, count)
	for k, own := range found {
		neighbours[rows[k]] = own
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

// largest returns the places of the count largest values, largest first.
func largest(values []float32, count int) (places []int) {
	least := float32(math.Inf(-1))
	for j, value := range values {
		if value > least {
			at := len(places)
			for at > 0 && values[places[at-1]] < value {
				at--
			}
			if places = slices.Insert(places, at, j); len(places) >= count {
				places, least = places[:count], values[places[count-1]]
			}
		}
	}
	return places
}
