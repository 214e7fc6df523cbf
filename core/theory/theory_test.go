package theory

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// γ* is below 0.03/(μr₀), so only a low rank and many samples admit an outlier.
func TestTheoremGivesExactRecovery(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		shape := [][2]int{{1, 1}, {1, 2}, {2, 1}}[seed%3]
		settings := synth.Settings{
			Features: 40 + random.IntN(20), Subspaces: shape[0], Dimension: shape[1], PerSubspace: (2000 + random.IntN(1000)) / shape[0],
			Outliers: 24, Magnitude: math.Exp(3*random.Float64() - 1), Shuffle: true, Seed: seed,
		}
		// Start with too many outliers, and stop at nearly the most allowed.
		var data *synth.Data
		diagnosis := &Diagnosis{}
		for !diagnosis.Guaranteed() {
			settings.Outliers = settings.Outliers * 3 / 4
			data = must(synth.Subspaces(settings))
			diagnosis = must(Diagnose(data.X, data.Clean()))
		}
		if diagnosis.Gamma == 0 {
			t.Fatalf("seed %d has no outlier: %+v", seed, diagnosis)
		}
		fit := must(lrr.Solve(t.Context(), data.X, lrr.Settings{Lambda: diagnosis.Lambda, Tol: 1e-9}))
		if r := must(Recovered(fit, data.Clean())); !r.Exact() || r.Found != settings.Outliers {
			t.Errorf("seed %d: %+v under %+v", seed, r, diagnosis)
		}
	}
}

func TestBetaStaysAboveItsBound(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		data := must(synth.Subspaces(synth.Settings{
			Features: 30, Subspaces: 1 + random.IntN(3), Dimension: 1 + random.IntN(3), PerSubspace: 4 + random.IntN(10),
			Outliers: 1 + random.IntN(20), Magnitude: math.Exp(8*random.Float64() - 4), Seed: seed,
		}))
		if d := must(Diagnose(data.X, data.Clean())); !(0 < d.BetaBound && d.BetaBound <= d.Beta && d.InRowSpace) {
			t.Errorf("seed %d: %+v", seed, d)
		}
	}
}

// X₀ has the samples (3, 0) and (4, 0), so V₀ = (0.6, 0.8, 0) and Σ₀ = 5.
func TestDiagnosisInClosedForm(t *testing.T) {
	clean := mat.NewDense(2, 3, []float64{3, 4, 0, 0, 0, 0})
	d := must(Diagnose(mat.NewDense(2, 3, []float64{3, 4, 0, 0, 0, 10}), clean))
	const odds = 324 * 0.25 / (49 * 13 * 13 * 1.28)
	got := []float64{d.Gamma, d.Magnitude, d.Angle, d.Beta, d.BetaBound, d.Mu, d.GammaStar, d.Lambda}
	want := []float64{1. / 3, 2, math.Pi / 2, 0.5, 1. / 3, 1.28, odds / (1 + odds), 3 / (70 * math.Sqrt(3*odds/(1+odds)))}
	if !floats.EqualApprox(got, want, 1e-12) || d.Rank != 1 || !d.InRowSpace || d.Guaranteed() {
		t.Errorf("got %v, want %v", got, want)
	}
	if inLine := must(Diagnose(mat.NewDense(2, 3, []float64{3, 4, 7, 0, 0, 0}), clean)); inLine.InRowSpace || inLine.BetaBound > 1e-15 {
		t.Errorf("an outlier inside the subspace gave %+v", inLine)
	}
}

func TestPrincipalAnglesAreAccurateAtBothEnds(t *testing.T) {
	want := []float64{1e-10, 0.7, math.Pi/2 - 1e-10}
	a, b := mat.NewDense(7, 4, nil), mat.NewDense(7, 3, nil)
	a.Set(6, 3, 5)
	for k, angle := range want {
		a.Set(k, k, 2)
		b.Set(k, k, math.Cos(angle))
		b.Set(k+3, k, math.Sin(angle))
	}
	b = linalg.Product(b, linalg.Gaussian(3, 5, 1))
	for _, got := range [][]float64{must(PrincipalAngles(a, b)), must(PrincipalAngles(b, a))} {
		if !floats.EqualApprox(got, want, 1e-13) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestFigure1IsDisjointButNotIndependent(t *testing.T) {
	bases := must(synth.Subspaces(synth.Settings{Features: 200, Subspaces: 11, Dimension: 20, PerSubspace: 20, Rotated: true, Seed: 1})).Bases
	if must(Independent(bases...)) || !must(Independent(bases[:10]...)) || must(PrincipalAngles(bases[0], bases[10]))[0] < 0.1 {
		t.Error("ten subspaces of dimension 20 in R²⁰⁰ are independent, and eleven are only disjoint")
	}
}

func TestRecoveryFailsAtBadLambdas(t *testing.T) {
	data := must(synth.Subspaces(synth.Settings{Features: 60, Subspaces: 2, Dimension: 3, PerSubspace: 40, Outliers: 8}))
	recovery := func(lambda float64) *Recovery {
		return must(Recovered(must(lrr.Solve(t.Context(), data.X, lrr.Settings{Lambda: lambda})), data.Clean()))
	}
	if r := recovery(1e-4); r.Exact() || r.FalseAlarms != 80 || r.RowSpaceError != 1 {
		t.Errorf("Z = 0 gave %+v", r)
	}
	if r := recovery(100); r.Exact() || r.Missed != 8 || math.Abs(r.RowSpaceError-math.Sqrt(8./6)) > 1e-6 {
		t.Errorf("E = 0 gave %+v", r)
	}
}

func TestCertificateTellsOptimaFromOtherFits(t *testing.T) {
	x := must(synth.Subspaces(synth.Settings{Features: 30, Subspaces: 2, Dimension: 3, PerSubspace: 20, Outliers: 8})).X
	for _, lambda := range []float64{1e-4, 0.1, 0.4, 100} {
		fit := must(lrr.Solve(t.Context(), x, lrr.Settings{Lambda: lambda, Tol: 1e-11}))
		c := must(Certify(fit))
		if c.Violation() > 1e-4 {
			t.Errorf("λ = %v: %+v", lambda, c)
		}
		rest := linalg.Product(x.T(), fit.Multiplier())
		if z := must(fit.Factors()); z.Rank() > 0 {
			linalg.AddProduct(rest, -1, z.Left, z.Right.T())
		}
		if want := must(linalg.SpectralNorm(rest)); math.Abs(c.OffTangent-want) > 1e-4 {
			t.Errorf("λ = %v: the norm off the tangent space is %v, want %v", lambda, c.OffTangent, want)
		}
	}

	other := must(lrr.Solve(t.Context(), x, lrr.Settings{Lambda: 0.1}))
	for name, spoil := range map[string]func(*core.Fit){
		"lambda":       func(f *core.Fit) { f.Lambda /= 2 },
		"multiplier":   func(f *core.Fit) { f.Multiplier = other.Multiplier },
		"coefficients": func(f *core.Fit) { f.Coefficients = other.Coefficients },
	} {
		fit := must(lrr.Solve(t.Context(), x, lrr.Settings{Lambda: 0.4}))
		spoil(fit)
		if c := must(Certify(fit)); c.Violation() < 0.05 {
			t.Errorf("a fit with the wrong %s passed: %+v", name, c)
		}
	}
}

func cause[T any](_ T, err error) error { return err }

func TestRefusals(t *testing.T) {
	x, zeros := linalg.Gaussian(3, 4, 1), mat.NewDense(3, 4, nil)
	for want, err := range map[string]error{
		"covers no noise":      cause(Diagnose(x, linalg.Gaussian(3, 4, 2))),
		"clean part is 3 × 2":  cause(Diagnose(x, linalg.Gaussian(3, 2, 2))),
		"subspace 2 is all":    cause(PrincipalAngles(x, zeros)),
		"must lie in one":      cause(Independent(x, linalg.Gaussian(4, 1, 1))),
		"not for a dictionary": cause(Certify(must(lrr.SolveDictionary(t.Context(), x, linalg.Gaussian(3, 7, 2), lrr.Settings{Lambda: 1})))),
		"no subspaces":         cause(Independent()),
		"for method lrr, not":  cause(Certify(&core.Fit{Method: "ssc"})),
		"gives no row space":   cause(Recovered(&core.Fit{Method: "ssc", Data: x, Scores: make([]float64, 4)}, x)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkTheory(b *testing.B) {
	for _, shape := range [][2]int{{500, 40}, {100, 4000}} {
		data := must(synth.Subspaces(synth.Settings{Features: shape[0], Subspaces: 5, Dimension: 5, PerSubspace: shape[1], Outliers: 50}))
		clean, fit := data.Clean(), must(lrr.Solve(b.Context(), data.X, lrr.Settings{Lambda: 0.2}))
		for name, run := range map[string]func(){
			"diagnose":  func() { must(Diagnose(data.X, clean)) },
			"recovered": func() { must(Recovered(fit, clean)) },
			"certify":   func() { must(Certify(fit)) },
		} {
			b.Run(fmt.Sprintf("%s/%dx%d", name, shape[0], len(data.Labels)), func(b *testing.B) {
				for b.Loop() {
					run()
				}
			})
		}
	}
}
