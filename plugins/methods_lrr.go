package plugins

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/param"
)

func lrrMethods() []Method {
	method := func(name, summary string, choose func(context.Context, *mat.Dense, param.Values) (lrr.Settings, error),
		solve func(context.Context, *mat.Dense, lrr.Settings) (*core.Fit, error)) Method {
		return Method{Name: name, Summary: summary, Params: LRRParams(),
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error) {
				settings, err := choose(ctx, x, p)
				if err != nil {
					return nil, err
				}
				return solve(ctx, x, settings)
			}}
	}
	return []Method{
		method("lrr", "low-rank representation: a low-rank Z, and an error on few samples", LRRSettings, lrr.Solve),
		method("lrr-psd", "low-rank representation with Z symmetric and positive semi-definite", LRRSettings, lrr.SolvePSD),
		method("lrr-l1", "low-rank representation with an error on few entries, such as shadows and occlusions", l1Settings, lrr.SolveL1),
	}
}

// LRRParams are the options of LRR and of each of its variants.
func LRRParams() param.Specs {
	return param.Specs{
		{Name: "lambda", Type: param.Number, Positive: true,
			Help: "weight of the error term: larger explains more; chosen from the data if unset"},
		{Name: "tol", Type: param.Number, Min: new(lrr.MinTol), Max: new(0.1),
			Help: "relative duality gap to stop at: if unset, 1e-6, or 1e-4 for LRR-PSD and 1e-3 for an ℓ₁ error"},
		{Name: "max-iterations", Type: param.Integer, Positive: true, Default: strconv.Itoa(lrr.DefaultMaxIterations),
			Help: "iterations after which to give up"},
		{Name: "solver", Type: param.String, Choices: []string{string(lrr.Splitting), string(lrr.ALM)}, Default: string(lrr.Splitting),
			Help: "alm is the published method: far slower, and stopped on its residual"},
		{Name: "rank", Type: param.Integer, Positive: true,
			Help: "explain the samples by only this many leading directions of the data; if unset, all, unless the data are very large"},
	}
}

// LRRSettings turns resolved [LRRParams] into settings for fitting x. Without
// a lambda, it chooses one for the context's [core.Task].
func LRRSettings(ctx context.Context, x *mat.Dense, p param.Values) (lrr.Settings, error) {
	settings := lrr.Settings{
		Lambda: p.Float("lambda"), Tol: p.Float("tol"), MaxIterations: p.Int("max-iterations"),
		Solver: lrr.Solver(p["solver"]), Rank: p.Int("rank"),
	}
	if p.Has("lambda") {
		return settings, nil
	}
	task := core.TaskOf(ctx)
	settings.Lambda, settings.Tol = task.Lambda, cmp.Or(settings.Tol, task.Tol)
	if settings.Lambda > 0 {
		return settings, nil
	}
	if err := core.CheckData(x); err != nil {
		return settings, err
	}
	chosen, err := auto.Lambda(ctx, x)
	if settings.Lambda = chosen.Groups; task.Purpose == core.Outliers {
		settings.Lambda = chosen.Outliers
	}
	if chosen.Groups == chosen.Outliers {
		core.SuitsAnyPurpose(ctx)
	}
	return settings, err
}

// l1Settings are [LRRSettings] for an ℓ₁ error. A column of its multiplier is up to
// λ√d long, so an unset λ is the ℓ₂,₁ error's over √d.
func l1Settings(ctx context.Context, x *mat.Dense, p param.Values) (lrr.Settings, error) {
	settings, err := LRRSettings(ctx, x, p)
	if err == nil && !p.Has("lambda") {
		settings.Lambda /= math.Sqrt(float64(x.RawMatrix().Rows))
		settings.Tol = p.Float("tol")
	}
	return settings, err
}
