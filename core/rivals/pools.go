package rivals

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const (
	trees, leafSize = 6, 384
	neighbourCount  = 16
	// A block's samples share a pool, which has room for most of each one's neighbours.
	similarPerBlock = 64
)

// link is another sample, and the size of its correlation.
type link struct {
	to   int
	size float64
}

// keepLargest adds l to links, which descend by size, and keeps up to count.
// It returns them, and the size that the next one must exceed.
func keepLargest(links []link, l link, count int, floor float64) ([]link, float64) {
	links = append(links, l)
	for at := len(links) - 1; at > 0 && links[at-1].size < l.size; at-- {
		links[at], links[at-1] = links[at-1], l
	}
	if len(links) >= count {
		return links[:count], links[count-1].size
	}
	return links, floor
}

// neighbourhoods lists for each sample the others that it correlates with most.
type neighbourhoods [][]link

// findNeighbours compares the samples within each leaf of several random trees, in
// nearly linear time. It also returns blocks of similar samples, which cover them all.
func findNeighbours(ctx context.Context, samples *mat.Dense) (near neighbourhoods, blocks [][]int, err error) {
	directions := mat.DenseCopyOf(samples)
	linalg.EachRow(directions, func(_ int, row []float64) { floats.Scale(1/max(linalg.Norm(row), 1e-300), row) })
	near = make(neighbourhoods, samples.RawMatrix().Rows)
	floors := make([]float64, len(near))
	for tree := range trees {
		leaves := linalg.Leaves(directions, leafSize, work.Rand(0, "neighbour trees", tree))
		err := work.Each(ctx, len(leaves), func(leaf int) error {
			members := leaves[leaf]
			products := linalg.Gram(linalg.SelectRows(samples, members))
			for a, i := range members {
				for b, product := range products.RawRowView(a) {
					l := link{members[b], math.Abs(product)}
					if l.size > floors[i] && b != a && !slices.ContainsFunc(near[i], func(known link) bool { return known.to == l.to }) {
						near[i], floors[i] = keepLargest(near[i], l, neighbourCount, floors[i])
					}
				}
			}
			return nil
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return near, linalg.Leaves(directions, similarPerBlock, work.Rand(0, "blocks", 0)), nil
}

// pool returns the block, followed by its neighbours from the nearest on, then by
// theirs, and so on until there are size samples or no more.
func (near neighbourhoods) pool(block []int, size int) []int {
	pool, taken := slices.Clone(block), make(map[int]bool, size)
	for _, i := range block {
		taken[i] = true
	}
	for from := 0; from < len(pool); {
		newest := pool[from:]
		from = len(pool)
		for rank := range neighbourCount {
			for _, i := range newest {
				if len(pool) >= size {
					return pool
				}
				if rank < len(near[i]) && !taken[near[i][rank].to] {
					pool, taken[near[i][rank].to] = append(pool, near[i][rank].to), true
				}
			}
		}
	}
	return pool
}
