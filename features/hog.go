package features

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

// hog follows Dalal and Triggs, "Histograms of Oriented Gradients for Human
// Detection" (2005), with unsigned orientations and L2-Hys blocks. As in
// scikit-image, a gradient votes for one bin of one cell.
func hog() Extractor {
	return Extractor{
		Name:    "hog",
		Summary: "histograms of oriented gradients: shape, whatever the lighting",
		Params: framing("48",
			count("cell", "8", 1, 1024, "side of a cell in pixels"),
			count("block", "2", 1, 16, "side of a block in cells; each block is normalised"),
			count("bins", "9", 2, 180, "orientations between 0° and 180°"),
		),
		Need:    frameNeed,
		Extract: extractHOG,
	}
}

func extractHOG(_ context.Context, img *Image, p param.Values) ([]float64, error) {
	img = frame(img, p)
	cell, block, bins := p.Int("cell"), p.Int("block"), p.Int("bins")
	if err := holds(img, cell*block, "cell and block"); err != nil {
		return nil, err
	}
	across, down, length := img.Width/cell, img.Height/cell, block*block*bins
	column, err := newColumn((across - block + 1) * (down - block + 1) * length)
	if err != nil {
		return nil, err
	}
	cells := plane.Orientations(img.Planes[0], img.Width, cell, bins)
	filled := column[:0]
	for top := range down - block + 1 {
		for left := range across - block + 1 {
			for y := top; y < top+block; y++ {
				filled = append(filled, cells[(y*across+left)*bins:][:block*bins]...)
			}
		}
	}
	const clip, epsilon = 0.2, 1e-5
	for votes := range slices.Chunk(column, length) {
		scale := 1 / math.Sqrt(floats.Dot(votes, votes)+epsilon*epsilon)
		for i, vote := range votes {
			votes[i] = min(clip, vote*scale)
		}
		floats.Scale(1/math.Sqrt(floats.Dot(votes, votes)+epsilon*epsilon), votes)
	}
	return column, nil
}
