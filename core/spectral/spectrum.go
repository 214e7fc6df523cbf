package spectral

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const (
	// mostPairs is the most eigenpairs that are taken of a sparse graph as a
	// whole, since their cost grows with the square of their number.
	mostPairs = 128
	// pieceSize bounds the pieces in which more are found.
	pieceSize = 512
)

// A spectrum holds the lowest eigenpairs of an affinity's normalised Laplacian,
// or of its diagonal blocks on some pieces.
type spectrum struct {
	w      affinity.Operator
	blocks []block
	// values ascend. owners tells which block each belongs to.
	values []float64
	owners []int
}

type block struct {
	samples []int
	linalg.Eigen
}

// wholeSpectrum returns the count lowest eigenpairs.
func wholeSpectrum(ctx context.Context, w affinity.Operator, count int) (*spectrum, error) {
	pairs, err := laplacianPairs(ctx, w, count)
	return &spectrum{w, []block{{linalg.Span(0, w.Size()), pairs}}, pairs.Values, make([]int, len(pairs.Values))}, err
}

// spectrumInPieces returns all eigenpairs of the blocks, in time linear in the
// number of samples. They are near the Laplacian's own if the pieces hold whole
// groups, and so if the groups are many and small. It is nil if w does not
// fall into several pieces of that size.
func spectrumInPieces(ctx context.Context, w affinity.Operator, size int) (*spectrum, error) {
	pieces := affinity.Pieces(w, size)
	if len(pieces) < 2 {
		return nil, nil
	}
	s, degrees := &spectrum{w: w, blocks: make([]block, len(pieces))}, affinity.Degrees(w)
	err := work.Each(ctx, len(pieces), func(b int) error {
		piece := pieces[b]
		a := w.Block(piece, piece)
		a.Apply(func(i, j int, v float64) float64 { return v / math.Sqrt(degrees[piece[i]]*degrees[piece[j]]) }, a)
		pairs, err := linalg.SymEigen(a)
		for i, value := range pairs.Values {
			pairs.Values[i] = max(0, 1-value)
		}
		s.blocks[b] = block{piece, pairs}
		return err
	})
	if err != nil {
		return nil, err
	}
	type entry struct {
		value        float64
		place, owner int
	}
	var all []entry
	for b, block := range s.blocks {
		block.Values[0] = 0 // Every piece must get a group.
		for place, value := range block.Values {
			all = append(all, entry{value, place, b})
		}
	}
	slices.SortStableFunc(all, func(a, b entry) int { return cmp.Or(cmp.Compare(a.value, b.value), a.place-b.place) })
	for _, e := range all {
		s.values, s.owners = append(s.values, e.value), append(s.owners, e.owner)
	}
	return s, nil
}

// split runs k-means on the rows of the k lowest eigenvectors, at unit length,
// and numbers the groups from 1.
//
// In a neighbour graph a sample weighs by the squared length of its row. Samples
// that lie between groups have short rows, and so form no group of their own.
func (s *spectrum) split(ctx context.Context, k int, seed uint64) ([]int, error) {
	counts := make([]int, len(s.blocks))
	for _, owner := range s.owners[:k] {
		counts[owner]++
	}
	isGraph := affinity.Describe(s.w).Neighbours > 0
	groups, first := make([]int, s.w.Size()), 1
	for b, block := range s.blocks {
		points := mat.DenseCopyOf(linalg.FirstColumns(block.Vectors, counts[b]))
		weights := slices.Repeat([]float64{1}, len(block.samples))
		linalg.EachRow(points, func(i int, row []float64) {
			length := linalg.Norm(row)
			if length > 0x1p-1000 {
				floats.Scale(1/length, row)
			}
			if isGraph {
				weights[i] = length * length
			}
		})
		members, err := kMeans(ctx, nearest.KMeans{Points: kernel.Clone[float32](linalg.View(points)), Weights: weights}, counts[b], seed)
		if err != nil {
			return nil, err
		}
		for i, member := range members {
			groups[block.samples[i]] = first + member
		}
		first += counts[b]
	}
	return groups, nil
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
func (s *spectrum) chanceTogether() []float64 {
	shares := affinity.Degrees(s.w)
	floats.Scale(1/floats.Sum(shares), shares)
	// steps[b][j] is what a block's j-th eigenvector changes.
	steps := make([][]float64, len(s.blocks))
	for b, block := range s.blocks {
		steps[b] = make([]float64, len(block.Values))
		for i, sample := range block.samples {
			var ofGroup, before float64
			for j, v := range block.Vectors.RawRowView(i) {
				ofGroup += v * v
				chance := shares[sample] * shares[sample] / max(shares[sample], ofGroup)
				steps[b][j], before = steps[b][j]+chance-before, chance
			}
		}
	}
	chances := make([]float64, len(s.owners))
	for k, b := range s.owners {
		chances[k], steps[b] = steps[b][0], steps[b][1:]
	}
	return floats.CumSum(chances, chances)
}
