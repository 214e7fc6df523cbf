package auto

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Originals is [Copies], except where the repeats are themselves the groups. If
// merging would leave under 50 samples and under half of them, every sample is its
// own original. Otherwise a large bunch can be a group, and is then searched alone.
func Originals(ctx context.Context, x *mat.Dense) ([]int, error) {
	first, err := Copies(ctx, x)
	if err != nil {
		return nil, err
	}
	bunches := map[int][]int{}
	for i, original := range first {
		bunches[original] = append(bunches[original], i)
	}
	if distinct := len(bunches); 1 < distinct && distinct < 50 && 2*distinct < len(first) {
		return linalg.Span(0, len(first)), nil
	}
	for _, members := range bunches {
		if !isTightGroup(x, members) {
			continue
		}
		within, err := Copies(ctx, linalg.SelectColumns(x, members))
		if err != nil {
			return nil, err
		}
		for k, i := range members {
			first[i] = members[within[k]]
		}
	}
	return first, nil
}

// isTightGroup tells a group, such as a camera's pictures of many parts, from a
// bunch of copies. Copies that differ only by noise are equally far apart, the
// more so the more features there are.
func isTightGroup(x *mat.Dense, members []int) bool {
	const fewest, chance = 20, 4
	d, n := x.Dims()
	if len(members) <= fewest || 4*len(members) < n {
		return false
	}
	if 2*len(members) > n {
		return true
	}
	samples, distances := linalg.Transposed(linalg.SelectColumns(x, members)), make([]float64, len(members)-1)
	for k := range distances {
		distances[k] = floats.Distance(samples.RawRowView(0), samples.RawRowView(k+1), 2)
	}
	return linalg.Quantile(distances, 0.9) > linalg.Quantile(distances, 0.1)*(1+chance/math.Sqrt(float64(d)))
}

// Copies returns, for each column of x, the first column that it repeats, which
// for most is itself. Copies explain one another perfectly: they hide an outlier
// from LRR and crowd real neighbours out of the graph.
//
// Two columns are copies if they differ by under 15% of their length, and far
// less than their other neighbours would explain. Above 2048 samples the search
// is approximate and takes linear time.
func Copies(ctx context.Context, x *mat.Dense) ([]int, error) {
	const trees = 3
	samples := linalg.Transposed(x)
	n, _ := samples.Dims()
	logLengths := make([]float64, n)
	linalg.EachRow(samples, func(i int, sample []float64) {
		if length := linalg.Norm(sample); length > 0x1p-1000 {
			logLengths[i] = math.Log(length)
			floats.Scale(1/length, sample)
		}
	})

	leaves := [][]int{linalg.Span(0, n)}
	if n > exactLimit {
		leaves = nil
		for tree := range trees {
			leaves = append(leaves, linalg.Leaves(samples, leafSize, work.Rand(0, "copies", tree))...)
		}
	}
	var mu sync.Mutex
	first := linalg.Span(0, n)
	err := work.Each(ctx, len(leaves), func(l int) error {
		pairs := closePairs(samples, logLengths, leaves[l])
		mu.Lock()
		defer mu.Unlock()
		for _, pair := range pairs {
			a, b := root(first, pair[0]), root(first, pair[1])
			first[max(a, b)] = min(a, b)
		}
		return nil
	})
	for i := range first {
		first[i] = root(first, i)
	}
	return first, err
}

const exactLimit, leafSize = 2048, 384

// These are squared distances, relative to the samples' length.
const (
	identical = 1e-12
	farthest  = 0.15 * 0.15
)

// reach returns the squared distance within which a sample has only copies,
// given its squared distances to all others.
func reach(distances []float64) float64 {
	const neighbours, largestBunch, apart = 20, 100, 5 * 5
	nearest := make([]float64, 0, largestBunch+1)
	for _, distance := range distances {
		if distance > identical && (len(nearest) < largestBunch || distance < nearest[largestBunch-1]) {
			at, _ := slices.BinarySearch(nearest, distance)
			nearest = slices.Insert(nearest, at, distance)
			nearest = nearest[:min(largestBunch, len(nearest))]
		}
	}
	if len(nearest) == 0 {
		return identical
	}
	// Going from 20 neighbours to 10 shrinks the distance by the factor that
	// halves their number. Ten more halvings leave a chance of 1 in 100.
	last := min(neighbours, len(nearest)) - 1
	inner, outer := nearest[last/2], nearest[last]
	limit := max(identical, min(farthest, inner/apart, inner*math.Pow(inner/outer, 10)))
	// A bunch of copies ends in a jump, which chance seldom puts after two or more.
	for i := 1; i+1 < len(nearest) && nearest[i] < farthest; i++ {
		if nearest[i+1] > max(farthest, apart*nearest[i]) {
			limit = max(limit, nearest[i])
		}
	}
	return limit
}

// closePairs pairs each of members with the first, if any, that it reaches and
// is reached by.
func closePairs(samples *mat.Dense, logLengths []float64, members []int) [][2]int {
	distances, reaches := linalg.Gram(linalg.SelectRows(samples, members)), make([]float64, len(members))
	var pairs [][2]int
	for a, sample := range members {
		row, hasClose := distances.RawRowView(a), false
		for b, cosine := range row {
			stretch := logLengths[sample] - logLengths[members[b]]
			row[b] = 2 - 2*cosine + stretch*stretch
			hasClose = hasClose || row[b] < farthest && b != a
		}
		if !hasClose {
			continue
		}
		reaches[a] = reach(row)
		for b, distance := range row[:a] {
			if distance <= reaches[a] && distance <= reaches[b] {
				pairs = append(pairs, [2]int{sample, members[b]})
				break
			}
		}
	}
	return pairs
}

// root follows the links of first to their end, shortening them on the way.
func root(first []int, i int) int {
	for first[i] != i {
		first[i] = first[first[i]]
		i = first[i]
	}
	return i
}
