package rivals

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
)

const (
	neighbourCount = 16
	// A block's samples share a pool, which has room for most of each one's neighbours.
	similarPerBlock = 48
)

// neighbourhoods lists for each sample the others at the smallest angles to it.
type neighbourhoods [][]nearest.Neighbour

// findNeighbours also returns blocks of similar samples, which cover them all.
func findNeighbours(ctx context.Context, samples *mat.Dense) (near neighbourhoods, blocks [][]int, err error) {
	directions := nearest.Directions(linalg.View(samples))
	if near, err = (nearest.Search{Count: neighbourCount, Unsigned: true, Compared: 2048}).Among(ctx, directions); err != nil {
		return nil, nil, err
	}
	cells, _, err := nearest.Cells(ctx, directions, similarPerBlock, true)
	for _, cell := range cells {
		blocks = slices.AppendSeq(blocks, slices.Chunk(cell, 2*similarPerBlock))
	}
	return near, blocks, err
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
				if rank < len(near[i]) && !taken[int(near[i][rank].Index)] {
					j := int(near[i][rank].Index)
					pool, taken[j] = append(pool, j), true
				}
			}
		}
	}
	return pool
}
