package auto_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func ExampleOriginals() {
	x := mat.NewDense(2, 4, []float64{
		1, 0, 1, 3,
		2, 1, 2, 1,
	})
	originals, err := auto.Originals(context.Background(), x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(originals)
	// Output: [0 1 0 3]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestLambdaIsScaleFree(t *testing.T) {
	x := must(synth.Subspaces(synth.Settings{Features: 40, Subspaces: 3, Dimension: 3, PerSubspace: 20, Noise: 0.2})).X
	want := must(auto.Lambda(t.Context(), x))
	for _, scale := range []float64{255, 1e-200, 1e200} {
		var scaled mat.Dense
		scaled.Scale(scale, x)
		got := must(auto.Lambda(t.Context(), &scaled))
		if !(math.Abs(got.Groups*scale/want.Groups-1) < 1e-9 && math.Abs(got.Outliers*scale/want.Outliers-1) < 1e-9) {
			t.Errorf("scale %g: got %v from %v", scale, got, want)
		}
	}
}

func TestRedundantFeaturesDoNotPassForNoNoise(t *testing.T) {
	decay := make([]float64, 40)
	for i := range decay {
		decay[i] = 1 / float64(1+i)
	}
	x := linalg.Transposed(linalg.ScaledColumns(linalg.Gaussian(300, len(decay), 1), decay))
	thrice := linalg.SelectRows(x, slices.Repeat(linalg.Span(0, len(decay)), 3))
	if got, want := must(auto.Lambda(t.Context(), thrice)).Groups*math.Sqrt(3), must(auto.Lambda(t.Context(), x)).Groups; math.Abs(got/want-1) > 1e-6 {
		t.Errorf("repeating the features moved λ from %g to %g", want, got)
	}
}

func TestLambdaKeepsTheSignalAndDropsTheNoise(t *testing.T) {
	for _, s := range []synth.Settings{
		{Features: 100, Subspaces: 4, Dimension: 4, PerSubspace: 30},
		{Features: 10, Subspaces: 2, Dimension: 4, PerSubspace: 500},
		{Features: 30, Subspaces: 5, Dimension: 4, PerSubspace: 200, Noise: 0.05},
		{Features: 60, Subspaces: 3, Dimension: 4, PerSubspace: 3000, Noise: 0.5},
		{Features: 3000, Subspaces: 3, Dimension: 4, PerSubspace: 20, Noise: 0.5},
	} {
		x := must(synth.Subspaces(s)).X
		fit := must(lrr.Solve(t.Context(), x, lrr.Settings{Lambda: must(auto.Lambda(t.Context(), x)).Outliers, Tol: 1e-4}))
		if rank, want := must(fit.Factors()).Rank(), s.Subspaces*s.Dimension; rank != want {
			t.Errorf("%+v: rank %d, want %d", s, rank, want)
		}
	}
}

func TestLambdaLeavesOutliersInTheError(t *testing.T) {
	for _, s := range []synth.Settings{
		{Features: 200, Subspaces: 4, Dimension: 4, PerSubspace: 30, Outliers: 2},
		{Features: 200, Subspaces: 4, Dimension: 4, PerSubspace: 30, Outliers: 120},
		{Features: 10, Subspaces: 2, Dimension: 2, PerSubspace: 1000, Outliers: 50, Noise: 0.05},
		{Features: 2000, Subspaces: 2, Dimension: 3, PerSubspace: 15, Outliers: 3, Noise: 0.2},
	} {
		data := must(synth.Subspaces(s))
		fit := must(lrr.Solve(t.Context(), data.X, lrr.Settings{Lambda: must(auto.Lambda(t.Context(), data.X)).Outliers, Tol: 1e-4}))
		if auc := must(metrics.AUC(data.Outliers(), fit.Scores)); auc < 0.999 {
			t.Errorf("%+v: AUC %.4f", s, auc)
		}
	}
}

func TestBlanks(t *testing.T) {
	noise := linalg.Gaussian(100, 30, 1)
	odd := []func(i int, v float64) float64{
		func(int, float64) float64 { return 0 },
		func(int, float64) float64 { return 255 },
		func(_ int, v float64) float64 { return 3 + v/2 },
		func(i int, _ float64) float64 { return min(255, float64(50*i)) },
		func(_ int, v float64) float64 { return 30 + 5*v },
	}
	var pictures mat.Dense
	pictures.Apply(func(i, j int, v float64) float64 {
		if j < len(odd) {
			return odd[j](i, v)
		}
		return 120 + 30*v
	}, noise)
	levels := auto.MeasureLevels(&pictures)
	want := append([]auto.Blank{auto.Flat, auto.Flat, auto.NearlyBlank, auto.Saturated}, make([]auto.Blank, 26)...)
	if got := levels.Blanks(&pictures); !levels.HasBrightness || !slices.Equal(got, want) {
		t.Errorf("pictures: %+v gave %q", levels, got)
	}

	signed := linalg.ScaledColumns(noise, append([]float64{0, 1e-6}, slices.Repeat([]float64{1}, 28)...))
	levels, want = auto.MeasureLevels(signed), append([]auto.Blank{auto.Flat}, make([]auto.Blank, 29)...)
	if got := levels.Blanks(signed); levels.HasBrightness || !slices.Equal(got, want) {
		t.Errorf("signed data: %+v gave %q", levels, got)
	}
}

// withCopies appends the columns sources of x again, with noise of the given deviation.
func withCopies(x *mat.Dense, sources []int, noise float64) *mat.Dense {
	d, n := x.Dims()
	all := linalg.Gaussian(d, n+len(sources), 9)
	all.Apply(func(i, j int, v float64) float64 {
		if j < n {
			return x.At(i, j)
		}
		return x.At(i, sources[j-n]) + noise*v
	}, all)
	return all
}

func TestOriginals(t *testing.T) {
	for _, test := range []struct {
		n       int
		sources []int
		noise   float64
	}{
		{60, nil, 0},
		{60, linalg.Span(0, 60), 0},
		{60, []int{3, 7, 3}, 0.05},
		{60, slices.Repeat([]int{5}, 40), 0.02},
		{60, slices.Repeat([]int{5}, 2000), 0},
		{5000, linalg.Span(0, 100), 0.02},
	} {
		got := must(auto.Originals(t.Context(), withCopies(linalg.Gaussian(40, test.n, 1), test.sources, test.noise)))
		if want := append(linalg.Span(0, test.n), test.sources...); !slices.Equal(got, want) {
			t.Errorf("%d samples, %d copies at noise %g: the copies got %v", test.n, len(test.sources), test.noise, got[test.n:])
		}
	}
}

func TestTightGroupsAreNotCopies(t *testing.T) {
	x := withCopies(linalg.Gaussian(40, 4, 1), slices.Repeat(linalg.Span(0, 4), 7), 0.01)
	if got := must(auto.Originals(t.Context(), x)); !slices.Equal(got, linalg.Span(0, 32)) {
		t.Errorf("got %v", got)
	}
}

func TestALargeBunchThatVariesIsAGroup(t *testing.T) {
	for _, test := range []struct {
		others, bunch int
		drift         float64
		merged        bool
	}{
		{60, 40, 0.003, false},
		{60, 80, 0, false},
		{60, 40, 0, true},
		{200, 40, 0.0002, true},
		{200, 40, 0.003, false},
		{30, 15, 0.01, false},
	} {
		x := withCopies(linalg.Gaussian(100, test.others, 1), slices.Repeat([]int{5}, test.bunch), 0.005)
		x.Apply(func(i, j int, v float64) float64 {
			return v + test.drift*float64(max(0, j-test.others))*math.Sin(float64(i))
		}, x)
		want := linalg.Span(0, test.others+test.bunch)
		if test.merged {
			copy(want[test.others:], slices.Repeat([]int{5}, test.bunch))
		}
		if got := must(auto.Originals(t.Context(), x)); !slices.Equal(got, want) {
			t.Errorf("%+v: the bunch got %v", test, got[test.others:])
		}
	}
}

// scattered returns unit columns around one direction for each size, and flags those from the first flagged group on.
func scattered(sizes []int, firstFlagged int) (*mat.Dense, []bool) {
	var sources []int
	var flagged []bool
	for group, size := range sizes {
		sources = append(sources, slices.Repeat([]int{group}, size)...)
		flagged = append(flagged, slices.Repeat([]bool{group >= firstFlagged}, size)...)
	}
	x := linalg.SelectColumns(withCopies(linalg.Gaussian(100, len(sizes), 1), sources, 0.3), linalg.Span(len(sizes), len(sizes)+len(sources)))
	scales := linalg.ColumnNorms(x)
	for j, length := range scales {
		scales[j] = 1 / length
	}
	return linalg.ScaledColumns(x, scales), flagged
}

func TestFlaggedGroup(t *testing.T) {
	strays := func(n int) []int { return slices.Repeat([]int{1}, n) }
	for _, test := range []struct {
		name          string
		kept, flagged []int
		want          bool
	}{
		{"like the other groups", []int{30, 30, 30}, []int{30}, true},
		{"with strays", []int{30, 30, 30}, append(strays(40), 30), true},
		{"more than are probed", []int{300, 300}, []int{300}, true},
		{"small beside the other groups", []int{200, 200}, []int{30}, false},
		{"under ten", []int{8, 8, 8}, append(strays(4), 8), false},
		{"mostly strays", []int{20, 20, 20}, append(strays(80), 20), false},
		{"only strays", []int{30, 30, 30}, strays(60), false},
		{"none flagged", []int{30}, nil, false},
	} {
		if got := auto.FlaggedGroup(scattered(slices.Concat(test.kept, test.flagged), len(test.kept))); (got != nil) != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}

func BenchmarkChoices(b *testing.B) {
	for _, shape := range [][2]int{{400, 200}, {400, 2000}, {400, 20_000}, {10_000, 500}} {
		x, name := linalg.Gaussian(shape[0], shape[1], 1), fmt.Sprintf("/%dx%d", shape[0], shape[1])
		for _, step := range []struct {
			name string
			do   func()
		}{
			{"lambda", func() { must(auto.Lambda(b.Context(), x)) }},
			{"blanks", func() { auto.MeasureLevels(x).Blanks(x) }},
			{"originals", func() { must(auto.Originals(b.Context(), x)) }},
		} {
			b.Run(step.name+name, func(b *testing.B) {
				for b.Loop() {
					step.do()
				}
			})
		}
	}
}
