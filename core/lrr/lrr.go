// Package lrr solves low-rank representation (Liu, Lin and Yu 2010),
//
//	minimise ‖Z‖* + λ‖E‖₂,₁ subject to X = XZ + E,
//
// its positive semi-definite form (Ni et al. 2010), and their variants.
//
// Z is returned as a [core.Factored], so time and memory are linear in the number
// of samples. The fit's Gap proves how close its Objective is to the optimum. A
// solve that runs out of iterations is no error: its fit says that it has not
// Converged. A cancelled solve returns at once, though it may go on reading its
// input until the step in progress ends.
package lrr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/internal/split"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Solver names an algorithm.
type Solver string

const (
	// Splitting is accelerated Douglas–Rachford, stopped on the duality gap. It is the default.
	Splitting Solver = "split"
	// ALM is the published inexact augmented Lagrangian method, kept as a
	// reference. It is far slower, and stops on its constraint residual.
	ALM Solver = "alm"
)

// Defaults and limits of [Settings].
const (
	DefaultMaxIterations = 5000
	MinTol               = 1e-12
	// Data with more than LargeSide features and samples are reduced to LargeRank.
	LargeSide = 4096
	LargeRank = 1024
)

// Settings control a solve. Only Lambda is required.
type Settings struct {
	// Lambda weighs the error: the larger, the more of X is explained.
	Lambda float64
	// Tol is the relative duality gap to stop at: by default 1e-6, 1e-4 for LRR-PSD
	// and 1e-3 for an ℓ₁ error. For ALM it bounds the residual: 1e-8, or 1e-5 for LRR-PSD.
	Tol           float64
	MaxIterations int
	Solver        Solver
	// Rank explains the samples by only that many leading singular vectors of
	// the data, and counts the rest as error. With 0, only large data are reduced.
	Rank int
}

// Solve minimises ‖Z‖* + λ‖E‖₂,₁ subject to X = XZ + E.
func Solve(ctx context.Context, x *mat.Dense, settings Settings) (*core.Fit, error) {
	return task{Settings: settings, x: x, dictionary: x}.run(ctx)
}

// SolvePSD is [Solve] with Z symmetric and positive semi-definite.
func SolvePSD(ctx context.Context, x *mat.Dense, settings Settings) (*core.Fit, error) {
	return task{Settings: settings, x: x, dictionary: x, psd: true}.run(ctx)
}

// SolveL1 is [Solve] with ‖E‖₁, the sum of the entries' magnitudes, in place of
// ‖E‖₂,₁. It suits damage to a few entries of many samples. E is X − XZ, so its
// undamaged entries are small, not exactly zero.
func SolveL1(ctx context.Context, x *mat.Dense, settings Settings) (*core.Fit, error) {
	return task{Settings: settings, x: x, dictionary: x, l1: true}.run(ctx)
}

// SolveDictionary is [Solve] subject to X = AZ + E, for a d × m dictionary A.
func SolveDictionary(ctx context.Context, x, dictionary *mat.Dense, settings Settings) (*core.Fit, error) {
	if err := checkDictionary(x, dictionary); err != nil {
		return nil, err
	}
	return task{Settings: settings, x: x, dictionary: dictionary}.run(ctx)
}

// SolveTransposed is [Solve] on Xᵀ, for data in which whole features are
// corrupt. It returns orthonormal columns that span the clean samples, and the
// fit of Xᵀ, which has a score per feature.
func SolveTransposed(ctx context.Context, x *mat.Dense, settings Settings) (columnSpace *mat.Dense, fit *core.Fit, err error) {
	if err := core.CheckData(x); err != nil {
		return nil, nil, err
	}
	if features, _ := x.Dims(); features < 2 {
		return nil, nil, errors.New("there is only 1 feature: transposed LRR explains features by one another, so give at least 2")
	}
	if fit, err = Solve(ctx, linalg.Transposed(x), settings); err != nil {
		return nil, nil, err
	}
	if columnSpace, err = fit.RowSpace(); err != nil {
		return nil, nil, err
	}
	return columnSpace, fit, nil
}

func checkDictionary(x, dictionary *mat.Dense) error {
	if x == nil || x.IsEmpty() || dictionary == nil || dictionary.IsEmpty() {
		return errors.New("the data or the dictionary is empty: give at least 1 column of each")
	}
	features, _ := x.Dims()
	if rows, _ := dictionary.Dims(); rows != features {
		return core.Invalidf("the dictionary has %d rows and the data %d: give both the same features", rows, features)
	}
	if !linalg.IsFinite(x) || !linalg.IsFinite(dictionary) {
		return errors.New("the data or the dictionary holds NaN or Inf: fill in or remove those values")
	}
	return nil
}

// task is one problem as the caller gave it.
type task struct {
	Settings
	x, dictionary *mat.Dense
	psd, l1       bool
}

func (t task) method() string {
	switch {
	case t.psd:
		return "lrr-psd"
	case t.l1:
		return "lrr-l1"
	}
	return "lrr"
}

func (t task) run(ctx context.Context) (*core.Fit, error) {
	if err := t.resolve(); err != nil {
		return nil, err
	}
	if t.dictionary == t.x {
		if err := core.CheckData(t.x); err != nil {
			return nil, err
		}
	}
	solve := t.split
	switch {
	case t.Solver == ALM:
		solve = t.alm
	case t.l1:
		solve = t.splitL1
	}
	fit, err := work.Interruptible(ctx, func() (*core.Fit, error) { return solve(ctx) })
	if err != nil {
		return nil, err
	}
	fit.Method, fit.Data, fit.Lambda = t.method(), t.x, t.Lambda
	if math.IsInf(fit.Objective, 0) {
		return nil, fmt.Errorf("the objective overflows at lambda = %g: lower it, or scale the data down", t.Lambda)
	}
	core.ReportProgress(ctx, t.method(), 1)
	return fit, nil
}

// resolve checks the settings and fills in their defaults.
func (t *task) resolve() error {
	t.Solver, t.MaxIterations = cmp.Or(t.Solver, Splitting), cmp.Or(t.MaxIterations, DefaultMaxIterations)
	defaults, known := map[Solver]map[string]float64{
		Splitting: {"lrr": 1e-6, "lrr-psd": 1e-4, "lrr-l1": 1e-3},
		ALM:       {"lrr": 1e-8, "lrr-psd": 1e-5, "lrr-l1": 1e-8},
	}[t.Solver]
	t.Tol = cmp.Or(t.Tol, defaults[t.method()])
	switch {
	case !known:
		return core.Invalidf("unknown solver %q: choose from %s, %s", t.Solver, Splitting, ALM)
	case !(t.Lambda > 0 && t.Lambda <= math.MaxFloat64):
		return core.Invalidf("lambda must be a number above 0, not %v", t.Lambda)
	case !(t.Tol >= MinTol && t.Tol < 1):
		return core.Invalidf("tol must be at least %v and below 1, not %v", MinTol, t.Tol)
	case t.MaxIterations < 0 || t.Rank < 0:
		return core.Invalidf("rank and max-iterations must not be negative")
	}
	return nil
}

func (t task) stop() split.Stop {
	return split.Stop{Method: t.method(), Tol: t.Tol, MaxIterations: t.MaxIterations}
}
