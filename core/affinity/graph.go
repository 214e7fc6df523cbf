package affinity

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Edge is a weight towards one sample.
type Edge struct {
	To     int32
	Weight float32
}

// Graph is a sparse [Operator]: each sample's edges, ascending by their target.
type Graph [][]Edge

// GraphOf returns the edges of w if it is sparse, as [Neighbours] is, or else nil.
func GraphOf(w Operator) Graph {
	if sparse, ok := w.(interface{ edges() Graph }); ok {
		return sparse.edges()
	}
	return nil
}

func (g Graph) edges() Graph { return g }

// undirected returns W + Wᵀ for the one-way edges W.
func undirected(directed [][]Edge) Graph {
	g, counts := make(Graph, len(directed)), make([]int, len(directed))
	for _, edges := range directed {
		for _, e := range edges {
			counts[e.To]++
		}
	}
	for from, edges := range directed {
		g[from] = append(make([]Edge, 0, len(edges)+counts[from]), edges...)
	}
	for from, edges := range directed {
		for _, e := range edges {
			g[e.To] = append(g[e.To], Edge{int32(from), e.Weight})
		}
	}
	work.For(len(g), func(i int) {
		slices.SortFunc(g[i], byTarget)
		merged := g[i][:0]
		for _, e := range g[i] {
			if last := len(merged) - 1; last >= 0 && merged[last].To == e.To {
				merged[last].Weight += e.Weight
			} else {
				merged = append(merged, e)
			}
		}
		g[i] = merged
	})
	return g
}

// Size implements [Operator].
func (g Graph) Size() int { return len(g) }

// Mul implements [Operator].
func (g Graph) Mul(dst, x *mat.Dense) {
	work.Chunks(len(g), 512, func(from, to int) {
		for i := from; i < to; i++ {
			sum := dst.RawRowView(i)
			clear(sum)
			for _, e := range g[i] {
				kernel.AddScaled(sum, sum, float64(e.Weight), x.RawRowView(int(e.To)))
			}
		}
	})
}

// Block implements [Operator].
func (g Graph) Block(rows, cols []int) *mat.Dense {
	return tabulate(rows, cols, func(i, j int) float64 {
		k, found := slices.BinarySearchFunc(g[i], Edge{To: int32(j)}, byTarget)
		if !found {
			return 0
		}
		return float64(g[i][k].Weight)
	})
}

// Restricted returns the edges among the samples keep, renumbered.
func (g Graph) Restricted(keep []int) Graph {
	position := slices.Repeat([]int32{-1}, len(g))
	for i, sample := range keep {
		position[sample] = int32(i)
	}
	part := make(Graph, len(keep))
	work.Chunks(len(keep), 512, func(from, to int) {
		var kept []Edge
		for i := from; i < to; i++ {
			kept = kept[:0]
			for _, e := range g[keep[i]] {
				if position[e.To] >= 0 {
					kept = append(kept, Edge{position[e.To], e.Weight})
				}
			}
			slices.SortFunc(kept, byTarget)
			part[i] = slices.Clone(kept)
		}
	})
	return part
}

func byTarget(a, b Edge) int { return cmp.Compare(a.To, b.To) }
