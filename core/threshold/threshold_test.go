package threshold_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

func ExampleAuto() {
	clean := []float64{0.11, 0.14, 0.12, 0.17, 0.10, 0.13, 0.15, 0.12, 0.16}
	fmt.Println(threshold.Above(clean, threshold.Auto(clean)))
	mixed := slices.Concat(clean, []float64{0.6})
	fmt.Println(threshold.Above(mixed, threshold.Auto(mixed)))
	// Output:
	// [false false false false false false false false false]
	// [false false false false false false false false false true]
}

// mixture draws skewed inlier scores near 0.1, then outlier scores near 0.4.
func mixture(inliers, outliers, trial int) []float64 {
	random := work.Rand(1, "scores", trial)
	scores := make([]float64, inliers+outliers)
	for i := range scores {
		if scores[i] = 0.1 * math.Exp(0.2*random.NormFloat64()); i >= inliers {
			scores[i] *= 4
		}
	}
	return scores
}

func countAbove(scores []float64, cut float64) int {
	return floats.Count(func(score float64) bool { return score > cut }, scores)
}

func TestAutoCopesWithNoneFewAndMany(t *testing.T) {
	for trial, outliers := range []int{0, 1, 10, 300, 1000, 2000} {
		scores := mixture(1000, outliers, trial)
		cut := threshold.Auto(scores)
		if wrong, found := countAbove(scores[:1000], cut), countAbove(scores[1000:], cut); wrong > 15 || found < outliers*98/100 {
			t.Errorf("of %d outliers found %d, and flagged %d of 1000 others", outliers, found, wrong)
		}
		floats.Scale(255, scores)
		if scaled := threshold.Auto(scores); math.Abs(scaled/cut-255) > 1e-9 {
			t.Errorf("scores times 255 moved the cut from %g to %g", cut, scaled)
		}
	}
}

func TestAutoSparesSmallCleanSets(t *testing.T) {
	var wrong, found int
	for trial := range 200 {
		clean, mixed := mixture(20, 0, trial), mixture(20, 2, trial)
		wrong += countAbove(clean, threshold.Auto(clean))
		found += countAbove(mixed[20:], threshold.Auto(mixed))
	}
	if wrong > 20 || found < 390 {
		t.Errorf("flagged %d of 4000 clean scores, and found %d of 400 outliers", wrong, found)
	}
}

// shapes draw scores of several kinds. The last has no break between its inliers and outliers.
var shapes = map[string]func(*rand.Rand) float64{
	"narrow":     func(r *rand.Rand) float64 { return math.Exp(0.05 * r.NormFloat64()) },
	"log-normal": func(r *rand.Rand) float64 { return math.Exp(0.4 * r.NormFloat64()) },
	"uniform":    func(r *rand.Rand) float64 { return r.Float64() },
	"length":     func(r *rand.Rand) float64 { return math.Hypot(r.NormFloat64(), r.NormFloat64()) },
	"mixed":      func(r *rand.Rand) float64 { return math.Exp(0.3*r.NormFloat64() + 1.2*float64(r.IntN(4)/3)) },
}

// eachDraw calls test with twenty draws of every shape and size.
func eachDraw(test func(shape string, scores []float64, random *rand.Rand)) {
	for shape, draw := range shapes {
		for _, n := range []int{1, 2, 3, 5, 8, 15, 40, 150, 1000} {
			for trial := range 20 {
				random, scores := work.Rand(uint64(n), shape, trial), make([]float64, n)
				for i := range scores {
					scores[i] = draw(random)
				}
				test(shape, scores, random)
			}
		}
	}
}

func TestACleanSetOfAnySizeKeepsNearlyAll(t *testing.T) {
	flagged := map[int]int{}
	eachDraw(func(shape string, scores []float64, _ *rand.Rand) {
		if shape != "mixed" {
			flagged[len(scores)] += countAbove(scores, threshold.Auto(scores))
		}
	})
	for n, count := range flagged {
		if share := float64(count) / float64(80*n); share > 0.02 {
			t.Errorf("flagged %.1f%% of sets of %d", 100*share, n)
		}
	}
}

func TestAGrossOutlierUnflagsNoOther(t *testing.T) {
	eachDraw(func(shape string, scores []float64, random *rand.Rand) {
		cut, n := threshold.Auto(scores), len(scores)
		if n < 3 {
			return
		}
		more := append(slices.Clone(scores), max(cut, floats.Max(scores))*math.Exp(1+30*random.Float64()))
		if after := threshold.Auto(more); after > cut && countAbove(scores, after) < countAbove(scores, cut) || after >= more[n] {
			t.Errorf("%d %s scores: adding %g moved the cut from %g to %g", n, shape, more[n], cut, after)
		}
	})
}

func TestASmallChangeMovesTheCutLittle(t *testing.T) {
	const change = 0.002
	eachDraw(func(shape string, scores []float64, random *rand.Rand) {
		moved := slices.Clone(scores)
		for i := range moved {
			moved[i] *= 1 + change*(2*random.Float64()-1)
		}
		before, after := threshold.Auto(scores), threshold.Auto(moved)
		differ := countAbove(scores, before) - countAbove(moved, after)
		if math.Abs(math.Log(after/before)) > 32*change || max(differ, -differ) > 1+len(scores)/50 {
			t.Errorf("%d %s scores: the cut moved from %g to %g, and the count by %d", len(scores), shape, before, after, differ)
		}
	})
}

func TestSharesNearOneStillStandOut(t *testing.T) {
	shares := []float64{0.5, 0.52, 0.55, 0.56, 0.58, 0.6, 0.61, 0.63, 0.97}
	if got := countAbove(shares, threshold.AutoShares(shares)); got != 1 {
		t.Errorf("flagged %d, want 1", got)
	}
	if ones := slices.Repeat([]float64{1}, 50); countAbove(ones, threshold.AutoShares(ones)) > 0 {
		t.Error("flagged samples that are all unexplained")
	}
}

func TestBorderlineTellsABreakFromNone(t *testing.T) {
	for outliers, want := range map[int]bool{0: false, 100: true} {
		scores := mixture(1000, outliers, 0)
		if _, isBreak := threshold.Borderline(scores, threshold.Auto(scores)); isBreak != want {
			t.Errorf("%d outliers: break is %v", outliers, isBreak)
		}
	}
	if count, isBreak := threshold.Borderline([]float64{1, 1.9, 2.1, 2.3}, 2); count != 2 || isBreak {
		t.Errorf("a cut among scores gave %d, %v", count, isBreak)
	}
}

// Of n + 1 exchangeable scores, each is equally likely to be the new one.
func TestConformalCutHoldsItsRate(t *testing.T) {
	for _, n := range []int{1, 10, 98, 99, 250} {
		scores := mixture(n+1, 0, n)
		for _, rate := range []float64{0.01, 0.05} {
			alarms := 0
			for i, score := range scores {
				good := threshold.Calibrate(slices.Delete(slices.Clone(scores), i, i+1))
				cut, held := good.Cut(rate)
				if score > cut {
					alarms++
				}
				if (score > cut) != (good.PValue(score) <= held+1e-12) || held != max(rate, 1/float64(n+1)) {
					t.Fatalf("n = %d: score %g, p-value %g, cut %g, rate %g", n, score, good.PValue(score), cut, held)
				}
			}
			if want := max(1, int(rate*float64(n+1))); alarms != want {
				t.Errorf("n = %d, rate %g: %d alarms, want %d", n, rate, alarms, want)
			}
		}
	}
}

func TestAutoOnScoresWithoutSpread(t *testing.T) {
	for _, test := range []struct {
		scores []float64
		want   int
	}{
		{nil, 0},
		{[]float64{3}, 0},
		{make([]float64, 20), 0},
		{slices.Repeat([]float64{0.5}, 20), 0},
		{append(make([]float64, 20), 0.9, 1), 2},
		{append(make([]float64, 20), 1e-9, 0.2, 0.6, 0.9, 1), 4},
		{[]float64{0, 0, 0, 0, 0, 1}, 1},
	} {
		if got := countAbove(test.scores, threshold.Auto(test.scores)); got != test.want {
			t.Errorf("%v: flagged %d, want %d", test.scores, got, test.want)
		}
	}
}

func TestOtsuLeavesTheLeastVariance(t *testing.T) {
	for trial := range 20 {
		scores := mixture(20, trial, trial)
		slices.Sort(scores)
		want, least := 0, math.Inf(1)
		for i := 1; i < len(scores); i++ {
			low, high := scores[:i], scores[i:]
			if within := stat.PopVariance(low, nil)*float64(i) + stat.PopVariance(high, nil)*float64(len(high)); within < least {
				want, least = len(high), within
			}
		}
		if got := countAbove(scores, threshold.Otsu(scores)); got != want {
			t.Errorf("trial %d: flagged %d, want %d", trial, got, want)
		}
	}
}

func TestTopFlagsItsFraction(t *testing.T) {
	scores := mixture(40, 0, 0)
	for fraction, want := range map[float64]int{0: 0, 0.1: 4, 0.26: 10, 1: 40} {
		if got := countAbove(scores, threshold.Top(scores, fraction)); got != want {
			t.Errorf("fraction %g: flagged %d, want %d", fraction, got, want)
		}
	}
}

func TestSupportIsRelativeToEachSample(t *testing.T) {
	got := threshold.Support([]float64{0.01, 0.01, 0}, mat.NewDense(1, 3, []float64{1, 1000, 0}))
	if want := []bool{true, false, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func BenchmarkAuto(b *testing.B) {
	for _, n := range []int{1000, 100_000} {
		scores := mixture(n, n/10, 0)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				threshold.Auto(scores)
			}
		})
	}
}

func TestARobustCutPassesOverAFewOddScores(t *testing.T) {
	even := floats.Span(make([]float64, 30), 1, 2)
	for want, odd := range map[float64][]float64{2: nil, 2.5: {2.5}, 2.2: {4, 60}, 9: {6, 7, 8, 9, 9, 9, 9}} {
		if cut := threshold.Calibrate(slices.Concat(even, odd)).RobustCut(0.01, 2.2); cut != want {
			t.Errorf("with %v the cut is %v, want %v", odd, cut, want)
		}
	}
}
