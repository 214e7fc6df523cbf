package synth

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// figure1 is the set-up of Figure 1 of Liu, Xu and Yan (2012).
func figure1(seed uint64) Settings {
	return Settings{Features: 200, Subspaces: 11, Dimension: 20, PerSubspace: 20, Rotated: true, Seed: seed}
}

// figure3 is that of their Figure 3, where outliers make up a fraction of all samples.
func figure3(fraction float64, seed uint64) Settings {
	return Settings{Features: 500, Subspaces: 5, Dimension: 5, PerSubspace: 40, Rotated: true, Seed: seed, Outliers: int(math.Round(200 * fraction / (1 - fraction)))}
}

func draw(t *testing.T, s Settings) *Data {
	t.Helper()
	data, err := Subspaces(s)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func overlap(a, b mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Mul(a.T(), b)
	return &product
}

func TestSamplesLieInTheirSubspaces(t *testing.T) {
	data := draw(t, Settings{Features: 30, Subspaces: 3, Dimension: 4, PerSubspace: 10, Outliers: 5, Shuffle: true})
	counts := make([]int, 4)
	for j, label := range data.Labels {
		counts[label]++
		sample := data.X.ColView(j)
		for i, basis := range data.Bases {
			inside := math.Abs(overlap(basis, sample).Norm(2)-mat.Norm(sample, 2)) < 1e-12
			if inside != (label == i+1) {
				t.Errorf("sample %d has label %d; in subspace %d: %v", j, label, i+1, inside)
			}
		}
	}
	if !slices.Equal(counts, []int{5, 10, 10, 10}) || slices.IsSorted(data.Labels[:30]) {
		t.Errorf("labels %v", data.Labels)
	}
}

// One rotation maps each basis to the next if and only if it keeps all their
// inner products. Figure 1's bases outnumber the features, the hard case.
func TestRotatedBasesShareOneRotation(t *testing.T) {
	settings := figure1(1)
	settings.Subspaces = 13
	bases := draw(t, settings).Bases
	for i := range len(bases) - 1 {
		for j := range i + 1 {
			if !mat.EqualApprox(overlap(bases[i], bases[j]), overlap(bases[i+1], bases[j+1]), 1e-9) {
				t.Fatalf("bases %d and %d meet differently from the next pair", i, j)
			}
		}
	}
}

func TestErrorsHaveTheStatedSize(t *testing.T) {
	settings := figure3(0.6, 1)
	plain := draw(t, settings)
	settings.Magnitude, settings.Noise, settings.CorruptRows = 4, 0.5, 20
	data := draw(t, settings)
	if settings.Outliers != 300 || !mat.Equal(plain.Clean(), data.Clean()) {
		t.Fatalf("%d outliers, or the errors changed the clean samples", settings.Outliers)
	}
	var absolute, errors mat.Dense
	absolute.Apply(func(_, _ int, v float64) float64 { return math.Abs(v) }, data.Clean())
	unit := mat.Sum(&absolute) / (500 * 200)
	errors.Sub(data.X, data.Clean())
	for i := range 500 {
		inlier, outlier := 0.5, math.Hypot(4, 0.5)
		if slices.Contains(data.CorruptRows, i) {
			inlier = outlier
		}
		gotInlier := mat.Norm(errors.Slice(i, i+1, 0, 200), 2) / math.Sqrt(200) / unit
		gotOutlier := mat.Norm(errors.Slice(i, i+1, 200, 500), 2) / math.Sqrt(300) / unit
		if math.Abs(gotInlier/inlier-1) > 0.25 || math.Abs(gotOutlier/outlier-1) > 0.25 {
			t.Errorf("row %d has deviations %.2f and %.2f, want %.2f and %.2f", i, gotInlier, gotOutlier, inlier, outlier)
		}
	}
}

func TestSeedDecidesTheData(t *testing.T) {
	first := draw(t, figure3(0.1, 1)).X
	if !mat.Equal(first, draw(t, figure3(0.1, 1)).X) || mat.Equal(first, draw(t, figure3(0.1, 2)).X) {
		t.Error("the data must depend on the seed and on nothing else")
	}
}

func TestBadSettings(t *testing.T) {
	for name, spoil := range map[string]func(*Settings){
		"no samples": func(s *Settings) { s.PerSubspace = 0 },
		"dimension":  func(s *Settings) { s.Dimension = 201 },
		"outliers":   func(s *Settings) { s.Outliers = -1 },
		"too many":   func(s *Settings) { s.PerSubspace = math.MaxInt },
		"rows":       func(s *Settings) { s.CorruptRows = 201 },
		"noise":      func(s *Settings) { s.Noise = math.NaN() },
	} {
		settings := figure1(1)
		spoil(&settings)
		if _, err := Subspaces(settings); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func BenchmarkSubspaces(b *testing.B) {
	for _, shape := range [][2]int{{400, 100}, {400, 10_000}, {20_000, 20}} {
		settings := Settings{Features: shape[0], Subspaces: 10, Dimension: 9, PerSubspace: shape[1], Noise: 0.1, Rotated: true}
		b.Run(fmt.Sprintf("%dx%d", settings.Features, settings.inliers()), func(b *testing.B) {
			for b.Loop() {
				_, _ = Subspaces(settings)
			}
		})
	}
}
