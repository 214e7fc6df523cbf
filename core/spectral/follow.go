package spectral

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Follow returns the groups once some samples have been put right. Those have
// their group in wanted, which may be a new one, and the others have 0 there.
// The samples that belong with a moved one follow it. Group 0 is none.
func Follow(w affinity.Operator, groups, wanted []int) []int {
	type move struct{ from, to int }
	var moves []move
	for i, to := range wanted {
		if m := (move{groups[i], to}); to > 0 && m.from > 0 && to != m.from && !slices.Contains(moves, m) {
			moves = append(moves, m)
		}
	}
	moved, degrees := slices.Clone(groups), affinity.Degrees(w)
	for _, m := range moves {
		var seeds, free, staying, target []int
		for i, group := range moved {
			switch {
			case group == m.to:
				target = append(target, i)
			case group != m.from:
			case wanted[i] == m.to:
				seeds = append(seeds, i)
			case wanted[i] == 0:
				free = append(free, i)
			default:
				staying = append(staying, i)
			}
		}
		rank := pageRank(affinity.Subset(w, slices.Concat(free, seeds, staying)), len(free), len(seeds))
		order := linalg.Span(0, len(free))
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[b], rank[a]) })
		line := slices.Concat(target, seeds, linalg.Pick(free, order), staying)
		least := len(target) + len(seeds)
		most := least + min(len(free), int(mostFollowing*float64(len(free)+len(staying))))
		for _, i := range line[:bestCut(affinity.Subset(w, line), linalg.Pick(degrees, line), floats.Sum(degrees), least, most)] {
			moved[i] = m.to
		}
	}
	for i, to := range wanted {
		moved[i] = cmp.Or(to, moved[i])
	}
	return moved
}

// mostFollowing is the share of a group that may follow a move. Moving a sample says that it is unlike its group.
const mostFollowing = 2.0 / 3

// pageRank returns how often a walk that restarts at some seeds is at each
// sample, over its degree (Andersen, Chung and Lang 2006).
func pageRank(w affinity.Operator, firstSeed, seeds int) []float64 {
	const restart, steps = 0.1, 30
	degrees, rank, visits := affinity.Degrees(w), mat.NewDense(w.Size(), 1, nil), mat.NewDense(w.Size(), 1, nil)
	for range steps {
		w.Mul(visits, rank)
		for i, degree := range degrees {
			mass := (1 - restart) * visits.At(i, 0)
			if i >= firstSeed && i < firstSeed+seeds {
				mass += restart
			}
			rank.Set(i, 0, mass/max(degree, 1e-300))
		}
	}
	return rank.RawMatrix().Data
}

// bestCut parts the samples after the first few, from least to most. It takes the
// lowest normalised cut that has no less modularity than the cut at least.
// The degrees and their total are those of the whole graph.
func bestCut(w affinity.Operator, degrees []float64, total float64, least, most int) int {
	var cuts []int
	for cut := least; cut <= most; cut += 1 + (cut-least)/24 {
		cuts = append(cuts, cut)
	}
	n := w.Size()
	before, toBefore := mat.NewDense(n, len(cuts), nil), mat.NewDense(n, len(cuts), nil)
	before.Apply(func(i, k int, _ float64) float64 { return float64(max(0, min(1, cuts[k]-i))) }, before)
	w.Mul(toBefore, before)
	toBoth, best := affinity.Degrees(w), least
	var bestAssociation, leastModularity float64
	for k, cut := range cuts {
		column := mat.Col(nil, k, toBefore)
		within := [2]float64{floats.Sum(column[:cut]), floats.Sum(toBoth[cut:]) - floats.Sum(column[cut:])}
		var association, modularity float64
		for side, volume := range [2]float64{floats.Sum(degrees[:cut]), floats.Sum(degrees[cut:])} {
			association, modularity = association+within[side]/max(volume, 1e-300), modularity+within[side]-volume*volume/total
		}
		if k == 0 {
			bestAssociation, leastModularity = association, modularity
		} else if association > bestAssociation && modularity > leastModularity {
			best, bestAssociation = cut, association
		}
	}
	return best
}
