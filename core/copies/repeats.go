package copies

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
)

// These are squared distances, relative to the samples' length.
const (
	identical = 1e-12
	// Saving a picture again, at any size or quality, seldom changes it more.
	recoded  = 0.02 * 0.02
	farthest = 0.15 * 0.15
)

// Repeats returns, for each column of x, the first column that it repeats, which
// for most is itself. Copies explain one another perfectly: they hide an outlier
// from LRR and crowd real neighbours out of the graph.
//
// Two columns are copies if they differ far less than their other neighbours would
// explain: by under 2% of their length or, if they differ only by noise, 15%.
func Repeats(ctx context.Context, x *mat.Dense) ([]int, error) {
	const largestBunch = 100
	d, n := x.Dims()
	points, lengths := directionsAndLengths(x)
	// Copies are so close that a short search finds them.
	search, first := nearest.Search{Count: 1, Compared: 2048}, linalg.Span(0, n)
	lists, err := search.Among(ctx, points)
	if err != nil || n < 2 {
		return first, err
	}
	for i, list := range lists {
		if list[0].Square <= identical && lengths[i] > 0 {
			join(first, i, int(list[0].Index))
		}
	}
	distinct := roots(first)
	near := slices.DeleteFunc(slices.Clone(distinct), func(i int) bool { return lists[i][0].Square >= farthest })
	// A bunch that holds most of the samples is what is usual among them.
	search.Count = min(largestBunch, max(2*few, len(distinct)/2)) + 1
	if len(distinct) < n {
		points = nearest.Select(points, distinct)
	}
	for k, i := range near {
		near[k], _ = slices.BinarySearch(distinct, i)
	}
	if lists, err = search.To(ctx, nearest.Select(points, near), points); err != nil {
		return nil, err
	}
	bunches := make([]bunch, len(distinct))
	for k, list := range lists {
		bunches[near[k]] = bunchOf(list, d)
	}
	reaches := make([]float32, len(distinct))
	for k, list := range lists {
		a, votes := near[k], 0
		for _, other := range list {
			if other.Square < bunches[a].reach {
				votes += bunches[other.Index].varied
			}
		}
		if reaches[a] = bunches[a].reach; votes > 0 {
			reaches[a] = bunches[a].ifVaried
		}
		for _, other := range list {
			if other.Square < min(reaches[a], reaches[other.Index]) && lengths[distinct[a]] > 0 {
				join(first, distinct[a], distinct[other.Index])
			}
		}
	}
	for i := range first {
		first[i] = root(first, i)
	}
	return first, nil
}

// directionsAndLengths returns each column at unit length, followed by the logarithm
// of its length. The distance between close columns is then a share of their length.
func directionsAndLengths(x *mat.Dense) (nearest.Points, []float64) {
	d, n := x.Dims()
	lengths, points := linalg.ColumnNorms(x), kernel.NewMatrix[float32](n, d+1)
	usual := max(linalg.Median(lengths), 0x1p-1000)
	points.EachRow(func(j int, point []float32) {
		if lengths[j] > 0 {
			for i := range d {
				point[i] = float32(x.RawRowView(i)[j] / lengths[j])
			}
			point[d] = float32(math.Log(lengths[j]) - math.Log(usual))
		}
	})
	return points, lengths
}

// few is the number of neighbours by which the density around a sample is judged.
const few = 10

// A bunch holds the samples that are closer to a sample than the others would explain.
type bunch struct {
	// reach is the squared distance below which they lie. If they differ by more than
	// noise, only those below ifVaried are copies.
	reach, ifVaried float32
	// varied is the sample's vote on that: 1 or −1.
	varied int
}

// bunchOf takes the neighbours of a sample of d features.
func bunchOf(neighbours []nearest.Neighbour, d int) bunch {
	const apart, chance = 5 * 5, 4
	var squares []float64
	for _, other := range neighbours {
		if other.Square > identical {
			squares = append(squares, float64(other.Square))
		}
	}
	if squares == nil {
		return bunch{}
	}
	// Going from 20 neighbours to 10 shrinks the distance by the factor that
	// halves their number. Ten more halvings leave a chance of 1 in 100.
	last := min(2*few, len(squares)) - 1
	inner, outer := squares[last/2], squares[last]
	unexplained := min(farthest, inner/apart, inner*math.Pow(inner/outer, 10))
	// A larger bunch ends in a jump, which chance seldom puts after two or more.
	limit := unexplained
	for i := 1; i+1 < len(squares) && squares[i] < farthest; i++ {
		if squares[i+1] > max(farthest, apart*squares[i]) {
			limit = max(limit, min(farthest, 2*squares[i]))
		}
	}
	// Noise leaves copies equally far apart, the more so the more features there are,
	// except from their original. Pictures of like things are not.
	inside, _ := slices.BinarySearch(squares, limit)
	b, members := bunch{float32(limit), float32(min(unexplained, recoded)), -1}, squares[min(1, inside):inside]
	if low, high := linalg.Quantile(members, 0.1), linalg.Quantile(members, 0.9); high > recoded && math.Sqrt(high/low) > 1+chance/math.Sqrt(float64(d)) {
		b.varied = 1
	}
	return b
}

// join links the sets of a and b, under the first of their samples.
func join(first []int, a, b int) {
	a, b = root(first, a), root(first, b)
	first[max(a, b)] = min(a, b)
}

// root follows the links of first to their end, shortening them on the way.
func root(first []int, i int) int {
	for first[i] != i {
		first[i] = first[first[i]]
		i = first[i]
	}
	return i
}

func roots(first []int) []int {
	return slices.DeleteFunc(linalg.Span(0, len(first)), func(i int) bool { return first[i] != i })
}
