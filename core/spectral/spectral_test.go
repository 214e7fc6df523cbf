package spectral_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/core/spectral"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func graphOf(t testing.TB, settings synth.Settings) (affinity.Operator, []int) {
	t.Helper()
	data := must(synth.Subspaces(settings))
	fit := must(lrr.Solve(t.Context(), data.X, lrr.Settings{Lambda: must(auto.Lambda(t.Context(), data.X)).Groups, Tol: 1e-3}))
	return must(affinity.Neighbours(t.Context(), fit.Coefficients, 0)), data.Labels
}

// cliques joins the samples that share a positive label.
func cliques(labels ...int) *mat.Dense {
	w := mat.NewDense(len(labels), len(labels), nil)
	w.Apply(func(i, j int, _ float64) float64 {
		if labels[i] == labels[j] && labels[i] > 0 {
			return 1
		}
		return 0
	}, w)
	return w
}

func TestSpectrumOfARing(t *testing.T) {
	const n = 200
	ring := mat.NewDense(n, n, nil)
	for i := range n {
		ring.Set(i, (i+1)%n, 1)
	}
	found := must(spectral.Cluster(t.Context(), must(affinity.FromMatrix(ring)), 12, spectral.Settings{}))
	for i, got := range found.Spectrum {
		if want := 1 - math.Cos(2*math.Pi*float64((i+1)/2)/n); math.Abs(got-want) > 1e-5 {
			t.Errorf("eigenvalue %d is %g, want %g", i, got, want)
		}
	}
}

func TestSpectrumOfAGraphMatchesTheDenseOne(t *testing.T) {
	w, _ := graphOf(t, synth.Settings{Features: 30, Subspaces: 5, Dimension: 4, PerSubspace: 60, Noise: 0.5})
	all, degrees := linalg.Span(0, w.Size()), affinity.Degrees(w)
	weights, laplacian := w.Block(all, all), mat.NewSymDense(w.Size(), nil)
	for i := range all {
		for j := range i {
			laplacian.SetSym(i, j, -weights.At(i, j)/math.Sqrt(degrees[i]*degrees[j]))
		}
		laplacian.SetSym(i, i, 1)
	}
	var eigen mat.EigenSym
	eigen.Factorize(laplacian, false)
	got := must(spectral.Cluster(t.Context(), w, 5, spectral.Settings{})).Spectrum
	if want := eigen.Values(nil)[:len(got)]; !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("got %.5f, want %.5f", got, want)
	}
}

func TestGroupsAreNumberedByFirstAppearance(t *testing.T) {
	w := must(affinity.FromMatrix(cliques(7, 3, 0, 7, 5, 3, 5, 7, 3)))
	exclude := []bool{true, false, false, false, false, false, false, false, false}
	for _, k := range []int{3, 0} {
		found := must(spectral.Cluster(t.Context(), w, k, spectral.Settings{Exclude: exclude}))
		if want := []int{0, 1, 0, 2, 3, 1, 3, 2, 1}; !slices.Equal(found.Groups, want) {
			t.Errorf("k = %d: groups %v, want %v", k, found.Groups, want)
		}
		if want := []float64{0, 1, 0, 1, 1, 1, 1, 1, 1}; !slices.Equal(found.Confidence, want) {
			t.Errorf("k = %d: confidence %v, want %v", k, found.Confidence, want)
		}
	}
}

func TestMorePiecesThanGroupsSplitsNoPiece(t *testing.T) {
	var labels []int
	for i := range 120 {
		labels = append(labels, 1+i%8)
	}
	groups := must(spectral.Cluster(t.Context(), must(affinity.FromMatrix(cliques(labels...))), 3, spectral.Settings{})).Groups
	if !slices.Equal(groups[8:], groups[:112]) || slices.Min(groups) != 1 || slices.Max(groups) != 3 {
		t.Errorf("groups %v", groups)
	}
}

func TestASampleBetweenGroupsHasLowConfidence(t *testing.T) {
	w := cliques(1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 0)
	w.Set(10, 0, 1)
	w.Set(10, 9, 1)
	confidence := must(spectral.Cluster(t.Context(), must(affinity.FromMatrix(w)), 2, spectral.Settings{})).Confidence
	if confidence[10] > 0.3 || slices.Min(confidence[:10]) < 0.8 {
		t.Errorf("confidence %.2f", confidence)
	}
}

func TestImpossibleRequests(t *testing.T) {
	w := must(affinity.FromMatrix(cliques(1, 1, 0)))
	for _, k := range []int{-1, 3, 4} {
		var usage core.InvalidError
		if _, err := spectral.Cluster(t.Context(), w, k, spectral.Settings{}); !errors.As(err, &usage) {
			t.Errorf("k = %d: %v", k, err)
		}
	}
	for _, exclude := range [][]bool{{true}, {true, true, true}, {true, true, false}} {
		if _, err := spectral.Cluster(t.Context(), w, 1, spectral.Settings{Exclude: exclude}); err == nil {
			t.Errorf("exclude %v was taken", exclude)
		}
	}
}

func TestEstimatesAndFindsSubspaces(t *testing.T) {
	for _, s := range []synth.Settings{
		{Features: 20, Subspaces: 2, Dimension: 2, PerSubspace: 50},
		{Features: 10, Subspaces: 3, Dimension: 2, PerSubspace: 400},
		{Features: 30, Subspaces: 10, Dimension: 5, PerSubspace: 40, Noise: 0.2},
		{Features: 100, Subspaces: 12, Dimension: 3, PerSubspace: 8, Noise: 0.05},
		{Features: 200, Subspaces: 70, Dimension: 2, PerSubspace: 8},
		{Features: 12, Subspaces: 3, Dimension: 4, PerSubspace: 1000},
	} {
		w, labels := graphOf(t, s)
		found := must(spectral.Cluster(t.Context(), w, 0, spectral.Settings{}))
		if accuracy := must(metrics.Accuracy(labels, found.Groups)); found.K != s.Subspaces || accuracy < 0.98 || found.Unclear {
			t.Errorf("%+v: k = %d, accuracy %.3f, unclear %v", s, found.K, accuracy, found.Unclear)
		}
	}
}

func TestSmallGroupsBesideLargeOnes(t *testing.T) {
	// Two of the four subspaces have only 12 samples.
	data := must(synth.Subspaces(synth.Settings{Features: 60, Subspaces: 4, Dimension: 4, PerSubspace: 150, Noise: 0.1}))
	samples := linalg.Transposed(data.X)
	cluster := func(k int, chosen []int) []int {
		x := linalg.Transposed(linalg.SelectRows(samples, chosen))
		fit := must(lrr.ShapeInteraction(t.Context(), x, 16))
		return must(spectral.Cluster(t.Context(), must(affinity.Neighbours(t.Context(), fit.Coefficients, 0)), k, spectral.Settings{})).Groups
	}
	chosen := slices.Concat(linalg.Span(0, 312), linalg.Span(450, 462))
	want := slices.Concat(slices.Repeat([]int{1}, 150), slices.Repeat([]int{2}, 150), slices.Repeat([]int{3}, 12), slices.Repeat([]int{4}, 12))
	// Groups smaller than the neighbour count reach outside, and may draw a stray in.
	if got := cluster(4, chosen); must(metrics.Accuracy(want, got)) < 0.995 {
		t.Errorf("k = 4 lost a small group: %v", got)
	}
	if got := cluster(2, chosen); !slices.Equal(got[:300], want[:300]) {
		t.Errorf("k = 2 merged the large groups: %v", got)
	}
}

func TestNoiseHasNoClearGroups(t *testing.T) {
	w, _ := graphOf(t, synth.Settings{Features: 60, Subspaces: 1, Dimension: 60, PerSubspace: 200})
	for _, k := range []int{0, 4} {
		found := must(spectral.Cluster(t.Context(), w, k, spectral.Settings{}))
		if !found.Unclear || !found.Doubtful || linalg.Quantile(found.Confidence, 0.9) > 0.5 {
			t.Errorf("k = %d: found %+v, with confidence %.2f", k, found.Candidates, found.Confidence)
		}
	}
}

func TestOneSubspaceIsOneGroup(t *testing.T) {
	for _, dimension := range []int{2, 3, 5} {
		// A long enough curve falls into stable arcs.
		for _, n := range []int{100, min(500, 100*dimension)} {
			w, _ := graphOf(t, synth.Settings{Features: 40, Subspaces: 1, Dimension: dimension, PerSubspace: n, Noise: 0.01})
			if found := must(spectral.Cluster(t.Context(), w, 0, spectral.Settings{})); found.K != 1 || found.Unclear {
				t.Errorf("%d samples in %d dimensions: %+v, unclear %v", n, dimension, found.Candidates, found.Unclear)
			}
			if found := must(spectral.Cluster(t.Context(), w, 2, spectral.Settings{})); !found.Doubtful {
				t.Errorf("%d samples in %d dimensions split clearly: %+v", n, dimension, found.Candidates)
			}
		}
	}
}

func TestHundredsOfSmallGroups(t *testing.T) {
	const k = 300 // Some samples are so short that their direction is mostly noise.
	w, labels := graphOf(t, synth.Settings{Features: 100, Subspaces: k, Dimension: 1, PerSubspace: 4, Noise: 0.1, Shuffle: true})
	for _, given := range []int{0, k} {
		found := must(spectral.Cluster(t.Context(), w, given, spectral.Settings{}))
		if accuracy := must(metrics.Accuracy(labels, found.Groups)); found.K < k-5 || found.K > k+5 || accuracy < 0.95 || found.Unclear {
			t.Errorf("k = %d gives %d groups, accuracy %.3f, unclear %v", given, found.K, accuracy, found.Unclear)
		}
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	run := func(threads int) *spectral.Grouping {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		w, _ := graphOf(t, synth.Settings{Features: 20, Subspaces: 6, Dimension: 5, PerSubspace: 100, Noise: 1})
		return must(spectral.Cluster(t.Context(), w, 9, spectral.Settings{Seed: 5}))
	}
	if one, four := run(1), run(4); !slices.Equal(one.Groups, four.Groups) || !slices.Equal(one.Confidence, four.Confidence) {
		t.Error("one thread and four disagree")
	}
}

func BenchmarkCluster(b *testing.B) {
	for _, shape := range [][2]int{{5, 40}, {40, 30}, {20, 1000}, {100, 80}, {1000, 8}} {
		w, _ := graphOf(b, synth.Settings{Features: 200, Subspaces: shape[0], Dimension: min(6, shape[1]/4), PerSubspace: shape[1], Noise: 0.5})
		for _, k := range []int{shape[0], 0} {
			b.Run(fmt.Sprintf("n=%d/groups=%d/k=%d", w.Size(), shape[0], k), func(b *testing.B) {
				for b.Loop() {
					must(spectral.Cluster(b.Context(), w, k, spectral.Settings{}))
				}
			})
		}
	}
}
