package heatmap

import (
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

const (
	// enlargement is how many rows and columns Refine makes of each.
	enlargement = 8
	// A value becomes a weighted mean of its neighbours' this many times.
	refinements = 8
	// A weight falls by e for this share of the neighbours' mean squared
	// difference in colour.
	colorShare = 0.15
)

// neighbours lie in eight directions, at three distances.
var neighbours = func() (offsets []image.Point) {
	for _, distance := range []int{1, 3, 9} {
		for _, direction := range []image.Point{{-1, -1}, {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}} {
			offsets = append(offsets, direction.Mul(distance))
		}
	}
	return offsets
}()

// Refine enlarges a value for each patch 8 times along each side, so that its
// steps fall on the picture's edges. It averages among nearby pixels of like
// colour, after the pixel-adaptive refinement of Araslanov and Roth (2020).
func Refine(values *mat.Dense, picture *features.Image) (*mat.Dense, error) {
	rows, columns := values.Dims()
	width, height, scale := enlargement*columns, enlargement*rows, linalg.MaxAbs(values)
	if scale == 0 {
		return mat.NewDense(height, width, nil), nil
	}
	what := fmt.Sprintf("refining %d × %d values", rows, columns)
	if err := memory.Check(4*float64(len(neighbours)+8)*float64(width)*float64(height), what, "use fewer patches"); err != nil {
		return nil, err
	}
	weights, shifted := colorWeights(picture.ResizeWith(width, height, imaging.Linear)), make([]float32, width*height)
	refined := imageOf(values, scale).ResizeWith(width, height, imaging.Linear)
	for range refinements {
		sum := make([]float32, width*height)
		for k, offset := range neighbours {
			shift(shifted, refined.Planes[0], width, offset)
			kernel.Multiply(shifted, shifted, weights[k])
			kernel.AddScaled(sum, sum, 1, shifted)
		}
		refined.Planes[0] = sum
	}
	result := refined.Matrix(0)
	result.Scale(scale, result)
	return result, nil
}

// shift sets each pixel of dst to the one of src at an offset, or the nearest.
func shift(dst, src []float32, width int, offset image.Point) {
	height := len(src) / width
	for y := range height {
		from := src[min(max(y+offset.Y, 0), height-1)*width:][:width]
		for x := range width {
			dst[y*width+x] = from[min(max(x+offset.X, 0), width-1)]
		}
	}
}

// colorWeights returns a plane of weights for each neighbour. They sum to 1.
func colorWeights(img *features.Image) [][]float32 {
	weights := features.NewImage(img.Width, img.Height, len(neighbours)).Planes
	difference := make([]float32, img.Width*img.Height)
	gain := float32(1 / max(plane.Peak(slices.Concat(img.Planes...)), 1e-30))
	for k, offset := range neighbours {
		for _, pix := range img.Planes {
			shift(difference, pix, img.Width, offset)
			for i, v := range pix {
				d := gain * (difference[i] - v)
				weights[k][i] += d * d
			}
		}
	}
	const noise = 1e-5 // the squared difference of about one level in 256
	terms := make([]float32, len(neighbours))
	for i := range difference {
		var total float32
		for k := range terms {
			terms[k] = weights[k][i]
			total += terms[k]
		}
		kernel.Scale(terms, -math.Log2E/(colorShare*total/float32(len(terms))+noise), terms)
		sum := float32(kernel.SoftmaxTerms(terms))
		for k, term := range terms {
			weights[k][i] = term / sum
		}
	}
	return weights
}
