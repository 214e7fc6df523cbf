package conformance

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

func filterChecks(ctx context.Context, filter features.Filter, p param.Values) []check {
	var learned features.Arrays
	apply := func(img *features.Image) ([]float64, error) {
		before := slices.Concat(img.Planes...)
		out, err := filter.Apply(ctx, img, p, learned)
		if err != nil {
			return nil, err
		}
		if !slices.Equal(before, slices.Concat(img.Planes...)) {
			return nil, errors.New("it changed the picture")
		}
		return finite(out.Gray().Matrix(0).RawMatrix().Data, nil)
	}
	usual := func(seed int) ([]float64, error) { return apply(noise(48, 40, 1, seed)) }
	return []check{
		{"turns a grey picture into another", func() (err error) {
			if filter.Learn != nil {
				learned, err = filter.Learn(ctx, []*features.Image{noise(48, 40, 1, 2), noise(48, 40, 1, 3), noise(48, 40, 3, 4)}, p)
			}
			if err != nil {
				return err
			}
			return onlyError(usual(0))
		}},
		{"copes with a colour picture", func() error { return onlyError(apply(noise(48, 40, 3, 0))) }},
		{"copes with a black picture", func() error { return onlyError(apply(features.NewImage(48, 40, 1))) }},
		repeats(ctx, usual),
	}
}

func finderChecks(ctx context.Context, finder features.Finder, p param.Values) []check {
	find := func(img *features.Image) (corners []float64, err error) {
		objects, err := finder.Find(ctx, img, p)
		for _, object := range objects {
			box := object.Box
			if corners = append(corners, float64(box.Min.X), float64(box.Min.Y), float64(box.Max.X), float64(box.Max.Y)); !box.In(img.Bounds()) {
				return nil, errors.New("a box reaches past the picture: left and top count from 0")
			}
		}
		return corners, err
	}
	usual := func(seed int) ([]float64, error) { return find(noise(48, 40, 1, seed)) }
	return []check{
		{"gives boxes within a grey picture", func() error { return onlyError(usual(0)) }},
		{"does so for a colour picture of another size", func() error { return onlyError(find(noise(33, 70, 3, 0))) }},
		{"copes with a black picture", func() error { return onlyError(find(features.NewImage(48, 40, 1))) }},
		repeats(ctx, usual),
	}
}

func transformChecks(ctx context.Context, catalog features.Catalog, chain features.Chain) []check {
	data := func(seed int) *mat.Dense { return noise(30, 12, 1, seed).Matrix(0) }
	usual := func(seed int) ([]float64, error) {
		whole, err := catalog.Transform(ctx, chain, data(seed))
		if err != nil {
			return nil, err
		}
		return whole.X.RawMatrix().Data, nil
	}
	return []check{
		{"gives a column of finite numbers for each sample", func() error { return onlyError(usual(0)) }},
		{"treats each sample on its own, once it has learned", func() error {
			whole, err := catalog.Transform(ctx, chain, data(0))
			if err != nil {
				return err
			}
			part, err := catalog.Transform(ctx, whole.Chain, linalg.FirstColumns(data(0), 7))
			if err == nil && !mat.EqualApprox(part.X, linalg.FirstColumns(whole.X, 7), 1e-9) {
				return errors.New("a sample's result depends on the others in its batch: compute what they share in learn")
			}
			return err
		}},
		repeats(ctx, usual),
	}
}

func scorerChecks(ctx context.Context, catalog features.Catalog, choice param.Choice) []check {
	score := func(usual, x *mat.Dense) ([]float64, error) {
		learned, err := catalog.LearnScorer(ctx, choice, usual)
		if err != nil {
			return nil, err
		}
		return catalog.Score(ctx, learned, x)
	}
	data := func(seed int) *mat.Dense { return noise(30, 12, 1, seed).Matrix(0) }
	usual := func(seed int) ([]float64, error) { return score(data(seed), data(seed+2)) }
	return []check{
		{"gives each column a finite score of at least 0", func() error { return onlyError(usual(0)) }},
		{"copes with a feature that never varies", func() error {
			constant := data(0)
			constant.SetRow(0, make([]float64, 30))
			return onlyError(score(constant, data(2)))
		}},
		{"treats each column on its own, once it has learned", func() error {
			whole, err := usual(0)
			if err != nil {
				return err
			}
			part, err := score(data(0), linalg.FirstColumns(data(2), 7))
			if err == nil && !floats.EqualApprox(part, whole[:7], 1e-5) {
				return errors.New("a score depends on the others in its batch: compute what they share in learn")
			}
			return err
		}},
		repeats(ctx, usual),
	}
}
