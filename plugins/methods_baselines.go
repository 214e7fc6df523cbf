package plugins

import (
	"context"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/auto"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/core/rivals"
	"github.com/lrrlab/lrrlab/param"
)

func baselineMethods() []Method {
	positive := func(name string, kind param.Type, initial, help string) param.Spec {
		return param.Spec{Name: name, Type: kind, Default: initial, Positive: true, Help: help}
	}
	robust := func(name, summary, unset string, solve func(context.Context, *mat.Dense, rivals.RPCASettings) (*core.Fit, error)) Method {
		return Method{Name: name, Summary: summary,
			Params: param.Specs{
				positive("lambda", param.Number, "", "weight of the error term: larger gives a higher rank; "+unset+" if unset"),
				{Name: "tol", Type: param.Number, Min: new(1e-12), Max: new(0.1), Help: "relative duality gap to stop at: if unset, 1e-4 for rpca21 and at most 3e-3 for rpca1"},
				positive("max-iterations", param.Integer, "1000", "iterations after which to give up"),
			},
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error) {
				return solve(ctx, x, rivals.RPCASettings{Lambda: p.Float("lambda"), Tol: p.Float("tol"), MaxIterations: p.Int("max-iterations")})
			}}
	}
	candidates := positive("candidates", param.Integer, strconv.Itoa(rivals.DefaultCandidates),
		"with over three times this many samples, each is explained by only so many near it")
	return []Method{
		{
			Name: "pca", Summary: "principal components: one subspace, and each sample's distance from it",
			Params: param.Specs{positive("rank", param.Integer, "", "components to keep; chosen from the data if unset")},
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error) {
				return rivals.PCA(ctx, x, p.Int("rank"))
			},
		},
		robust("rpca1", "robust PCA: a low-rank part, and an error on few entries", "1/√max(d, n)", rivals.RPCA1),
		robust("rpca21", "outlier pursuit: a low-rank part, and an error on few samples", "chosen from the data", rivals.RPCA21),
		{
			Name: "ssc", Summary: "sparse subspace clustering: each sample from a few others",
			Params: param.Specs{
				positive("lambda", param.Number, "", "weight of the squared error: larger gives more coefficients; set by alpha if unset"),
				positive("alpha", param.Number, "20", "an unset lambda, as a multiple of the least that gives nearly every sample a coefficient"),
				candidates,
			},
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error) {
				return rivals.SSC(ctx, x, rivals.SSCSettings{Lambda: p.Float("lambda"), Alpha: p.Float("alpha"), Candidates: p.Int("candidates")})
			},
		}, {
			Name: "ensc", Summary: "elastic-net subspace clustering: as ssc, with more links within each subspace",
			Params: param.Specs{
				positive("lambda", param.Number, "", "weight of the squared error of every sample; set by alpha for each if unset"),
				{Name: "alpha", Type: param.Number, Default: "50", Min: new(1.0), Max: new(1e9), Help: "a sample's lambda, as a multiple of the least that gives it a coefficient"},
				{Name: "tau", Type: param.Number, Default: "0.9", Min: new(0.01), Max: new(1.0), Help: "share of the ℓ₁ norm in the penalty: smaller gives more coefficients"},
				candidates,
			},
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error) {
				return rivals.ElasticNet(ctx, x, rivals.ElasticNetSettings{Lambda: p.Float("lambda"), Alpha: p.Float("alpha"), Tau: p.Float("tau"), Candidates: p.Int("candidates")})
			},
		}, {
			Name: "sim", Summary: "the shape interaction matrix VVᵀ, for data with little noise; no outlier scores",
			Params: param.Specs{positive("rank", param.Integer, "", "singular vectors to keep; if unset, those above the noise in a recipe, and otherwise all")},
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error) {
				rank, err := simRank(ctx, x, p.Int("rank"))
				if err != nil {
					return nil, err
				}
				return lrr.ShapeInteraction(ctx, x, rank)
			},
		}, {
			Name: "gaussian", Distances: true, Summary: "a Gaussian kernel, for plain spectral clustering; no outlier scores",
			Params: param.Specs{
				positive("sigma", param.Number, "", "the kernel's width; the median distance to the seventh neighbour if unset"),
				positive("landmarks", param.Integer, "1000", "the kernel is exact up to this many samples, and interpolated from as many beyond"),
			},
			Fit: func(ctx context.Context, x *mat.Dense, p param.Values) (*core.Fit, error) {
				return rivals.Gaussian(ctx, x, rivals.GaussianSettings{Sigma: p.Float("sigma"), Landmarks: p.Int("landmarks")})
			},
		}, {
			Name: "linear", Summary: "inner products, for plain spectral clustering; no outlier scores",
			Fit: func(ctx context.Context, x *mat.Dense, _ param.Values) (*core.Fit, error) {
				return rivals.Linear(ctx, x)
			},
		},
	}
}

// simRank chooses an unset rank for the task. Without one it is 0, which keeps all.
func simRank(ctx context.Context, x *mat.Dense, given int) (int, error) {
	if given > 0 {
		return given, nil
	}
	if task := core.TaskOf(ctx); task.Rank > 0 || task.Purpose == "" {
		return task.Rank, nil
	}
	if err := core.CheckData(x); err != nil {
		return 0, err
	}
	return auto.Rank(x)
}
