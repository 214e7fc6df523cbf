package affinity

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// edge is a weight towards one sample.
type edge struct {
	to     int
	weight float64
}

// adjacency holds the non-zero weights of each sample, ascending by their target.
type adjacency [][]edge

// undirected returns W + Wᵀ for the one-way edges W.
func undirected(directed [][]edge) adjacency {
	g := make(adjacency, len(directed))
	for from, edges := range directed {
		for _, e := range edges {
			g[from] = append(g[from], e)
			g[e.to] = append(g[e.to], edge{from, e.weight})
		}
	}
	for i, edges := range g {
		slices.SortFunc(edges, byTarget)
		merged := edges[:0]
		for _, e := range edges {
			if last := len(merged) - 1; last >= 0 && merged[last].to == e.to {
				merged[last].weight += e.weight
			} else {
				merged = append(merged, e)
			}
		}
		g[i] = merged
	}
	return g
}

func (g adjacency) Size() int { return len(g) }

func (g adjacency) Mul(dst, x *mat.Dense) {
	work.Chunks(len(g), 512, func(from, to int) {
		for i := from; i < to; i++ {
			sum := dst.RawRowView(i)
			clear(sum)
			for _, e := range g[i] {
				kernel.AddScaled(sum, sum, e.weight, x.RawRowView(e.to))
			}
		}
	})
}

func (g adjacency) Block(rows, cols []int) *mat.Dense {
	return tabulate(rows, cols, func(i, j int) float64 {
		k, found := slices.BinarySearchFunc(g[i], edge{to: j}, byTarget)
		if !found {
			return 0
		}
		return g[i][k].weight
	})
}

// restricted returns the edges among the samples keep, renumbered.
func (g adjacency) restricted(keep []int) adjacency {
	position := slices.Repeat([]int{-1}, len(g))
	for i, sample := range keep {
		position[sample] = i
	}
	part := make(adjacency, len(keep))
	for i, sample := range keep {
		for _, e := range g[sample] {
			if position[e.to] >= 0 {
				part[i] = append(part[i], edge{position[e.to], e.weight})
			}
		}
		slices.SortFunc(part[i], byTarget)
	}
	return part
}

func byTarget(a, b edge) int { return cmp.Compare(a.to, b.to) }
