package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins"
)

// samples returns d × n data that lie in three planes.
func samples(d, n, seed int) *mat.Dense {
	const planes = 3
	weights := linalg.Gaussian(2*planes, n, uint64(seed))
	weights.Apply(func(i, j int, v float64) float64 {
		if i/2 != j%planes {
			return 0
		}
		return v
	}, weights)
	return linalg.Product(linalg.Gaussian(d, 2*planes, uint64(seed)+100), weights)
}

// degenerateSamples have a zero sample, a repeated one and a zero feature.
func degenerateSamples() *mat.Dense {
	x := samples(12, 30, 0)
	x.SetCol(0, make([]float64, 12))
	x.SetCol(1, mat.Col(nil, 2, x))
	clear(x.RawRowView(0))
	return x
}

func methodChecks(ctx context.Context, method plugins.Method, p param.Values) []check {
	fit := func(x *mat.Dense) ([]float64, error) {
		before := mat.DenseCopyOf(x)
		fitted, err := method.Fit(ctx, x, p)
		if err != nil {
			return nil, err
		}
		if !mat.Equal(x, before) {
			return nil, errors.New("it changed X")
		}
		return finite(fitValues(fitted, x))
	}
	return []check{
		{"fits more samples than features", func() error { return onlyError(fit(samples(12, 30, 0))) }},
		{"fits more features than samples", func() error { return onlyError(fit(samples(40, 18, 0))) }},
		{"copes with a zero sample, a repeated sample and a zero feature", func() error { return onlyError(fit(degenerateSamples())) }},
		repeats(ctx, func(input int) ([]float64, error) { return fit(samples(12, 30, input)) }),
	}
}

// fitValues returns every number of a fit whose parts have the right shapes.
func fitValues(fit *core.Fit, x *mat.Dense) ([]float64, error) {
	d, n := x.Dims()
	switch {
	case fit.Method == "" || fit.Data == nil:
		return nil, errors.New("the fit lacks its Method or its Data")
	case fit.Coefficients == nil && fit.Scores == nil:
		return nil, errors.New("the fit has neither coefficients nor scores")
	case fit.Scores != nil && len(fit.Scores) != n:
		return nil, fmt.Errorf("there are %d scores for %d samples", len(fit.Scores), n)
	}
	values := slices.Concat(fit.Scores, []float64{fit.Objective, fit.Gap})
	add := func(name string, part mat.Matrix, wantRows int) error {
		if rows, cols := part.Dims(); rows != wantRows || cols != n {
			return fmt.Errorf("%s is %d × %d, not %d × %d", name, rows, cols, wantRows, n)
		}
		values = append(values, mat.DenseCopyOf(part).RawMatrix().Data...)
		return nil
	}
	var wrongZ, wrongE error
	if fit.Coefficients != nil {
		wrongZ = add("Z", fit.Coefficients, n)
	}
	if fit.Residual != nil {
		wrongE = add("E", fit.Residual, d)
	}
	return values, errors.Join(wrongZ, wrongE)
}

func affinityChecks(ctx context.Context, affinity plugins.Affinity, p param.Values) []check {
	weigh := func(x *mat.Dense, dense bool) ([]float64, error) {
		fit, err := lrr.Solve(ctx, x, lrr.Settings{Lambda: 10})
		if err == nil && dense {
			fit.Coefficients, err = fit.Z()
		}
		if err != nil {
			return nil, err
		}
		w, err := affinity.Build(ctx, fit, p)
		if err != nil {
			return nil, err
		}
		_, n := x.Dims()
		if w.Size() != n {
			return nil, fmt.Errorf("it covers %d samples, not %d", w.Size(), n)
		}
		all, product := linalg.Span(0, n), mat.NewDense(n, n, nil)
		weights := mat.DenseCopyOf(w.Block(all, all))
		w.Mul(product, linalg.Identity(n))
		const slack = 1e-5 // an operator may work in single precision
		switch {
		case mat.Min(weights) < -slack || mat.Max(weights) <= 0:
			err = errors.New("its weights must be at least 0, and not all 0")
		case !mat.EqualApprox(weights, weights.T(), slack):
			err = errors.New("its weights are not symmetric")
		case !mat.EqualApprox(weights, product, slack):
			err = errors.New("its Mul and Block disagree")
		}
		return finite(weights.RawMatrix().Data, err)
	}
	return []check{
		{"gives symmetric weights of at least 0", func() error { return onlyError(weigh(samples(12, 30, 0), false)) }},
		{"takes a Z that is not kept as factors", func() error { return onlyError(weigh(samples(12, 30, 0), true)) }},
		{"copes with a zero sample and a repeated sample", func() error { return onlyError(weigh(degenerateSamples(), false)) }},
		repeats(ctx, func(input int) ([]float64, error) { return weigh(samples(12, 30, input), false) }),
	}
}

func thresholdChecks(ctx context.Context, threshold plugins.Threshold, p param.Values) []check {
	cut := func(scores ...float64) ([]float64, error) {
		before := slices.Clone(scores)
		at, err := threshold.Cut(ctx, scores, p)
		if err == nil && !slices.Equal(scores, before) {
			err = errors.New("it changed the scores")
		}
		return finite([]float64{at}, err)
	}
	varied := func(input int) ([]float64, error) { return cut(linalg.ColumnNorms(samples(12, 30, input))...) }
	return []check{
		{"gives a finite cut", func() error { return onlyError(varied(0)) }},
		{"copes with scores that are all zero", func() error { return onlyError(cut(0, 0, 0, 0)) }},
		{"copes with a single score", func() error { return onlyError(cut(1)) }},
		repeats(ctx, varied),
	}
}
