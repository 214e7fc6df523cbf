package features

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

func patches() Extractor {
	return Extractor{
		Name:    "patches",
		Summary: "square patches of the picture, each normalised for brightness and contrast",
		Params: framing("32", colorSpec("false"),
			count("patch", "8", 2, 256, "side of a patch in pixels"),
			count("stride", "", 1, longestSide, "distance between patches; their side if unset"),
			param.Spec{Name: "normalize", Type: param.Boolean, Default: "true", Help: "centre each patch and give it unit length"},
		),
		Need:    frameNeed,
		Extract: extractPatches,
	}
}

func extractPatches(_ context.Context, img *Image, p param.Values) ([]float64, error) {
	img = frame(img, p)
	side, stride := p.Int("patch"), p.Int("patch")
	if p.Has("stride") {
		stride = p.Int("stride")
	}
	if err := holds(img, side, "patch"); err != nil {
		return nil, err
	}
	length := len(img.Planes) * side * side
	column, err := newColumn(length * ((img.Width-side)/stride + 1) * ((img.Height-side)/stride + 1))
	if err != nil {
		return nil, err
	}
	filled := column[:0]
	for top := 0; top+side <= img.Height; top += stride {
		for left := 0; left+side <= img.Width; left += stride {
			for _, pix := range img.Planes {
				for y := top; y < top+side; y++ {
					filled = widen(filled, pix[y*img.Width+left:][:side])
				}
			}
		}
	}
	if p.Bool("normalize") {
		for patch := range slices.Chunk(column, length) {
			mean := floats.Sum(patch) / float64(length)
			floats.AddConst(-mean, patch)
			scale := 0.0
			if norm := floats.Norm(patch, 2); norm > plane.Rounding*math.Abs(mean)*float64(side) {
				scale = 1 / norm
			}
			floats.Scale(scale, patch)
		}
	}
	return column, nil
}
