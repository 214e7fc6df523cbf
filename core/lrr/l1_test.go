package lrr

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

// ripples is a matrix that NumPy builds from the same formula.
func ripples(d, n int, frequency float64) *mat.Dense {
	x := mat.NewDense(d, n, nil)
	x.Apply(func(i, j int, _ float64) float64 {
		return math.Sin(frequency*float64(i*i) + 0.11*float64(j*j) + float64(i*j))
	}, x)
	return x
}

// The optima are from CVXPY with Clarabel.
func TestL1MatchesCVXPY(t *testing.T) {
	for _, c := range []struct {
		d, n, rank      int
		lambda, optimum float64
	}{{8, 14, 5, 0.12, 6.6445167}, {8, 14, 8, 0.2, 7.8754197}, {16, 10, 5, 0.1, 7.8337475}} {
		x := ripples(c.d, c.n, 0.37)
		for _, tol := range []float64{1e-3, 1e-6} {
			fit := must(SolveL1(t.Context(), x, Settings{Lambda: c.lambda, Tol: tol}))
			if excess := 1 - c.optimum/fit.Objective; !fit.Converged || excess < -1e-7 || excess > fit.Gap+1e-7 || must(fit.Factors()).Rank() != c.rank {
				t.Errorf("%+v at tol %g: objective %v, gap %g", c, tol, fit.Objective, fit.Gap)
			}
		}
		if published := must(SolveL1(t.Context(), x, Settings{Lambda: c.lambda, Solver: ALM})); math.Abs(published.Objective/c.optimum-1) > 1e-3 {
			t.Errorf("%+v: ALM gives %v", c, published.Objective)
		}
	}
}

// Both sides of the gap are recomputed from Z and Q, by their definitions.
func TestEveryL1GapIsAProof(t *testing.T) {
	problems, unfinished := 100, 0
	if testenv.IsFull() {
		problems = 2000
	}
	for seed := range problems {
		x, lambda := randomProblem(seed)
		lambda /= math.Sqrt(float64(x.RawMatrix().Rows))
		fit := must(SolveL1(t.Context(), x, Settings{Lambda: lambda}))
		z, q := must(fit.Z()), fit.Multiplier()
		rest := sum(term{1, x}, term{-1, linalg.Product(x, z)})
		primal := floats.Sum(singularValues(z)) + lambda*floats.Norm(rest.RawMatrix().Data, 1)
		var paired mat.Dense
		paired.MulElem(q, x)
		dual := mat.Sum(&paired) / max(1, singularValues(linalg.Product(x.T(), q))[0], linalg.MaxAbs(q)/lambda)
		if !(math.Abs(fit.Objective/primal-1) < 1e-6 && 1-dual/primal < fit.Gap+1e-5 && lambda*distance(rest, fit.Residual) < 1e-6*primal) {
			t.Errorf("seed %d: objective %v and gap %g, but the bounds are %v and %v", seed, fit.Objective, fit.Gap, primal, dual)
		}
		if !fit.Converged {
			unfinished++
		}
	}
	if t.Logf("%d of %d did not converge", unfinished, problems); unfinished > problems/100 {
		t.Fail()
	}
}
