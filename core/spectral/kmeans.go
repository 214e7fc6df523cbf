package spectral

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const (
	restarts  = 10
	maxRounds = 100
	// trialLimit bounds the points on which the restarts are compared.
	trialLimit = 8192
)

// cloud holds a point of unit length, as a row, and a weight for each sample.
type cloud struct {
	points  *mat.Dense
	weights []float64
}

// partition is one outcome of k-means. Centres are rows.
type partition struct {
	cloud
	centres *mat.Dense
	member  []int
	// nearest is each point's squared distance to its centre, times its weight.
	nearest []float64
}

// kMeans returns the tightest of several partitions of all into k groups,
// numbered from 0.
func kMeans(ctx context.Context, all cloud, k int, seed uint64) ([]int, error) {
	trial := all
	if n, limit := len(all.weights), max(trialLimit, 20*k); n > limit {
		drawn := work.Rand(seed, "k-means sample", 0).Perm(n)[:limit]
		trial = cloud{linalg.SelectRows(all.points, drawn), linalg.Pick(all.weights, drawn)}
	}
	tries := make([]*partition, restarts)
	err := work.Each(ctx, restarts, func(i int) (err error) {
		tries[i], err = refine(ctx, trial, spreadCentres(trial, k, work.Rand(seed, "k-means", i)))
		return err
	})
	if err != nil {
		return nil, err
	}
	best := tries[0]
	for _, try := range tries[1:] {
		if floats.Sum(try.nearest) < floats.Sum(best.nearest) {
			best = try
		}
	}
	if best, err = refine(ctx, all, best.centres); err != nil {
		return nil, err
	}
	return best.member, nil
}

// spreadCentres is greedy k-means++ (Arthur and Vassilvitskii 2007): each
// centre is the best of a few points drawn by their squared distance.
func spreadCentres(c cloud, k int, random *rand.Rand) *mat.Dense {
	n, width := c.points.Dims()
	centres := mat.NewDense(k, width, nil)
	nearest, cumulative := make([]float64, n), make([]float64, n)
	floats.ScaleTo(nearest, 4, c.weights) // No two unit points are farther apart.
	drawn := make([]int, 2+int(2*math.Log(float64(k))))
	distances := mat.NewDense(len(drawn), n, nil)
	for centre := range k {
		floats.CumSum(cumulative, nearest)
		for d := range drawn {
			i, _ := slices.BinarySearch(cumulative, random.Float64()*cumulative[n-1])
			drawn[d] = min(i, n-1)
		}
		linalg.SetProduct(distances, linalg.SelectRows(c.points, drawn), c.points.T())
		best, least := 0, math.Inf(1)
		for d := range drawn {
			row, total := distances.RawRowView(d), 0.0
			for i, dot := range row {
				row[i] = min(nearest[i], c.weights[i]*max(0, 2-2*dot))
				total += row[i]
			}
			if total < least {
				best, least = d, total
			}
		}
		centres.SetRow(centre, c.points.RawRowView(drawn[best]))
		copy(nearest, distances.RawRowView(best))
	}
	return centres
}

// refine runs Lloyd's iteration from centres, which it overwrites.
func refine(ctx context.Context, c cloud, centres *mat.Dense) (*partition, error) {
	n := len(c.weights)
	p := &partition{c, centres, slices.Repeat([]int{-1}, n), make([]float64, n)}
	dots := mat.NewDense(n, centres.RawMatrix().Rows, nil)
	for round := 0; ; round++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		linalg.SetProduct(dots, c.points, centres.T())
		if moved := p.assign(dots); !moved || round == maxRounds {
			return p, nil
		}
		p.recentre()
	}
}

// assign moves each point to its closest centre, and tells whether any moved.
func (p *partition) assign(dots *mat.Dense) (moved bool) {
	lengths := linalg.RowNorms(p.centres)
	for i, weight := range p.weights {
		closest, nearest := 0, math.Inf(1)
		for c, dot := range dots.RawRowView(i) {
			if distance := 1 + lengths[c]*lengths[c] - 2*dot; distance < nearest {
				closest, nearest = c, distance
			}
		}
		moved = moved || closest != p.member[i]
		p.member[i], p.nearest[i] = closest, weight*max(0, nearest)
	}
	return moved
}

// recentre moves each centre to the mean of its points. A centre with none
// takes the point farthest from its centre.
func (p *partition) recentre() {
	k, _ := p.centres.Dims()
	sizes := make([]float64, k)
	p.centres.Zero()
	for i, c := range p.member {
		floats.AddScaled(p.centres.RawRowView(c), p.weights[i], p.points.RawRowView(i))
		sizes[c] += p.weights[i]
	}
	for c, size := range sizes {
		if size > 0 {
			floats.Scale(1/size, p.centres.RawRowView(c))
			continue
		}
		worst := floats.MaxIdx(p.nearest)
		p.centres.SetRow(c, p.points.RawRowView(worst))
		p.nearest[worst] = 0
	}
}
