package hierarchy_test

import (
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/hierarchy"
	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// blobs returns columns around a random centre for each size, and their groups from 1.
func blobs(d int, noise float64, sizes ...int) (*mat.Dense, []int) {
	var groups []int
	for g, size := range sizes {
		groups = append(groups, slices.Repeat([]int{g + 1}, size)...)
	}
	x, centres := linalg.Gaussian(d, len(groups), 1), linalg.Gaussian(d, len(sizes), 2)
	x.Apply(func(i, j int, v float64) float64 { return centres.At(i, groups[j]-1) + noise*v }, x)
	return x, groups
}

// families is blobs of 12 in four families of three.
func families() (x *mat.Dense, fine, coarse []int) {
	x, fine = blobs(60, 0.6, slices.Repeat([]int{12}, 12)...)
	centres := linalg.Gaussian(60, 4, 3)
	for _, group := range fine {
		coarse = append(coarse, (group+2)/3)
	}
	x.Apply(func(i, j int, v float64) float64 { return v + 1.2*centres.At(i, coarse[j]-1) }, x)
	return x, fine, coarse
}

func graphOf(t *testing.T, x *mat.Dense, count int) affinity.Operator {
	svd := must(linalg.SVD(x.T()))
	n := x.RawMatrix().Cols
	for i := range svd.Values {
		svd.Values[i] *= svd.Values[i]
	}
	return must(affinity.Neighbours(t.Context(), &core.Factored{Rows: n, Cols: n, Left: svd.Left, Right: svd.Left, Values: svd.Values}, count))
}

func levelOf(h *hierarchy.Hierarchy, groups []int) int {
	return slices.IndexFunc(h.Levels, func(l hierarchy.Level) bool { return slices.Equal(l.Groups, groups) })
}

func checkNesting(t *testing.T, h *hierarchy.Hierarchy) {
	t.Helper()
	for l := 1; l < len(h.Levels); l++ {
		coarse, fine := h.Levels[l-1], h.Levels[l]
		if table := must(metrics.Confusion(coarse.Groups, fine.Groups)); table.MajorityAccuracy() < 1 || fine.K <= coarse.K || l >= 12 {
			t.Errorf("level %d, of %d groups, does not split the %d of the one before", l+1, fine.K, coarse.K)
		}
	}
}

func TestIslandsOfAnySize(t *testing.T) {
	x, want := blobs(64, 0.5, slices.Concat([]int{1000, 100, 10}, slices.Repeat([]int{1, 2, 1, 3}, 40))...)
	h := must(hierarchy.Islands(t.Context(), x, hierarchy.IslandSettings{}))
	if h == nil || !slices.Equal(h.Level().Groups, want) || h.Trust != hierarchy.Clear {
		t.Fatalf("found %+v", h)
	}
	checkNesting(t, h)
	if aside := h.WithoutLone().Level(); aside.K != 83 || aside.Groups[1110] != 0 {
		t.Errorf("%d groups are left without the lone samples", aside.K)
	}
}

func TestIslandsAreThoseOfAverageLinkage(t *testing.T) {
	// By mean squared distances: 0 and 1 at 1, 10 and 13 at 9, 4 joins the first at 12.5,
	// and 20 the second at 74.5. Single linkage would first join those two, across a gap of 6.
	x := mat.NewDense(1, 6, []float64{0, 1, 4, 10, 13, 20})
	for k, want := range map[int][]int{4: {1, 1, 2, 3, 3, 4}, 3: {1, 1, 1, 2, 2, 3}, 2: {1, 1, 1, 2, 2, 2}} {
		h := must(hierarchy.Islands(t.Context(), x, hierarchy.IslandSettings{K: k, Reach: 1}))
		if !slices.Equal(h.Level().Groups, want) || k == 3 && math.Abs(h.Reach-(12.5+74.5)/2) > 1e-3 {
			t.Errorf("k = %d gives %v within %g", k, h.Level().Groups, h.Reach)
		}
	}
}

func TestCloudsAndCurvesAreNoIslands(t *testing.T) {
	curve := linalg.Gaussian(2, 300, 1)
	curve.Apply(func(i, j int, v float64) float64 { return math.Cos(float64(j)/50+float64(i)) + v/100 }, curve)
	for name, x := range map[string]*mat.Dense{"noise": linalg.Gaussian(50, 200, 1), "a curve": curve, "much noise": linalg.Gaussian(8, 5000, 1)} {
		if h := must(hierarchy.Islands(t.Context(), x, hierarchy.IslandSettings{})); h != nil {
			t.Errorf("%s has %d islands", name, h.Level().K)
		}
	}
}

func TestOriginsAndWeakSamples(t *testing.T) {
	x, want := blobs(64, 0.4, 6, 6, 6, 2, 2, 1, 1)
	// The last two are twins in one photograph.
	x.SetCol(23, mat.Col(nil, 22, x))
	origins, weak := linalg.Span(0, 24), make([]bool, 24)
	origins[23] = 22
	// A weak sample joins its group, but two do not found one.
	weak[0], weak[20], weak[21] = true, true, true
	want[20], want[21], want[22], want[23] = 0, 0, 5, 6
	if got := must(hierarchy.Islands(t.Context(), x, hierarchy.IslandSettings{Origins: origins, Weak: weak})).Level().Groups; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCentresPlaceMembersAndNoStrangers(t *testing.T) {
	x, groups := blobs(64, 0.5, 8, 8, 8, 8, 8)
	known := linalg.SelectColumns(x, []int{0, 1, 2, 8, 9, 10, 16, 17, 24})
	h := must(hierarchy.Islands(t.Context(), known, hierarchy.IslandSettings{Reach: 64}))
	got, _, err := hierarchy.NewCentres(known, h.Level().Groups, h.Reach).Place(t.Context(), x, nil)
	if clear(groups[32:]); err != nil || !slices.Equal(got, groups) {
		t.Errorf("got %v: %v", got, err)
	}
}

func TestLevelsHoldGroupsAndTheirFamilies(t *testing.T) {
	x, fine, coarse := families()
	w := graphOf(t, x, 30)
	for name, find := range map[string]func(level int) *hierarchy.Hierarchy{
		"communities": func(l int) *hierarchy.Hierarchy {
			return must(hierarchy.Communities(t.Context(), w, hierarchy.Settings{Level: l}))
		},
		"islands": func(l int) *hierarchy.Hierarchy {
			return must(hierarchy.Islands(t.Context(), x, hierarchy.IslandSettings{Reach: 64, Level: l}))
		},
	} {
		h := find(0)
		checkNesting(t, h)
		for _, want := range [][]int{fine, coarse} {
			if l := levelOf(h, want); l < 0 || !slices.Equal(find(l+1).Level().Groups, want) {
				t.Errorf("%s lack the level of %d groups", name, slices.Max(want))
			}
		}
	}
}

func TestCommunitiesLeaveAStrayAloneUnlessKIsGiven(t *testing.T) {
	x, want := blobs(400, 0.4, 20, 20, 20, 1)
	w := graphOf(t, x, 0)
	if h := must(hierarchy.Communities(t.Context(), w, hierarchy.Settings{})); !slices.Equal(h.Level().Groups, want) {
		t.Errorf("got %v", h.Level().Groups)
	}
	for _, k := range []int{1, 2, 3, 17, 61} {
		if h := must(hierarchy.Communities(t.Context(), w, hierarchy.Settings{K: k})); h.Level().K != k || k == 17 && h.Trust == hierarchy.Clear {
			t.Errorf("k = %d gives %d groups, %s", k, h.Level().K, h.Trust)
		}
	}
}

func TestThreadsDoNotChangeTheLevels(t *testing.T) {
	x, _ := blobs(20, 1.2, 200, 100, 50, 20)
	run := func(threads int) []*hierarchy.Hierarchy {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return []*hierarchy.Hierarchy{
			must(hierarchy.Communities(t.Context(), graphOf(t, x, 0), hierarchy.Settings{})),
			must(hierarchy.Islands(t.Context(), x, hierarchy.IslandSettings{Reach: 64})),
		}
	}
	if !reflect.DeepEqual(run(1), run(4)) {
		t.Error("one thread and four disagree")
	}
}
