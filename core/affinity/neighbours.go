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

// CandidateLimit is the most samples among which [Neighbours] searches. In a
// larger set, every sample finds its neighbours among this many.
const CandidateLimit = 8192

// mostOutside bounds the neighbours of a sample that is no candidate, since it
// only takes their group.
const mostOutside = 10

// graph is the sparse [Operator] that [Neighbours] returns.
type graph struct {
	adjacency
	info Info
}

func (g graph) Info() Info { return g.info }

func (g graph) Subset(keep []int) Operator {
	info := Info{Neighbours: g.info.Neighbours, Dimensions: g.info.Dimensions}
	for _, sample := range keep {
		info.Closeness = append(info.Closeness, g.info.Closeness[sample])
	}
	return graph{g.restricted(keep), info}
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
		return graph{strongest(sparseMagnitudes(sparse), count), info}, nil
	}
	points, err := directions(z)
	if err != nil {
		return nil, err
	}
	candidates := landmarks(n, CandidateLimit)
	whitened, err := whiten(ctx, points, candidates)
	if err != nil {
		return nil, err
	}
	lists, err := nearestLists(ctx, whitened, candidates, cmp.Or(count, countSettings.most)+1)
	if err != nil {
		return nil, err
	}
	if count == 0 {
		count = chooseCount(lists, candidates)
	}
	info := Info{Neighbours: min(count, n-1), Closeness: make([]float64, n), Dimensions: points.RawMatrix().Cols}
	if len(candidates) < n {
		info.Landmarks, info.Anchors = len(candidates), candidates
	}
	among := make([][]edge, n)
	work.For(n, func(i int) {
		if _, isCandidate := slices.BinarySearch(candidates, i); isCandidate {
			lists[i] = weighted(lists[i], count)
		} else {
			lists[i] = weighted(lists[i], min(count, mostOutside))
		}
		// Closeness is measured before whitening, which raises the cosines of unrelated neighbours.
		for _, e := range lists[i] {
			info.Closeness[i] = max(info.Closeness[i], absCosine(points, i, e.to))
		}
	})
	for _, i := range candidates {
		among[i] = lists[i]
	}
	shared := undirected(among).byOverlap()
	for _, i := range candidates {
		lists[i] = shared[i]
	}
	return graph{undirected(lists), info}, nil
}

// nearestLists returns, for each point, the count candidates with the largest
// absolute cosines, descending.
func nearestLists(ctx context.Context, points *mat.Dense, candidates []int, count int) ([][]edge, error) {
	all := kernel.Clone[float32](linalg.View(points))
	found, err := nearest.Search{Count: count + 1, Unsigned: true}.To(ctx, all, nearest.Select(all, candidates))
	lists := make([][]edge, len(found))
	work.For(len(found), func(i int) {
		for _, other := range found[i] {
			if j := candidates[other.Index]; j != i && absCosine(points, i, j) > 1e-20 {
				lists[i] = keepStrongest(lists[i], edge{j, absCosine(points, i, j)}, count)
			}
		}
	})
	return lists, err
}

// weighted keeps the first count of edges, which descend by cosine, and weighs
// them by their excess over the first one left out.
func weighted(edges []edge, count int) []edge {
	const rounding = 1e-9 // Makes equal cosines weigh equally instead of 0/0.
	if len(edges) == 0 {
		return nil
	}
	closest, floor := edges[0].weight, 0.0
	if len(edges) > count {
		edges, floor = edges[:count], edges[count].weight
	}
	for k := range edges {
		edges[k].weight = (edges[k].weight - floor + rounding) / (closest - floor + rounding)
	}
	return edges
}

func absCosine(points *mat.Dense, i, j int) float64 {
	return math.Abs(kernel.Dot(points.RawRowView(i), points.RawRowView(j)))
}

// byOverlap multiplies each weight by the root of the cosine between the
// neighbourhoods of its ends; the cosine itself would disconnect small cliques.
// A sample is in its own neighbourhood, with the weight of its strongest edge.
func (g adjacency) byOverlap() adjacency {
	own, length := make([]float64, len(g)), make([]float64, len(g))
	for i, edges := range g {
		for _, e := range edges {
			own[i], length[i] = max(own[i], e.weight), length[i]+e.weight*e.weight
		}
		length[i] = math.Sqrt(length[i] + own[i]*own[i])
	}
	weighed := make(adjacency, len(g))
	work.Chunks(len(g), 256, func(from, to int) {
		for i := from; i < to; i++ {
			for _, e := range g[i] {
				overlap := dot(g[i], g[e.to]) + e.weight*(own[i]+own[e.to])
				weighed[i] = append(weighed[i], edge{e.to, e.weight * math.Sqrt(overlap/(length[i]*length[e.to]))})
			}
		}
	})
	return weighed
}

// dot multiplies two lists of edges that ascend by target.
func dot(a, b []edge) (sum float64) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].to < b[0].to:
			a = a[1:]
		case a[0].to > b[0].to:
			b = b[1:]
		default:
			sum += a[0].weight * b[0].weight
			a, b = a[1:], b[1:]
		}
	}
	return sum
}

func strongest(g adjacency, count int) adjacency {
	kept := make([][]edge, len(g))
	for i, edges := range g {
		for _, e := range edges {
			if e.to != i {
				kept[i] = keepStrongest(kept[i], e, count)
			}
		}
	}
	return undirected(kept)
}

// keepStrongest adds e to edges, which descend by weight, and keeps up to count.
func keepStrongest(edges []edge, e edge, count int) []edge {
	at := len(edges)
	for at > 0 && edges[at-1].weight < e.weight {
		at--
	}
	edges = slices.Insert(edges, at, e)
	return edges[:min(len(edges), count)]
}
