package spectral

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Eigenvectors cut a neighbour graph of up to mostSamples into up to mostPairs
// groups. Their cost grows with the square of their number.
const mostPairs, mostSamples = 128, 16384

// A spectrum holds the lowest eigenpairs of an affinity's normalised Laplacian, ascending.
type spectrum struct {
	w affinity.Operator
	linalg.Eigen
}

// split runs k-means on the rows of the k lowest eigenvectors, at unit length,
// and numbers the groups from 1.
//
// In a neighbour graph a sample weighs by the squared length of its row. Samples
// that lie between groups have short rows, and so form no group of their own.
func (s spectrum) split(ctx context.Context, k int, seed uint64) ([]int, error) {
	vectors := linalg.FirstColumns(s.Vectors, k)
	weights := linalg.RowNorms(vectors)
	if floats.Mul(weights, weights); affinity.GraphOf(s.w) == nil {
		weights = slices.Repeat([]float64{1}, len(weights))
	}
	groups, err := kMeans(ctx, nearest.KMeans{Points: nearest.Directions(linalg.View(vectors)), Weights: weights}, k, seed)
	for i := range groups {
		groups[i]++
	}
	return groups, err
}

// kMeans returns the tightest of several partitions into k groups, numbered from 0.
// They are compared on some of the points.
func kMeans(ctx context.Context, all nearest.KMeans, k int, seed uint64) ([]int, error) {
	const restarts, rounds, trialLimit = 10, 100, 8192
	trial := all
	if n, limit := len(all.Weights), max(trialLimit, 20*k); n > limit {
		drawn := work.Rand(seed, "k-means sample", 0).Perm(n)[:limit]
		trial = nearest.KMeans{Points: nearest.Select(all.Points, drawn), Weights: linalg.Pick(all.Weights, drawn)}
	}
	centres, costs := make([]nearest.Points, restarts), make([]float64, restarts)
	err := work.Each(ctx, restarts, func(i int) (err error) {
		centres[i] = trial.Seeds(k, 2+int(2*math.Log(float64(k))), work.Rand(seed, "k-means", i))
		_, costs[i], err = trial.Refine(ctx, centres[i], rounds)
		return err
	})
	if err != nil {
		return nil, err
	}
	members, _, err := all.Refine(ctx, centres[floats.MinIdx(costs)], rounds)
	return members, err
}

// chanceTogether returns, for 1, 2, ... groups, the chance that two samples drawn
// by weight share one. No grouping is needed: a sample's row of the first k
// eigenvectors has, as its squared length, the sample's share of its group.
func (s spectrum) chanceTogether() []float64 {
	shares, chances := affinity.Degrees(s.w), make([]float64, len(s.Values))
	floats.Scale(1/floats.Sum(shares), shares)
	for i, share := range shares {
		var ofGroup float64
		for j, v := range s.Vectors.RawRowView(i) {
			ofGroup += v * v
			chances[j] += share * share / max(share, ofGroup)
		}
	}
	return chances
}
