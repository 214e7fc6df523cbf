package nearest_test

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/nearest"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// pairs returns n unit points, of which 2i and 2i + 1 have about the given cosine.
func pairs(n, d int, cosine float64) nearest.Points {
	points, random := kernel.NewMatrix[float32](n, d), work.Rand(1, "pairs", 0)
	for i := range n {
		row := points.Row(i)
		for j := range row {
			if row[j] = float32(random.NormFloat64() / math.Sqrt(float64(d))); i%2 == 1 {
				row[j] = float32(cosine)*points.Row(i - 1)[j] + float32(math.Sqrt(1-cosine*cosine))*row[j]
			}
		}
		kernel.Scale(row, float32(1/math.Sqrt(kernel.Dot(row, row))), row)
	}
	return points
}

func partnersFound(lists [][]nearest.Neighbour) (share float64) {
	for i, list := range lists {
		if int(list[0].Index) == i^1 {
			share++
		}
	}
	return share / float64(len(lists))
}

func TestSmallSearchesAreExact(t *testing.T) {
	const n, count = 700, 9
	points := pairs(n, 11, 0.5)
	exact := kernel.Clone[float64](points)
	for _, unsigned := range []bool{false, true} {
		s := nearest.Search{Count: count, Unsigned: unsigned}
		among, to := must(s.Among(t.Context(), points)), must(s.To(t.Context(), points.Top(50), points))
		for i := range 50 {
			squares := make([]float64, n)
			for j := range squares {
				if squares[j] = math.Pow(floats.Distance(exact.Row(i), exact.Row(j), 2), 2); unsigned {
					squares[j] = min(squares[j], 4-squares[j])
				}
			}
			want := slices.SortedFunc(slices.Values(linalg.Span(0, n)), func(a, b int) int { return cmp.Compare(squares[a], squares[b]) })
			for k := range count {
				if got := among[i][k]; int(got.Index) != want[k+1] || math.Abs(float64(got.Square)-squares[want[k+1]]) > 1e-5 || int(to[i][k].Index) != want[k] {
					t.Fatalf("unsigned %v: point %d has %v among the others and %v in all, want %v", unsigned, i, among[i], to[i], want[:count+1])
				}
			}
		}
	}
	if lists := must(nearest.Search{Count: 5}.Among(t.Context(), points.Top(3))); len(lists[0]) != 2 {
		t.Errorf("one of three points has the neighbours %v", lists[0])
	}
}

func TestLargeSearchesFindPairsOnAnyThreads(t *testing.T) {
	points := pairs(12000, 48, 0.85)
	for _, unsigned := range []bool{false, true} {
		s := nearest.Search{Count: 3, Unsigned: unsigned, Compared: 2048}
		lists := must(s.Among(t.Context(), points))
		if found := partnersFound(lists); found < 0.95 {
			t.Errorf("unsigned %v: %.3f of the partners were found", unsigned, found)
		}
		threads := runtime.GOMAXPROCS(1)
		if !reflect.DeepEqual(lists, must(s.Among(t.Context(), points))) {
			t.Error("one thread finds other neighbours")
		}
		runtime.GOMAXPROCS(threads)
	}
}

func TestManyCopiesHideNoOtherPoint(t *testing.T) {
	const distinct = 400
	points := pairs(6000, 16, 0.999)
	for i := distinct + 1; i < points.Rows; i++ {
		copy(points.Row(i), points.Row(distinct))
	}
	lists := must(nearest.Search{Count: 1, Compared: 1024}.Among(t.Context(), points))
	if partnersFound(lists[:distinct]) < 1 || slices.ContainsFunc(lists[distinct:], func(l []nearest.Neighbour) bool { return l[0].Square != 0 }) {
		t.Error("a point lacks its partner or its copy")
	}
}

func TestKMeansFindsWeightedMeans(t *testing.T) {
	m := nearest.KMeans{Points: nearest.Points{Rows: 5, Cols: 1, Stride: 1, Data: []float32{0, 4, 100, 102, 300}}, Weights: []float64{3, 1, 1, 1, 1}}
	centres := m.Seeds(3, 4, work.Rand(0, "test", 0))
	members, cost, err := m.Refine(t.Context(), centres, 10)
	if got := linalg.Pick(centres.Data, members); err != nil || cost != 14 || !slices.Equal(got, []float32{1, 1, 101, 101, 300}) {
		t.Errorf("centres %v at a cost of %g: %v", got, cost, err)
	}
}

// Pairs in random directions are the hardest case: no other point leads to them.
func BenchmarkAmong(b *testing.B) {
	for _, n := range []int{2000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			points := pairs(n, 128, 0.75)
			for b.Loop() {
				b.ReportMetric(partnersFound(must(nearest.Search{Count: 20}.Among(b.Context(), points))), "recall")
			}
		})
	}
}
