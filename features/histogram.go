package features

import (
	"context"

	"github.com/lrrlab/lrrlab/param"
)

func histogram() Extractor {
	return Extractor{
		Name:    "histogram",
		Summary: "the share of pixels of each colour",
		Params: framing("64", colorSpec("true"), gridSpec("1"),
			count("bins", "6", 2, 256, "levels of each channel; colour has bins³ bins"),
			param.Spec{Name: "min", Type: param.Number, Help: "pixel value at the bottom of the first level; 0 if only max is set"},
			param.Spec{Name: "max", Type: param.Number, Help: "pixel value at the top of the last level; with min, chosen from the pictures if unset"},
		),
		Need:    frameNeed,
		Extract: extractHistogram,
		ranged:  frame,
	}
}

func extractHistogram(_ context.Context, img *Image, p param.Values) ([]float64, error) {
	img = frame(img, p)
	levels, grid := p.Int("bins"), p.Int("grid")
	if err := holds(img, grid, "grid"); err != nil {
		return nil, err
	}
	low, high, err := valueRange(p)
	if err != nil {
		return nil, err
	}
	codes, bins := make([]int32, img.Width*img.Height), 1
	scale := float64(levels) / (high - low)
	for _, plane := range img.Planes {
		bins *= levels
		for i, v := range plane {
			level := 0
			if position := (float64(v) - low) * scale; position >= float64(levels) {
				level = levels - 1
			} else if position > 0 {
				level = int(position)
			}
			codes[i] = codes[i]*int32(levels) + int32(level)
		}
	}
	return tally(codes, img.Width, grid, bins)
}
