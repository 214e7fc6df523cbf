package metrics

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-12) {
		t.Errorf("%s = %v, want %v", name, got, want)
	}
}

func TestGroupScores(t *testing.T) {
	for name, c := range map[string]struct {
		classes, groups         []int
		accuracy, majority, nmi float64
	}{
		"as scikit-learn and SciPy": {
			[]int{0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3}, []int{1, 1, 1, 2, 2, 1, 1, 3, 3, 3, 3, 2, 3, 1},
			7. / 14, 8. / 14, 0.3545348693444988,
		},
		"renamed":           {[]int{7, 7, 9, 9}, []int{5, 5, 2, 2}, 1, 1, 1},
		"a class set aside": {[]int{1, 1, 2, 2}, []int{1, 1, 0, 0}, 0.5, 0.5, 1},
		"all set aside":     {[]int{1, 1, 2, 2}, []int{0, 0, 0, 0}, 0, 0, 0},
		"a group each":      {[]int{1, 1, 1, 1}, []int{1, 2, 3, 4}, 0.25, 1, 0},
		"one of each":       {[]int{3, 3}, []int{1, 1}, 1, 1, 1},
	} {
		table, err := Confusion(c.classes, c.groups)
		if err != nil {
			t.Fatal(err)
		}
		near(t, name+": accuracy", table.Accuracy(), c.accuracy)
		near(t, name+": majority accuracy", table.MajorityAccuracy(), c.majority)
		near(t, name+": NMI", table.NMI(), c.nmi)
	}
}

func TestARIMatchesScikitLearn(t *testing.T) {
	for _, c := range []struct {
		classes, groups []int
		ari             float64
	}{
		{[]int{0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3}, []int{1, 1, 1, 2, 2, 1, 1, 3, 3, 3, 3, 2, 3, 1}, 0.103448275862069},
		{[]int{7, 7, 9, 9}, []int{5, 5, 2, 2}, 1},
		{[]int{1, 1, 2, 2}, []int{1, 2, 1, 2}, -0.5},
		{[]int{1, 1, 2, 2, 3, 3, 3}, []int{1, 1, 0, 0, 0, 2, 2}, 0.475},
		{[]int{1, 1, 1, 1}, []int{1, 2, 3, 4}, 0},
		{[]int{1, 2, 3}, []int{1, 2, 3}, 1},
		{[]int{3, 3}, []int{1, 1}, 1},
		{[]int{1}, []int{1}, 1},
	} {
		table, err := Confusion(c.classes, c.groups)
		if err != nil {
			t.Fatal(err)
		}
		near(t, "ARI", table.ARI(), c.ari)
	}
}

func matchedWeight(t *testing.T, weights [][]int) (total int) {
	t.Helper()
	taken := map[int]bool{}
	for i, j := range Assign(weights) {
		if j >= 0 {
			taken[j] = true
			total += weights[i][j]
		}
	}
	if want := min(len(weights), len(weights[0])); len(taken) != want {
		t.Errorf("%d columns matched, want %d", len(taken), want)
	}
	return total
}

func grid(rows, columns int, weight func(i, j int) int) [][]int {
	weights := make([][]int, rows)
	for i := range weights {
		for j := range columns {
			weights[i] = append(weights[i], weight(i, j))
		}
	}
	return weights
}

func TestAssignMatchesSciPy(t *testing.T) {
	weights := grid(40, 60, func(i, j int) int { return (31*i*i + 17*j*j + 7*i*j) % 101 })
	if got := matchedWeight(t, weights); got != 3945 {
		t.Errorf("total weight %d, want 3945", got)
	}
}

func TestAssignMatchesExhaustiveSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		rows := 1 + random.IntN(5)
		columns := rows + random.IntN(3)
		weights := grid(rows, columns, func(_, _ int) int { return random.IntN(12) - 3 })
		best := math.MinInt
		for _, choice := range combin.Permutations(columns, rows) {
			total := 0
			for i, j := range choice {
				total += weights[i][j]
			}
			best = max(best, total)
		}
		tall := grid(columns, rows, func(j, i int) int { return weights[i][j] })
		if wide, tall := matchedWeight(t, weights), matchedWeight(t, tall); wide != best || tall != best {
			t.Fatalf("%v: got %d and, transposed, %d; want %d", weights, wide, tall, best)
		}
	}
}

func TestRankingMatchesScikitLearn(t *testing.T) {
	truth := []bool{true, false, true, true, false, false, true, false, false, false}
	curve, err := ROC(truth, []float64{.9, .9, .7, .4, .4, .4, .2, .1, .1, -3})
	if err != nil {
		t.Fatal(err)
	}
	if !floats.EqualApprox(curve.FalsePositiveRate, []float64{0, 1. / 6, 1. / 6, .5, .5, 5. / 6, 1}, 1e-12) ||
		!slices.Equal(curve.TruePositiveRate, []float64{0, .25, .5, .75, 1, 1, 1}) ||
		!slices.Equal(curve.Thresholds, []float64{.9, .7, .4, .2, .1, -3}) {
		t.Errorf("curve %v", curve)
	}
	near(t, "AUC", curve.Area(), 0.7291666666666667)

	found, err := Detect(truth, []bool{true, true, true, true, true, true, false, false, false, false})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "precision", found.Precision(), 0.5)
	near(t, "recall", found.Recall(), 0.75)
	near(t, "F1", found.F1(), 0.6)
}

func TestF1IsDefinedWithoutOutliers(t *testing.T) {
	near(t, "nothing to find", Detection{}.F1(), 1)
	near(t, "precision without flags", Detection{Missed: 3}.Precision(), 0)
	near(t, "false alarms only", Detection{FalseAlarms: 2}.F1(), 0)
	near(t, "nothing flagged", Detection{Missed: 2}.F1(), 0)
}

func TestUndefinedScoresAreErrors(t *testing.T) {
	cause := func(_ any, err error) error { return err }
	for want, err := range map[string]error{
		"2 labels for 1 samples": cause(Accuracy([]int{1, 2}, []int{1})),
		"no samples":             cause(Accuracy([]int{}, nil)),
		"group -1":               cause(Confusion([]int{1}, []int{-1})),
		"sample 2 is NaN":        cause(AUC([]bool{true, false}, []float64{1, math.NaN()})),
		"1 labels for 0 samples": cause(Detect([]bool{true}, nil)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := AUC([]bool{true, true}, []float64{1, 2}); !errors.Is(err, ErrOneClass) {
		t.Errorf("one class: got %v", err)
	}
}

func BenchmarkScores(b *testing.B) {
	for _, size := range []struct{ samples, classes int }{{1000, 10}, {100_000, 1000}} {
		random := rand.New(rand.NewPCG(1, 2))
		classes, groups := make([]int, size.samples), make([]int, size.samples)
		truth, scores := make([]bool, size.samples), make([]float64, size.samples)
		for i := range classes {
			classes[i], groups[i] = random.IntN(size.classes), 1+random.IntN(size.classes)
			truth[i], scores[i] = i%3 == 0, random.Float64()
		}
		b.Run(fmt.Sprint("accuracy/", size.samples), func(b *testing.B) {
			for b.Loop() {
				_, _ = Accuracy(classes, groups)
			}
		})
		b.Run(fmt.Sprint("auc/", size.samples), func(b *testing.B) {
			for b.Loop() {
				_, _ = AUC(truth, scores)
			}
		})
	}
}
