package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

// ErrOneSize marks a finding that limits an extractor, and does not fail it.
var ErrOneSize = errors.New("so it needs pictures of one size, or --size")

var errUneven = errors.New("and must give as many for all")

func noise(width, height, channels, seed int) *features.Image {
	img, stream := features.NewImage(width, height, channels), work.Rand(uint64(seed), "conformance", 0)
	for _, plane := range img.Planes {
		for i := range plane {
			plane[i] = stream.Float32()
		}
	}
	return img
}

func extractorChecks(ctx context.Context, extractor features.Extractor, p param.Values) []check {
	extract := func(img *features.Image) ([]float64, error) {
		before := slices.Concat(img.Planes...)
		column, err := extractor.Extract(ctx, img, p)
		switch {
		case err != nil:
		case len(column) == 0:
			err = errors.New("it returned no features")
		case !slices.Equal(before, slices.Concat(img.Planes...)):
			err = errors.New("it changed the picture")
		}
		return finite(column, err)
	}
	usual := func(seed int) ([]float64, error) { return extract(noise(48, 40, 1, seed)) }
	sameLength := func(img *features.Image, otherwise error) func() error {
		return func() error {
			want, _ := usual(0)
			got, err := extract(img)
			if err == nil && len(got) != len(want) {
				return fmt.Errorf("it gave %d features for one picture and %d for another, %w", len(want), len(got), otherwise)
			}
			return err
		}
	}
	return []check{
		{"turns a grey picture into numbers", func() error { return onlyError(usual(0)) }},
		{"gives as many features for a colour picture", sameLength(noise(48, 40, 3, 0), errUneven)},
		{"gives as many features for a picture of another size", sameLength(noise(33, 70, 1, 0), ErrOneSize)},
		{"copes with a black picture", sameLength(features.NewImage(48, 40, 1), errUneven)},
		repeats(ctx, usual),
	}
}
