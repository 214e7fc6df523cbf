package affinity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// described is the [Operator] that [Neighbours] returns.
type described struct {
	Graph
	info Info
}

func (g described) Info() Info { return g.info }

func (g described) Subset(keep []int) Operator {
	return described{g.Restricted(keep), Info{Neighbours: g.info.Neighbours, Closeness: linalg.Pick(g.info.Closeness, keep)}}
}

// Neighbours joins each sample to the count others that are closest by the
// angles of [Angular], after whitening by the covariance of neighbour
// differences. A count of 0 is chosen from the data, near the size of a group.
//
// An edge's weight is its cosine less that of the first sample left out (Nie,
// Wang and Huang 2014), so that small groups lose little to a count that is too
// high, times the overlap of its ends' neighbourhoods, which weakens wrong edges.
// Sparse coefficients have chosen neighbours already, and keep their strongest.
func Neighbours(ctx context.Context, z mat.Matrix, count int) (Operator, error) {
	rows, n := z.Dims()
	if count < 0 {
		return nil, fmt.Errorf("the number of neighbours is %d: it must be at least 1, or 0 to have it chosen", count)
	}
	if sparse, ok := z.(*core.Sparse); ok && rows == n {
		count = min(cmp.Or(count, min(countSettings.most/2, max(1, n/3))), n-1)
		// Sparse coefficients have no angles, so all samples count as close.
		info := Info{Neighbours: count, Closeness: slices.Repeat([]float64{1}, n)}
		return described{strongest(sparseMagnitudes(sparse), count), info}, nil
	}
	exact, err := directions(z)
	if err != nil {
		return nil, err
	}
	points := kernel.Clone[float32](linalg.View(exact))
	whitened, err := whiten(ctx, points)
	if err != nil {
		return nil, err
	}
	lists, err := nearestLists(ctx, whitened, cmp.Or(count, countSettings.most)+1)
	if err != nil {
		return nil, err
	}
	if count == 0 {
		count = chooseCount(lists)
	}
	info := Info{Neighbours: min(count, n-1), Closeness: make([]float64, n)}
	work.For(n, func(i int) {
		lists[i] = weighted(lists[i], count)
		// Closeness is measured before whitening, which raises the cosines of unrelated neighbours.
		for _, e := range lists[i] {
			info.Closeness[i] = max(info.Closeness[i], min(1, math.Abs(kernel.Dot(points.Row(i), points.Row(int(e.To))))))
		}
	})
	return described{undirected(lists).byOverlap(), info}, nil
}

// nearestLists returns, for each point, the count others with the largest absolute
// cosines, descending. It leaves out those at right angles.
func nearestLists(ctx context.Context, points nearest.Points, count int) ([][]Edge, error) {
	const rounding = 1e-6
	found, err := nearest.Search{Count: count, Unsigned: true}.Among(ctx, points)
	isUnit, lists := make([]bool, len(found)), make([][]Edge, len(found))
	for i := range isUnit {
		isUnit[i] = kernel.Dot(points.Row(i), points.Row(i)) > 0
	}
	work.For(len(found), func(i int) {
		lists[i] = make([]Edge, 0, len(found[i]))
		for _, other := range found[i] {
			if cosine := 1 - other.Square/2; cosine > rounding && isUnit[i] && isUnit[other.Index] {
				lists[i] = append(lists[i], Edge{other.Index, cosine})
			}
		}
	})
	return lists, err
}

// weighted keeps the first count of edges, which descend by cosine, and weighs
// them by their excess over the first one left out.
func weighted(edges []Edge, count int) []Edge {
	const rounding = 1e-6 // Makes equal cosines weigh equally instead of 0/0.
	if len(edges) == 0 {
		return nil
	}
	closest, floor := edges[0].Weight, float32(0)
	if len(edges) > count {
		edges, floor = edges[:count], edges[count].Weight
	}
	for k := range edges {
		edges[k].Weight = (edges[k].Weight - floor + rounding) / (closest - floor + rounding)
	}
	return edges
}

// byOverlap multiplies each weight by the root of the cosine between the
// neighbourhoods of its ends; the cosine itself would disconnect small cliques.
// A sample is in its own neighbourhood, with the weight of its strongest edge.
func (g Graph) byOverlap() Graph {
	own, length := make([]float32, len(g)), make([]float64, len(g))
	for i, edges := range g {
		for _, e := range edges {
			own[i], length[i] = max(own[i], e.Weight), length[i]+float64(e.Weight*e.Weight)
		}
		length[i] = math.Sqrt(length[i] + float64(own[i]*own[i]))
	}
	weighed := make(Graph, len(g))
	work.Chunks(len(g), max(256, len(g)/64), func(from, to int) {
		row := make([]float32, len(g))
		for i := from; i < to; i++ {
			for _, e := range g[i] {
				row[e.To] = e.Weight
			}
			weighed[i] = slices.Clone(g[i])
			for k, e := range g[i] {
				overlap := e.Weight * (own[i] + own[e.To])
				for _, next := range g[e.To] {
					overlap += row[next.To] * next.Weight
				}
				weighed[i][k].Weight *= float32(math.Sqrt(float64(overlap) / (length[i] * length[e.To])))
			}
			for _, e := range g[i] {
				row[e.To] = 0
			}
		}
	})
	return weighed
}

func strongest(g Graph, count int) Graph {
	for i, edges := range g {
		edges = slices.DeleteFunc(edges, func(e Edge) bool { return int(e.To) == i })
		slices.SortStableFunc(edges, func(a, b Edge) int { return cmp.Compare(b.Weight, a.Weight) })
		g[i] = edges[:min(len(edges), count)]
	}
	return undirected(g)
}
