package affinity

import (
	"cmp"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Pieces cuts a sparse affinity along its weakest edges into ascending lists of
// at most size samples. It returns nil unless w has a method Pieces.
func Pieces(w Operator, size int) [][]int {
	if own, ok := w.(interface{ Pieces(size int) [][]int }); ok {
		return own.Pieces(size)
	}
	return nil
}

// Pieces is Kruskal's algorithm with a limit on the size of a component. Small
// components then share a piece.
func (g adjacency) Pieces(size int) [][]int {
	type pair struct {
		from int
		edge
	}
	var pairs []pair
	for i, edges := range g {
		for _, e := range edges {
			if i < e.to {
				pairs = append(pairs, pair{i, e})
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(b.weight, a.weight) })
	owner, members := linalg.Span(0, len(g)), make([][]int, len(g))
	for i := range g {
		members[i] = []int{i}
	}
	for _, p := range pairs {
		large, small := owner[p.from], owner[p.to]
		if len(members[large]) < len(members[small]) {
			large, small = small, large
		}
		if large != small && len(members[large])+len(members[small]) <= size {
			for _, i := range members[small] {
				owner[i] = large
			}
			members[large], members[small] = append(members[large], members[small]...), nil
		}
	}
	pieces := [][]int{nil}
	for _, component := range members {
		if last := len(pieces) - 1; len(pieces[last])+len(component) <= size {
			pieces[last] = append(pieces[last], component...)
		} else {
			pieces = append(pieces, component)
		}
	}
	for _, piece := range pieces {
		slices.Sort(piece)
	}
	return pieces
}
