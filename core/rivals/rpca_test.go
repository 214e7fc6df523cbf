package rivals

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func TestRPCA1RecoversPlantedErrors(t *testing.T) {
	lowRank := linalg.Product(linalg.Gaussian(60, 3, 1), linalg.Gaussian(3, 80, 2))
	var sparse, x mat.Dense
	sparse.Apply(func(_, _ int, v float64) float64 { return 50 * (v - max(-2, min(2, v))) }, linalg.Gaussian(60, 80, 3))
	x.Add(lowRank, &sparse)
	optimum := floats.Sum(must(linalg.SVD(lowRank)).Values) + floats.Norm(sparse.RawMatrix().Data, 1)/math.Sqrt(80)

	fit := must(RPCA1(t.Context(), &x, RPCASettings{Tol: 1e-8}))
	if !fit.Converged || fit.Coefficients.(*core.Factored).Rank() != 3 || !mat.EqualApprox(fit.Residual, &sparse, 1e-4) {
		t.Errorf("the planted errors were not recovered: %+v", fit.Convergence)
	}
	for _, steps := range []int{3, 10, 1000} {
		fit := must(RPCA1(t.Context(), &x, RPCASettings{MaxIterations: steps}))
		if excess := 1 - optimum/fit.Objective; excess < -1e-6 || excess > fit.Gap || fit.Converged != (steps == 1000) {
			t.Errorf("after %d steps the objective is %g too high, with gap %g", steps, excess, fit.Gap)
		}
	}
}

// The objective is then nearly all error, so its gap says little of L.
func TestRPCA1RecoversLBesideHugeErrors(t *testing.T) {
	for _, shape := range [][2]int{{60, 80}, {80, 60}} {
		lowRank := linalg.Product(linalg.Gaussian(shape[0], 3, 1), linalg.Gaussian(3, shape[1], 2))
		var x mat.Dense
		x.Apply(func(i, j int, v float64) float64 { return lowRank.At(i, j) + 5e4*(v-max(-2, min(2, v))) }, linalg.Gaussian(shape[0], shape[1], 3))
		if fit := must(RPCA1(t.Context(), &x, RPCASettings{})); !fit.Converged || !mat.EqualApprox(must(fit.Clean()), lowRank, 0.05) {
			t.Errorf("%v: L was not recovered: %+v", shape, fit.Convergence)
		}
	}
}

// Like a video, these data have one singular value far above the rest, which float32 cannot square.
func TestRPCA1ReportsTheObjectiveOfItsAnswer(t *testing.T) {
	var x mat.Dense
	x.Apply(func(i, _ int, v float64) float64 { return 1 + math.Sin(float64(i)) + 0.01*v*v*v }, linalg.Gaussian(600, 50, 1))
	for _, x := range []*mat.Dense{&x, linalg.Transposed(&x)} {
		fit, exact := must(RPCA1(t.Context(), x, RPCASettings{})), must(RPCA1(t.Context(), x, RPCASettings{Tol: 1e-5}))
		l := must(linalg.SVDAbove(must(fit.Clean()), 1e-4))
		objective := floats.Sum(l.Values) + fit.Lambda*floats.Norm(fit.Residual.RawMatrix().Data, 1)
		if math.Abs(fit.Objective/objective-1) > 1e-5 || objective > 1.001*exact.Objective || fit.Iterations > 60 {
			t.Errorf("after %d iterations the objective is %v, reported as %v; the optimum is %v", fit.Iterations, objective, fit.Objective, exact.Objective)
		}
		if !mat.EqualApprox(must(fit.Z()), linalg.Gram(l.Right), 0.01) {
			t.Error("Z is not VVᵀ of L")
		}
	}
}

func TestRPCA21FindsExactlyTheOutliers(t *testing.T) {
	data := must(synth.Subspaces(synth.Settings{Features: 100, Subspaces: 2, Dimension: 4, PerSubspace: 60, Outliers: 15}))
	fit := must(RPCA21(t.Context(), data.X, RPCASettings{Lambda: 0.5}))
	for j, outlier := range data.Outliers() {
		if (fit.Scores[j] > 0) != outlier {
			t.Errorf("sample %d has score %v", j, fit.Scores[j])
		}
	}
	if rank := fit.Coefficients.(*core.Factored).Rank(); rank != 8 {
		t.Errorf("rank %d, want 8", rank)
	}
}

func TestRPCA21AtExtremeLambdas(t *testing.T) {
	x := ripples()
	for lambda, want := range map[float64]float64{
		0.01: 0.01 * floats.Sum(linalg.ColumnNorms(x)), // L = 0
		1.5:  floats.Sum(must(linalg.SVD(x)).Values),   // S = 0
	} {
		if got := must(RPCA21(t.Context(), x, RPCASettings{Lambda: lambda})).Objective; math.Abs(got/want-1) > 1e-4 {
			t.Errorf("λ = %v: objective %v, want %v", lambda, got, want)
		}
	}
}
