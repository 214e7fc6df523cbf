package lrr

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

type solver func(context.Context, *mat.Dense, Settings) (*core.Fit, error)

var solvers = map[string]solver{"lrr": Solve, "lrr-psd": SolvePSD}

// subspaces returns 3 planes of 12 samples each in 20 dimensions, then outliers.
func subspaces(outliers int, noise float64) *mat.Dense {
	x := linalg.Gaussian(20, 36+outliers, 1)
	for k := range 3 {
		x.Slice(0, 20, 12*k, 12*k+12).(*mat.Dense).Mul(linalg.Gaussian(20, 2, uint64(10+k)), linalg.Gaussian(2, 12, uint64(20+k)))
	}
	return sum(term{0.2, x}, term{noise, linalg.Gaussian(20, 36+outliers, 2)})
}

func distance(a, b mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(a, b)
	return linalg.MaxAbs(&difference)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// singularValues are by gonum, so that the check shares nothing with the solver.
func singularValues(a mat.Matrix) []float64 {
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDNone) {
		panic("no SVD")
	}
	return svd.Values(nil)
}

func eigenvalues(a *mat.Dense) []float64 {
	n, _ := a.Dims()
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(n, sum(term{0.5, a}, term{0.5, linalg.Transposed(a)}).RawMatrix().Data), false) {
		panic("no eigenvalues")
	}
	return eigen.Values(nil)
}

// checkGap recomputes both sides of the gap from Z and Q in full, by their definitions.
func checkGap(fit *core.Fit, dictionary *mat.Dense) error {
	z, q := must(fit.Z()), fit.Multiplier()
	rest := sum(term{1, fit.Data}, term{-1, linalg.Product(dictionary, z)})
	primal := floats.Sum(singularValues(z)) + fit.Lambda*floats.Sum(linalg.ColumnNorms(rest))
	pull := linalg.Product(dictionary.T(), q)
	if !linalg.IsFinite(pull) {
		return errors.New("the multiplier is not finite")
	}
	norm := singularValues(pull)[0]
	if fit.Method == "lrr-psd" {
		if norm = floats.Max(eigenvalues(pull)); !mat.Equal(z, z.T()) || eigenvalues(z)[0] < -1e-12 {
			return errors.New("Z is not symmetric PSD")
		}
	}
	var paired mat.Dense
	paired.MulElem(q, fit.Data)
	dual := mat.Sum(&paired) / max(1, norm, floats.Max(linalg.ColumnNorms(q))/fit.Lambda)

	// Forming X − AZ and AᵀQ here has its own rounding, which λ magnifies.
	slack := 1e-8 + 1e-13*fit.Lambda*floats.Sum(linalg.ColumnNorms(fit.Data))/primal
	switch gap := 1 - dual/primal; {
	case !(math.Abs(fit.Objective/primal-1) < 10*slack):
		return fmt.Errorf("the objective is %v, not %v", primal, fit.Objective)
	case !(gap < 1.001*fit.Gap+slack+1e-12*fit.Lambda*singularValues(dictionary)[0]):
		return fmt.Errorf("the gap is %g, not %g", gap, fit.Gap)
	case !floats.Equal(fit.Scores, linalg.ColumnNorms(fit.Residual)):
		return errors.New("the scores are not the lengths of E's columns")
	case fit.Converged && !(fit.Lambda*distance(rest, fit.Residual) < (fit.Gap+slack)*primal):
		return fmt.Errorf("X − AZ is %g from E", distance(rest, fit.Residual))
	}
	return nil
}

// randomProblem draws data of any shape, rank, spectrum and scale, and a λ that suits it.
func randomProblem(seed int) (x *mat.Dense, lambda float64) {
	random := work.Rand(7, "problem", seed)
	power := func(low, high float64) float64 { return math.Pow(10, low+(high-low)*random.Float64()) }
	d, n := 1+random.IntN(30), 2+random.IntN(45)
	rank, decay := 1+random.IntN(d), power(-0.5, 0)
	spectrum := make([]float64, rank)
	for i := range spectrum {
		spectrum[i] = math.Pow(decay, float64(i))
	}
	x = linalg.Product(linalg.ScaledColumns(linalg.Gaussian(d, rank, random.Uint64()), spectrum), linalg.Gaussian(rank, n, random.Uint64()))
	x = sum(term{1, x}, term{power(-18, 0), linalg.Gaussian(d, n, random.Uint64())})
	for range random.IntN(4) {
		switch j := 1 + random.IntN(n-1); random.IntN(4) {
		case 0:
			x.SetCol(j, make([]float64, d))
		case 1:
			x.SetCol(j, mat.Col(nil, 0, x))
		case 2:
			x.SetCol(j, floats.ScaleTo(make([]float64, d), power(-3, 3), mat.Col(nil, j, x)))
		default:
			x.SetCol(j, linalg.Gaussian(1, d, random.Uint64()).RawRowView(0))
		}
	}
	if random.IntN(4) == 0 {
		x.Scale(power(-200, 200), x)
	}
	return x, power(-1.5, 3) * float64(n) / floats.Sum(linalg.ColumnNorms(x))
}

func TestEveryGapIsAProof(t *testing.T) {
	problems, unfinished := 150, map[string]int{}
	if testenv.IsFull() {
		problems = 2000
	}
	for seed := range problems {
		x, lambda := randomProblem(seed)
		other, _ := randomProblem(seed + 1)
		features, _ := x.Dims()
		rows, _ := other.Dims()
		dictionary := linalg.Product(linalg.Gaussian(features, rows, 3), other)
		dictionary.Scale(math.Pow(10, float64(seed%5-2))*linalg.MaxAbs(x), sum(term{1 / linalg.MaxAbs(dictionary), dictionary}))
		settings := Settings{Lambda: lambda}
		for name, c := range map[string]struct {
			fit        *core.Fit
			dictionary *mat.Dense
		}{
			"lrr":        {must(Solve(t.Context(), x, settings)), x},
			"lrr-psd":    {must(SolvePSD(t.Context(), x, settings)), x},
			"dictionary": {must(SolveDictionary(t.Context(), x, dictionary, settings)), dictionary},
		} {
			if !c.fit.Converged {
				unfinished[name]++
			}
			if err := checkGap(c.fit, c.dictionary); err != nil {
				t.Errorf("%s, seed %d: gap %.2g after %d iterations: %v", name, seed, c.fit.Gap, c.fit.Iterations, err)
			}
		}
	}
	// A huge λ on an ill-conditioned dictionary may not converge in time.
	t.Logf("of %d problems, these did not converge: %v", problems, unfinished)
	if unfinished["lrr"]+unfinished["lrr-psd"] > 0 || unfinished["dictionary"] > problems/100 {
		t.Error("too many did not converge")
	}
}

// With many directions and a low rank, the early iterations track only the leading ones.
// In the tall matrix V is square, and U is not formed.
func TestLowRankAnswerToWideSpectrum(t *testing.T) {
	wide := sum(term{1, linalg.Product(linalg.Gaussian(100, 8, 1), linalg.Gaussian(8, 130, 2))}, term{0.5, linalg.Gaussian(100, 130, 3)})
	for _, x := range []*mat.Dense{wide, linalg.Transposed(wide)} {
		for name, solve := range solvers {
			for _, lambda := range []float64{0.01, 0.12, 0.16} {
				fit := must(solve(t.Context(), x, Settings{Lambda: lambda}))
				if err := checkGap(fit, x); err != nil || !fit.Converged || fit.Iterations > 40 {
					t.Errorf("%s at λ = %g, after %d iterations: %v", name, lambda, fit.Iterations, err)
				}
			}
		}
	}
}

func TestSplittingAgreesWithALM(t *testing.T) {
	x, dictionary := subspaces(6, 0.01), linalg.Gaussian(20, 9, 5)
	withDictionary := func(ctx context.Context, x *mat.Dense, s Settings) (*core.Fit, error) {
		return SolveDictionary(ctx, x, dictionary, s)
	}
	for name, solve := range map[string]solver{"lrr": Solve, "lrr-psd": SolvePSD, "dictionary": withDictionary} {
		fast := must(solve(t.Context(), x, Settings{Lambda: 0.4, Tol: 1e-9}))
		reference := must(solve(t.Context(), x, Settings{Lambda: 0.4, Solver: ALM}))
		apart := max(distance(fast.Coefficients, reference.Coefficients), distance(fast.Residual, reference.Residual))
		if !fast.Converged || !reference.Converged || math.Abs(fast.Objective/reference.Objective-1) > 2e-5 || apart > 2e-3 {
			t.Errorf("%s: objectives %v and %v, answers %g apart", name, fast.Objective, reference.Objective, apart)
		}
	}
}

func TestNoiseFreeDataGiveTheShapeInteractionMatrix(t *testing.T) {
	x := subspaces(0, 0)
	var (
		svd mat.SVD
		v   mat.Dense
	)
	svd.Factorize(x, mat.SVDThin)
	svd.VTo(&v)
	want := linalg.Gram(linalg.FirstColumns(&v, 6))
	fits := map[string]*core.Fit{"sim": must(ShapeInteraction(t.Context(), x, 0)), "exact": must(Exact(t.Context(), x, x))}
	for name, solve := range solvers {
		fits[name] = must(solve(t.Context(), x, Settings{Lambda: 10}))
		fits[name+" at a huge lambda"] = must(solve(t.Context(), x, Settings{Lambda: 1e300}))
		fits[name+" by alm"] = must(solve(t.Context(), x, Settings{Lambda: 10, Solver: ALM, Tol: 1e-8}))
	}
	fits["itself as the dictionary"] = must(SolveDictionary(t.Context(), x, mat.DenseCopyOf(x), Settings{Lambda: 10, Tol: 1e-9}))
	for name, fit := range fits {
		if apart := distance(fit.Coefficients, want); apart > 1e-7 || fit.Scores != nil && floats.Max(fit.Scores) != 0 {
			t.Errorf("%s: Z is %g from VVᵀ, scores %v", name, apart, fit.Scores)
		}
	}
}

func TestErrorIsExactlyZeroOnInliers(t *testing.T) {
	fit := must(Solve(t.Context(), subspaces(4, 0), Settings{Lambda: 0.75}))
	for i, score := range fit.Scores {
		if (score == 0) != (i < 36) {
			t.Errorf("sample %d scores %g", i, score)
		}
	}
}

func TestSmallLambdaExplainsNothing(t *testing.T) {
	x := subspaces(2, 0)
	for name, solve := range solvers {
		for _, lambda := range []float64{1e-100, 1e-3, 0.05} {
			fit := must(solve(t.Context(), x, Settings{Lambda: lambda}))
			if _, err := fit.RowSpace(); err == nil || !fit.Converged || !mat.Equal(fit.Residual, x) || checkGap(fit, x) != nil {
				t.Errorf("%s at %g: Z is not 0 and E not X: %v", name, lambda, checkGap(fit, x))
			}
		}
	}
}

func TestRankCountsTheRestAsError(t *testing.T) {
	x := subspaces(5, 0.02)
	svd := must(linalg.SVD(x)).Truncated(8)
	leading := linalg.Product(linalg.ScaledColumns(svd.Left, svd.Values), svd.Right.T())
	for name, solve := range solvers {
		fit := must(solve(t.Context(), x, Settings{Lambda: 0.6, Rank: 8}))
		if err := checkGap(fit, leading); err != nil || !fit.Converged || fit.ReducedRank != 8 {
			t.Errorf("%s: reduced to %d: %v", name, fit.ReducedRank, err)
		}
		for _, rank := range []int{6, 7, 99} {
			if fit := must(solve(t.Context(), subspaces(0, 0), Settings{Lambda: 0.6, Rank: rank})); fit.ReducedRank != 0 {
				t.Errorf("%s: data of rank 6 claim a reduction to %d", name, fit.ReducedRank)
			}
		}
	}
}

func TestUnfinishedFitsSaySo(t *testing.T) {
	x := subspaces(6, 0.05)
	for name, solve := range solvers {
		for _, limit := range []int{1, 3} {
			fit := must(solve(t.Context(), x, Settings{Lambda: 0.5, MaxIterations: limit}))
			if err := checkGap(fit, x); err != nil || fit.Converged || fit.Iterations != limit || len(fit.History) != limit {
				t.Errorf("%s after %d iterations: %+v: %v", name, limit, fit.Convergence, err)
			}
		}
	}
}

func TestBadInputIsNamed(t *testing.T) {
	x, ctx, good := subspaces(0, 0), t.Context(), Settings{Lambda: 1}
	broken := mat.DenseCopyOf(x)
	broken.Set(2, 4, math.NaN())
	failure := func(_ *core.Fit, err error) error { return err }
	_, _, oneFeature := SolveTransposed(ctx, linalg.Gaussian(1, 5, 1), good)
	for want, err := range map[string]error{
		"feature 3 of sample 5 is NaN": failure(Solve(ctx, broken, good)),
		"holds NaN":                    failure(SolveDictionary(ctx, x, broken, good)),
		"only 1 sample":                failure(SolvePSD(ctx, linalg.Gaussian(4, 1, 1), good)),
		"only 1 feature":               oneFeature,
		"is empty":                     failure(Solve(ctx, nil, good)),
		"every value":                  failure(Solve(ctx, mat.NewDense(3, 3, nil), good)),
		"above 0, not 0":               failure(Solve(ctx, x, Settings{})),
		"above 0, not NaN":             failure(Solve(ctx, x, Settings{Lambda: math.NaN()})),
		"tol must be":                  failure(Solve(ctx, x, Settings{Lambda: 1, Tol: -1})),
		"not be negative":              failure(Solve(ctx, x, Settings{Lambda: 1, Rank: -1})),
		"choose from split, alm":       failure(Solve(ctx, x, Settings{Lambda: 1, Solver: "ALM"})),
		"has 3 rows":                   failure(Exact(ctx, x, linalg.Gaussian(3, 3, 1))),
		"sample 37 lies outside":       failure(Exact(ctx, subspaces(1, 0), x)),
		"too large":                    failure(SolveDictionary(ctx, x, linalg.Gaussian(20, 3, 1), Settings{Lambda: 1e300})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProgressAndCancellation(t *testing.T) {
	x := subspaces(6, 0.05)
	for _, algorithm := range []Solver{Splitting, ALM} {
		var fractions []float64
		ctx := core.WithProgress(t.Context(), func(p core.Progress) { fractions = append(fractions, p.Fraction) })
		fit := must(Solve(ctx, x, Settings{Lambda: 0.5, Solver: algorithm}))
		if len(fractions) != fit.Iterations+1 || !slices.IsSorted(fractions) || fractions[0] < 0 || fractions[fit.Iterations] != 1 {
			t.Errorf("%s reports %v", algorithm, fractions)
		}

		// The listener stands for a step that never ends.
		ctx, cancel := context.WithCancel(t.Context())
		ctx = core.WithProgress(ctx, func(core.Progress) { cancel(); <-t.Context().Done() })
		if _, err := Solve(ctx, x, Settings{Lambda: 0.5, Solver: algorithm}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled, gives %v", algorithm, err)
		}
	}
}

func TestFitIgnoresThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x := linalg.Product(linalg.Gaussian(130, 140, 1), linalg.Gaussian(140, 700, 2))
	for name, solve := range solvers {
		var fits []*core.Fit
		for _, threads := range []int{1, 5} {
			runtime.GOMAXPROCS(threads)
			fits = append(fits, must(solve(t.Context(), x, Settings{Lambda: 0.001})))
		}
		if fits[0].Iterations < 3 || !mat.Equal(fits[0].Residual, fits[1].Residual) {
			t.Errorf("%s differs on 1 and 5 threads, after %d iterations", name, fits[0].Iterations)
		}
	}
}

// The sweep's bound alone takes 8 and 10 iterations on these.
func TestRefinedBoundEndsTheSolveEarly(t *testing.T) {
	x := benchmarkData(60, 600)
	for _, dictionary := range []*mat.Dense{x, linalg.FirstColumns(x, 500)} {
		fit := must(SolveDictionary(t.Context(), x, dictionary, Settings{Lambda: 100 / floats.Sum(linalg.ColumnNorms(x))}))
		if err := checkGap(fit, dictionary); err != nil || !fit.Converged || fit.Iterations > 6 {
			t.Errorf("after %d iterations: %v", fit.Iterations, err)
		}
	}
}
