package features

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

func widen(column []float64, values []float32) []float64 {
	for _, v := range values {
		column = append(column, float64(v))
	}
	return column
}

func pixels() Extractor {
	return Extractor{
		Name:    "pixels",
		Summary: "the resized picture, row by row",
		Params:  framing("20", colorSpec("false")),
		Need:    frameNeed,
		shape:   frameSize,
		Extract: func(_ context.Context, img *Image, p param.Values) ([]float64, error) {
			img = frame(img, p)
			column := make([]float64, 0, len(img.Planes)*img.Width*img.Height)
			for _, pix := range img.Planes {
				column = widen(column, pix)
			}
			// Resampling leaves rounding errors in a flat picture, which centring
			// and scaling would turn into a pattern.
			if low, high := floats.Min(column), floats.Max(column); high-low <= 10*plane.Rounding*math.Abs(high) {
				return slices.Repeat([]float64{low}, len(column)), nil
			}
			return column, nil
		},
	}
}
