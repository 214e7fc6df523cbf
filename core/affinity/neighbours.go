package affinity

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/kernel"
	"github.com/lrrlab/lrrlab/internal/linalg"
	"github.com/lrrlab/lrrlab/internal/work"
)

const (
	// CandidateLimit is the most samples among which [Neighbours] searches.
	// In a larger set, every sample finds its neighbours among this many.
	CandidateLimit = 8192

	usualCount = 20

	// Each sample spends farShare of its weight on farCount edges beyond its
	// neighbours. They hold a dense subspace together, where neighbours alone
	// form a chain, and decide which pieces of a broken graph belong together.
	farCount = 4
	farShare = 0.002
)

// graph is the sparse [Operator] that [Neighbours] returns.
type graph struct {
	adjacency
	info Info
}

func (g graph) Info() Info { return g.info }

func (g graph) Subset(keep []int) Operator {
	info := Info{Neighbours: g.info.Neighbours}
	for _, sample := range keep {
		info.Closeness = append(info.Closeness, g.info.Closeness[sample])
	}
	return graph{g.restricted(keep), info}
}

// Neighbours joins each sample to the count others that are closest by the
// angles of [Angular], after whitening by the covariance of neighbour differences.
// A count of 0 takes 20, and at most n/3.
//
// An edge's weight is its cosine less that of the first sample left out (Nie, Wang and
// Huang 2014), so that small groups lose little to a count that is too high,
// times the overlap of its ends' neighbourhoods, which weakens wrong edges.
// Sparse coefficients have chosen neighbours already, and keep their strongest.
func Neighbours(ctx context.Context, z mat.Matrix, count int) (Operator, error) {
	rows, n := z.Dims()
	if count < 0 {
		return nil, fmt.Errorf("the number of neighbours is %d: it must be at least 1, or 0 to have it chosen", count)
	}
	if count == 0 {
		count = min(usualCount, max(1, n/3))
	}
	count = min(count, n-1)
	if sparse, ok := z.(*core.Sparse); ok && rows == n {
		// Sparse coefficients have no angles, so all samples count as close.
		info := Info{Neighbours: count, Closeness: slices.Repeat([]float64{1}, n)}
		return graph{strongest(sparseMagnitudes(sparse), count), info}, nil
	}
	points, err := directions(z)
	if err != nil {
		return nil, err
	}
	candidates := landmarks(n, CandidateLimit)
	whitened, err := whiten(ctx, points, candidates, (2*count+4)/5)
	if err != nil {
		return nil, err
	}
	among, outside, far := make([][]edge, n), make([][]edge, n), make([][]edge, n)
	closeness := make([]float64, n)
	err = eachCosineRow(ctx, whitened, candidates, func(i int, cosines []float32) {
		edges := &outside[i]
		if self, isCandidate := slices.BinarySearch(candidates, i); isCandidate {
			edges, cosines[self] = &among[i], 0
			far[i] = farEdges(cosines, candidates, work.Rand(0, "far ties", i).Float64())
		}
		*edges = nearestEdges(whitened, i, cosines, candidates, count)
		// Closeness is measured before whitening, which raises the cosines of unrelated neighbours.
		for _, e := range *edges {
			closeness[i] = max(closeness[i], absCosine(points, i, e.to))
		}
	})
	if err != nil {
		return nil, err
	}
	shared := undirected(among).byOverlap()
	for i, edges := range shared {
		var degree float64
		for _, e := range edges {
			degree += e.weight
		}
		for _, e := range far[i] {
			outside[i] = append(outside[i], edge{e.to, e.weight * degree})
		}
		outside[i] = append(outside[i], edges...)
	}
	info := Info{Neighbours: count, Closeness: closeness}
	if len(candidates) < n {
		info.Landmarks, info.Anchors = len(candidates), candidates
	}
	return graph{undirected(outside), info}, nil
}

// eachCosineRow calls visit with the cosines of each point to the candidates. Single
// precision is twice as fast, and enough to choose neighbours by.
func eachCosineRow(ctx context.Context, points *mat.Dense, candidates []int, visit func(i int, cosines []float32)) error {
	const rows = 256
	n, _ := points.Dims()
	targets := kernel.Clone[float32](linalg.View(linalg.SelectRows(points, candidates)).T())
	return work.Each(ctx, (n+rows-1)/rows, func(chunk int) error {
		samples := linalg.Span(chunk*rows, min(n, (chunk+1)*rows))
		cosines := kernel.Product(kernel.Clone[float32](linalg.View(linalg.SelectRows(points, samples))), targets)
		for k, i := range samples {
			visit(i, cosines.Row(k))
		}
		return nil
	})
}

// nearest returns the count candidates whose cosines are largest in size.
func nearest(cosines []float32, candidates []int, count int) []edge {
	edges := make([]edge, 0, count+1)
	var floor float32
	for k, cosine := range cosines {
		if square := cosine * cosine; square > floor {
			if edges = keepStrongest(edges, edge{candidates[k], float64(square)}, count); len(edges) == count {
				floor = float32(edges[count-1].weight)
			}
		}
	}
	return edges
}

// nearestEdges joins point i to the count candidates nearest by their approximate
// cosines, weighted by their excess over the first one left out.
func nearestEdges(points *mat.Dense, i int, cosines []float32, candidates []int, count int) []edge {
	const rounding = 1e-9 // Makes equal cosines weigh equally instead of 0/0.
	var edges []edge
	for _, e := range nearest(cosines, candidates, count+1) {
		edges = keepStrongest(edges, edge{e.to, absCosine(points, i, e.to)}, count+1)
	}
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

// farEdges draws candidates in proportion to their [Angular] weight, at even
// steps from a start between 0 and 1.
func farEdges(row []float32, candidates []int, start float64) []edge {
	var total, passed float64
	for _, cosine := range row {
		total += fourthPower(float64(cosine))
	}
	var edges []edge
	for k, cosine := range row {
		passed += fourthPower(float64(cosine))
		for len(edges) < farCount && passed > total*(start+float64(len(edges)))/farCount {
			edges = append(edges, edge{candidates[k], farShare / farCount})
		}
	}
	return edges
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
