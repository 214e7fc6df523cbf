package lrr

import (
	"math"
	"runtime"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// The optima, and S[1, 2] and S[2, 1], are from CVXPY with Clarabel.
func TestMultiTaskMatchesCVXPY(t *testing.T) {
	views := []View{{ripples(4, 12, 0.37), 0.5}, {ripples(7, 12, 0.53), 0.4}, {ripples(15, 12, 0.71), 0.35}}
	for _, c := range []struct{ alpha, optimum, above, below float64 }{{0.02, 21.105878, 0.15814, 0.21029}, {0.2, 25.753965, 0.05386, 0.10259}} {
		for _, settings := range []MultiTaskSettings{{MaxIterations: 2}, {}, {Tol: 1e-4}, {Tol: 1e-7}} {
			settings.Alpha = c.alpha
			fit := must(SolveMultiTask(t.Context(), views, settings))
			if excess := 1 - c.optimum/fit.Objective; excess < -1e-6 || excess > fit.Gap+1e-6 || fit.Converged != (settings.MaxIterations == 0) {
				t.Errorf("%+v: objective %v, gap %g", settings, fit.Objective, fit.Gap)
			}
			got := []float64{fit.Coefficients.At(0, 1), fit.Coefficients.At(1, 0)}
			if settings.Tol == 1e-7 && !floats.EqualApprox(got, []float64{c.above, c.below}, 1e-3) {
				t.Errorf("α = %v: S has %v", c.alpha, got)
			}
		}
	}
}

// These are large enough for the low-rank step to be approximate.
func TestUntiedViewsAreSeparateLRRs(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	views := []View{{X: benchmarkData(40, 150)}, {X: benchmarkData(60, 150)}}
	var (
		optimum  float64
		residual *mat.Dense
	)
	for k, view := range views {
		views[k].Lambda = 60 / floats.Sum(linalg.ColumnNorms(view.X))
		alone := must(Solve(t.Context(), view.X, Settings{Lambda: views[k].Lambda}))
		optimum, residual = optimum+alone.Objective, stacked(residual, alone.Residual)
	}
	var objectives []float64
	for _, threads := range []int{1, 3} {
		runtime.GOMAXPROCS(threads)
		fit := must(SolveMultiTask(t.Context(), views, MultiTaskSettings{Alpha: 1e-9, Tol: 1e-3}))
		excess, apart := 1-optimum/fit.Objective, distance(fit.Residual, residual)/linalg.MaxAbs(residual)
		if !fit.Converged || excess < -1e-5 || excess > fit.Gap || apart > 0.01 {
			t.Errorf("the objective is %g too high at a gap of %g, and E is off by %g", excess, fit.Gap, apart)
		}
		objectives = append(objectives, fit.Objective)
	}
	if objectives[0] != objectives[1] {
		t.Errorf("1 and 3 threads give %v", objectives)
	}
}

func TestMultiTaskConvergesOnRandomViews(t *testing.T) {
	unfinished := 0
	for seed := range 100 {
		x, lambda := randomProblem(seed)
		other := linalg.Gaussian(1+seed%9, x.RawMatrix().Cols, uint64(seed))
		fit := must(SolveMultiTask(t.Context(), []View{{x, lambda}, {other, 0.3}}, MultiTaskSettings{}))
		if !linalg.IsFinite(must(fit.Z())) || !linalg.IsFinite(fit.Residual) {
			t.Errorf("seed %d: the fit is not finite", seed)
		}
		if !fit.Converged {
			unfinished++
		}
	}
	if unfinished > 0 {
		t.Errorf("%d did not converge", unfinished)
	}
}

func TestBadViewsAreNamed(t *testing.T) {
	good := View{ripples(4, 12, 0.37), 1}
	for want, views := range map[string][]View{
		"no views":             nil,
		"view 2 has 9 samples": {good, {ripples(4, 9, 0.37), 1}},
		"view 2: feature 1":    {good, {sum(term{math.NaN(), good.X}), 1}},
		"above 0, not 0":       {good, {X: good.X}},
		"too small":            {{good.X, 1e-300}},
		"too large":            {{good.X, 1e300}},
	} {
		if _, err := SolveMultiTask(t.Context(), views, MultiTaskSettings{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
