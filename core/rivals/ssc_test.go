package rivals

import (
	"fmt"
	"math"
	"runtime"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// The values are from scikit-learn's LassoLars, a column at a time.
func TestSSCMatchesScikitLearn(t *testing.T) {
	for _, c := range []struct {
		lambda, objective float64
		nonZero           int
	}{{1, 53.386369246362555, 190}, {25, 80.74278257844784, 353}} {
		fit := must(SSC(t.Context(), ripples(), SSCSettings{Lambda: c.lambda}))
		nonZero := nonZeros(fit)
		if math.Abs(fit.Objective-c.objective) > 1e-9 || nonZero != c.nonZero || fit.Gap > 1e-9 {
			t.Errorf("λ = %v: objective %v with %d coefficients and gap %g", c.lambda, fit.Objective, nonZero, fit.Gap)
		}
	}
}

func TestSSCMeetsTheOptimalityConditions(t *testing.T) {
	for seed := range uint64(24) {
		x := must(synth.Subspaces(synth.Settings{
			Features: []int{4, 15, 60, 160}[seed%4], Subspaces: 3, Dimension: 4, PerSubspace: 45,
			Outliers: int(seed % 5), Noise: []float64{0, 0.2, 0}[seed%3], Seed: seed,
		})).X
		if seed%3 == 2 {
			x.Apply(func(_, _ int, v float64) float64 { return math.Round(4 * v) }, x) // ties everywhere
		}
		x.SetCol(1, mat.Col(nil, 0, x))
		fit := must(SSC(t.Context(), x, SSCSettings{Alpha: []float64{20, 800}[seed/12]}))

		z := must(fit.Z())
		residual := mat.DenseCopyOf(x)
		linalg.AddProduct(residual, -1, x, z)
		if !fit.Converged || !mat.EqualApprox(residual, fit.Residual, 1e-10) {
			t.Fatalf("seed %d: gap %g, or the residual is not X − XZ", seed, fit.Gap)
		}
		pull := times(fit.Lambda, linalg.Product(x.T(), residual))
		pull.Apply(func(i, j int, v float64) float64 {
			weight := z.At(i, j)
			if i == j && weight != 0 || i != j && math.Abs(v) > 1+1e-6 || math.Abs(weight) > 1e-12 && math.Abs(v-math.Copysign(1, weight)) > 1e-6 {
				t.Fatalf("seed %d: Z[%d, %d] = %v under a pull of %v", seed, i, j, weight, v)
			}
			return v
		}, pull)
	}
}

func nonZeros(fit *core.Fit) (count int) {
	for _, column := range fit.Coefficients.(*core.Sparse).Columns {
		count += len(column.Index)
	}
	return count
}

// The values are from scikit-learn's ElasticNet, a column at a time.
func TestElasticNetMatchesScikitLearn(t *testing.T) {
	for _, c := range []struct {
		settings  ElasticNetSettings
		objective float64
		nonZero   int
	}{
		{ElasticNetSettings{Lambda: 2, Alpha: 0, Tau: 0.5}, 41.771627389708, 374},
		{ElasticNetSettings{Lambda: 0, Alpha: 50, Tau: 0.9}, 72.701350822886, 357},
		{ElasticNetSettings{Lambda: 0, Alpha: 5, Tau: 0.2}, 14.417426619843, 304},
	} {
		fit := must(ElasticNet(t.Context(), ripples(), c.settings))
		if math.Abs(fit.Objective-c.objective) > 1e-9 || nonZeros(fit) != c.nonZero || fit.Gap > 1e-9 {
			t.Errorf("%+v: objective %v with %d coefficients and gap %g", c.settings, fit.Objective, nonZeros(fit), fit.Gap)
		}
	}
}

func TestNearCandidatesLoseLittle(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x := must(synth.Subspaces(synth.Settings{Features: 30, Subspaces: 30, Dimension: 4, PerSubspace: 60, Noise: 0.02})).X
	x.SetCol(5, make([]float64, 30))
	exact := must(SSC(t.Context(), x, SSCSettings{}))
	var objectives []float64
	for _, threads := range []int{1, 3} {
		runtime.GOMAXPROCS(threads)
		near := must(SSC(t.Context(), x, SSCSettings{Candidates: 300}))
		z := must(near.Z())
		residual := mat.DenseCopyOf(x)
		linalg.AddProduct(residual, -1, x, z)
		objective := floats.Norm(z.RawMatrix().Data, 1) + near.Lambda/2*math.Pow(residual.Norm(2), 2)
		if loss := objective/exact.Objective - 1; !near.Converged || mat.Trace(z) != 0 || math.Abs(near.Objective/objective-1) > 1e-9 || loss <= 0 || loss > 0.03 {
			t.Errorf("the objective is %v, reported as %v; the optimum is %v", objective, near.Objective, exact.Objective)
		}
		objectives = append(objectives, near.Objective)
	}
	if objectives[0] != objectives[1] {
		t.Errorf("1 and 3 threads give %v", objectives)
	}
}

func BenchmarkTenTimesTheSamples(b *testing.B) {
	for _, name := range []string{"ssc", "ensc"} {
		for _, n := range []int{2000, 20_000, 5000, 50_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				x := must(synth.Subspaces(synth.Settings{Features: 50, Subspaces: 10, Dimension: 6, PerSubspace: n / 10, Noise: 0.2})).X
				for b.Loop() {
					must(methods[name](b.Context(), x))
				}
			})
		}
	}
}
