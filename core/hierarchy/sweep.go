package hierarchy

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// sweep holds a graph, and the samples of random splits of it into halves: fewer for a large one.
type sweep struct {
	network
	halves [][]int
	seed   uint64
}

func newSweep(g affinity.Graph, seed uint64) sweep {
	splits := min(8, 1+8192/len(g))
	s := sweep{newNetwork(g), make([][]int, 2*splits), seed}
	for split := range splits {
		for i, place := range work.Rand(seed, "halves", split).Perm(len(g)) {
			s.halves[2*split+place%2] = append(s.halves[2*split+place%2], i)
		}
	}
	return s
}

// run lowers the resolution from where groups are of a few samples to where they are all that is linked.
func (s sweep) run(ctx context.Context) (all []candidate, err error) {
	networks, groups := []network{s.network}, [][]int32{identity(len(s.edges))}
	for _, half := range s.halves {
		networks, groups = append(networks, newNetwork(s.edges.Restricted(half))), append(groups, identity(len(half)))
	}
	coarse, randoms := slices.Clone(networks), make([]*rand.Rand, len(networks))
	for r := range randoms {
		randoms[r] = work.Rand(s.seed, "moves", r)
	}
	for resolution := math.Exp2(math.Ceil(math.Log2(float64(len(s.edges)) / 2))); resolution > min(0.01, 10/float64(len(s.edges))); resolution /= math.Sqrt2 {
		err := work.Each(ctx, len(networks), func(r int) error {
			coarse[r] = networks[r].coarsen(coarse[r], groups[r], resolution, randoms[r])
			return nil
		})
		if err != nil {
			return nil, err
		}
		var halves [][]int32
		for _, own := range groups[1:] {
			halves = append(halves, slices.Clone(own))
		}
		all = append(all, s.candidate(slices.Clone(groups[0]), coarse[0], halves))
	}
	return all, nil
}

func (s sweep) candidate(groups []int32, coarse network, halves [][]int32) candidate {
	return candidate{
		groups: groups, k: len(coarse.shares), stability: stat.Mean(s.agreement(groups, halves), nil),
		inside: 1 - coarse.between(), entropy: entropy(groups), halves: halves,
	}
}

func (s sweep) agreement(groups []int32, halves [][]int32) []float64 {
	means := make([]float64, len(groups))
	for h, half := range s.halves {
		for k, index := range agreement(linalg.Pick(groups, half), halves[h]) {
			means[half[k]] += index * 2 / float64(len(halves))
		}
	}
	return means
}

// rate judges other groups by the resolution at which the halves agree with them most.
func (s sweep) rate(groups []int32, all []candidate) (best candidate) {
	coarse := s.aggregate(groups)
	for _, c := range all {
		if rated := s.candidate(groups, coarse, c.halves); rated.stability >= best.stability {
			best = rated
		}
	}
	return best
}

// withoutBetween dissolves the groups of samples that lie between others, such as faces
// in the dark: those that are unstable, and lose far more of their weight than is usual.
func (s sweep) withoutBetween(c candidate) candidate {
	const leaky, leastLeak, rounds = 5, 0.2, 3
	groups := slices.Clone(c.groups)
	coarse, sizes := s.aggregate(groups), sizesOf(groups)
	leaks, stabilities := make([]float64, c.k), make([]float64, c.k)
	for i, index := range s.agreement(groups, c.halves) {
		stabilities[groups[i]] += index / float64(sizes[groups[i]])
	}
	for group := range leaks {
		leaks[group] = network{coarse.edges[group : group+1], nil, s.total * max(coarse.shares[group], 1e-300)}.between()
	}
	limit := max(leaky*linalg.Median(leaks), leastLeak)
	isBetween := func(group int32) bool { return leaks[group] > limit && stabilities[group] < unstable }
	loose := slices.DeleteFunc(linalg.Span(0, len(groups)), func(i int) bool { return !isBetween(groups[i]) })
	if len(loose) == 0 {
		return c
	}
	links := tally{sums: make([]float64, c.k)}
	for _, i := range slices.Repeat(loose, rounds) {
		links.add(s.edges[i], groups)
		for _, group := range links.used {
			if !isBetween(group) && (isBetween(groups[i]) || links.sums[group] > links.sums[groups[i]]) {
				groups[i] = group
			}
		}
		links.clear()
	}
	return s.candidate(groups, s.aggregate(groups), c.halves)
}

// mergedTo takes the coarsest partition with at least k groups, and joins the most
// densely linked of them, and then the smallest, until k are left.
func (s sweep) mergedTo(k int, all []candidate) []int32 {
	groups := identity(len(s.edges))
	for _, c := range all {
		if c.k >= k {
			groups = slices.Clone(c.groups)
		}
	}
	coarse := s.aggregate(groups)
	var links []link
	for a, edges := range coarse.edges {
		links = append(links, link{0, int32(a), 1 + float32(coarse.shares[a])})
		for _, e := range edges {
			links = append(links, link{int32(a), e.To, -e.Weight / float32(coarse.shares[a]*coarse.shares[e.To])})
		}
	}
	slices.SortStableFunc(links, byDistance)
	sets, left := forest(identity(len(coarse.edges))), len(coarse.edges)
	for _, l := range links {
		if a, b := sets.root(l.a), sets.root(l.b); a != b && left > k {
			sets[a], left = b, left-1
		}
	}
	for i, group := range groups {
		groups[i] = sets.root(group)
	}
	return groups
}

// discount lowers the confidence of the samples that are linked to other groups.
func (s sweep) discount(confidence []float64, groups []int32) {
	for i, edges := range s.edges {
		var outside float64
		for _, e := range edges {
			if groups[e.To] != groups[i] {
				outside += float64(e.Weight) / (s.shares[i] * s.total)
			}
		}
		confidence[i] *= max(0, 1-outside*outside)
	}
}
