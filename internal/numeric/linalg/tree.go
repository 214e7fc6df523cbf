package linalg

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Leaves cuts the rows of directions, which have unit length, into sets of at most
// size that lie at small angles to one another, whatever their signs. These are
// the leaves of a random projection tree (Dasgupta and Freund 2008).
func Leaves(directions *mat.Dense, size int, random *rand.Rand) [][]int {
	return appendLeaves(nil, directions, Span(0, directions.RawMatrix().Rows), size, random)
}

// appendLeaves splits members by which of two of them each is closer to.
func appendLeaves(leaves [][]int, directions *mat.Dense, members []int, size int, random *rand.Rand) [][]int {
	if len(members) <= size {
		return append(leaves, members)
	}
	first := random.IntN(len(members))
	second := (first + 1 + random.IntN(len(members)-1)) % len(members)
	a, b := directions.RawRowView(members[first]), directions.RawRowView(members[second])
	type placed struct {
		row      int
		position float64
	}
	line := make([]placed, len(members))
	work.Chunks(len(members), 512, func(from, to int) {
		for i := from; i < to; i++ {
			row := directions.RawRowView(members[i])
			line[i] = placed{members[i], math.Abs(kernel.Dot(row, a)) - math.Abs(kernel.Dot(row, b))}
		}
	})
	slices.SortFunc(line, func(a, b placed) int { return cmp.Compare(a.position, b.position) })
	for i, p := range line {
		members[i] = p.row
	}
	// An uneven cut keeps several trees from all separating the same close rows.
	cut := max(1, int(float64(len(members))*(0.4+0.2*random.Float64())))
	leaves = appendLeaves(leaves, directions, members[:cut:cut], size, random)
	return appendLeaves(leaves, directions, members[cut:], size, random)
}
