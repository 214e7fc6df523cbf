package hierarchy

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/lrrlab/lrrlab/core/affinity"
)

// network is a graph whose nodes may stand for groups of samples. A node's share
// is that of all the weight, the weight within it included.
type network struct {
	edges  affinity.Graph
	shares []float64
	total  float64
}

func newNetwork(g affinity.Graph) network {
	w := network{edges: g, shares: make([]float64, len(g))}
	for i, edges := range g {
		for _, e := range edges {
			w.shares[i] += float64(e.Weight)
		}
		w.total += w.shares[i]
	}
	w.total = max(w.total, 1e-300)
	for i := range w.shares {
		w.shares[i] /= w.total
	}
	return w
}

// improve raises the groups' modularity at a resolution (Reichardt and Bornholdt
// 2006), by the Louvain method (Blondel et al. 2008) with a last round of moves
// on the way back. The groups start as one for each node. It returns the network of the new groups.
func (w network) improve(groups []int32, resolution float64, random *rand.Rand) network {
	w.move(groups, resolution, random)
	if coarse := w.aggregate(groups); len(coarse.edges) < len(w.edges) {
		return w.coarsen(coarse, groups, resolution, random)
	}
	return w
}

// coarsen is [network.improve] for groups whose network is known. Nodes move only if groups merge.
func (w network) coarsen(coarse network, groups []int32, resolution float64, random *rand.Rand) network {
	merged := identity(len(coarse.edges))
	if len(coarse.improve(merged, resolution, random).edges) == len(coarse.edges) {
		return coarse
	}
	for i, group := range groups {
		groups[i] = merged[group]
	}
	w.move(groups, resolution, random)
	return w.aggregate(groups)
}

// tally sums weights by group, and lists the groups that have any.
type tally struct {
	sums []float64
	used []int32
}

// add writes every group to the list, and counts only the new ones, which compiles without a branch.
func (t *tally) add(edges []affinity.Edge, groups []int32) {
	count, sums := len(t.used), t.sums
	used := slices.Grow(t.used, len(edges))[:count+len(edges)]
	for _, e := range edges {
		if e.Weight == 0 {
			continue
		}
		group := groups[e.To]
		before := sums[group]
		sums[group], used[count] = before+float64(e.Weight), group
		if math.Float64bits(before) == 0 {
			count++
		}
	}
	t.used = used[:count]
}

func (t *tally) clear() {
	for _, group := range t.used {
		t.sums[group] = 0
	}
	t.used = t.used[:0]
}

// move takes each node to the group that gains most, and then visits the neighbours
// of those that moved (Traag, Waltman and van Eck 2019).
func (w network) move(groups []int32, resolution float64, random *rand.Rand) {
	n := len(groups)
	volumes, links := make([]float64, n), tally{sums: make([]float64, n)}
	for i, group := range groups {
		volumes[group] += w.shares[i]
	}
	queue, queued := identity(n), slices.Repeat([]bool{true}, n)
	random.Shuffle(n, func(a, b int) { queue[a], queue[b] = queue[b], queue[a] })
	for ; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		own, price := groups[i], resolution*w.shares[i]*w.total
		queued[i] = false
		volumes[own] -= w.shares[i]
		links.add(w.edges[i], groups)
		// The margin keeps rounding from moving a node to and fro.
		best, most := own, links.sums[own]-price*volumes[own]+1e-6*w.shares[i]*w.total
		for _, group := range links.used {
			if gain := links.sums[group] - price*volumes[group]; gain > most {
				best, most = group, gain
			}
		}
		links.clear()
		volumes[best] += w.shares[i]
		if groups[i] = best; best == own {
			continue
		}
		for _, e := range w.edges[i] {
			if !queued[e.To] && groups[e.To] != best {
				queue, queued[e.To] = append(queue, e.To), true
			}
		}
	}
}

// aggregate numbers the groups anew, and returns the network with a node for each.
func (w network) aggregate(groups []int32) network {
	var k int32
	numbers := make([]int32, len(groups))
	for i, group := range groups {
		if numbers[group] == 0 {
			k++
			numbers[group] = k
		}
		groups[i] = numbers[group] - 1
	}
	first, next := chains(groups)
	coarse, links := network{make(affinity.Graph, k), make([]float64, k), w.total}, tally{sums: make([]float64, k)}
	for group, start := range first {
		for i := start; i > 0; i = next[i-1] {
			coarse.shares[group] += w.shares[i-1]
			links.add(w.edges[i-1], groups)
		}
		coarse.edges[group] = make([]affinity.Edge, 0, len(links.used))
		for _, other := range links.used {
			if int(other) != group {
				coarse.edges[group] = append(coarse.edges[group], affinity.Edge{To: other, Weight: float32(links.sums[other])})
			}
		}
		links.clear()
	}
	return coarse
}

// between returns the share of the weight that lies between nodes.
func (w network) between() (share float64) {
	for _, edges := range w.edges {
		for _, e := range edges {
			share += float64(e.Weight) / w.total
		}
	}
	return share
}
