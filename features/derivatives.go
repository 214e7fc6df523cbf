package features

import (
	"context"
	"image"
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/param"
)

const (
	// derivativeScales are an octave apart. At the last, a cell is one pixel.
	derivativeScales = 4
	derivativeCell   = 1 << (derivativeScales - 1)
	// A cell has 3 features for each colour, and for each scale the strengths of 8
	// derivatives and the means of 5.
	colorFeatures, scaleFeatures = 9, 13
	cellFeatures                 = colorFeatures + derivativeScales*scaleFeatures
)

func derivatives() Extractor {
	return Extractor{
		Name:    "derivatives",
		Summary: "colours, edges and lines at four scales, for each cell of 8 × 8 pixels: what defects compares",
		Params: framing("32",
			param.Spec{Name: "min", Type: param.Number, Help: "pixel value of black; 0 if only max is set"},
			param.Spec{Name: "max", Type: param.Number, Help: "pixel value of white; with min, chosen from the pictures if unset"},
			param.Spec{Name: "relative", Type: param.Boolean, Help: "take the root of each pixel over the picture's mean, so that exposure matters less"},
		),
		Need: func(p param.Values) Need { return frameNeed(p).and(Need{Width: 1, Height: 1, Color: true}) },
		Extract: func(ctx context.Context, img *Image, p param.Values) ([]float64, error) {
			width, height := frameSize(p)
			return derivativeGrid(ctx, img, image.Pt(max(1, width/derivativeCell), max(1, height/derivativeCell)), p)
		},
		Grid:   derivativeGrid,
		ranged: func(img *Image, _ param.Values) *Image { return img.Resize(128, 128) },
	}
}

func derivativeGrid(_ context.Context, img *Image, cells image.Point, p param.Values) ([]float64, error) {
	low, high, err := valueRange(p)
	if err != nil {
		return nil, err
	}
	columns, err := newColumn(cells.X * cells.Y * cellFeatures)
	if err != nil {
		return nil, err
	}
	width := cells.X * derivativeCell
	img = fitInto(img, width, cells.Y*derivativeCell, p["fit"], 0).RGB()
	if p.Bool("relative") {
		img, low, high = relative(img, float32(low), float32(high)), 0, math.Sqrt2
	}
	gray := make([]float32, len(img.Planes[0]))
	for c, pix := range img.Planes {
		for cell := range cells.X * cells.Y {
			corner := (cell/cells.X*width + cell%cells.X) * derivativeCell
			sum, least, most := 0.0, math.Inf(1), math.Inf(-1)
			for y := range derivativeCell {
				for i := corner + y*width; i < corner+y*width+derivativeCell; i++ {
					v := (float64(pix[i]) - low) / (high - low)
					if sum += v; v < least {
						least = v
					}
					if v > most {
						most = v
					}
					gray[i] += float32(v / 3)
				}
			}
			copy(columns[cell*cellFeatures+3*c:], []float64{sum / (derivativeCell * derivativeCell), least, most})
		}
	}
	for scale := range derivativeScales {
		gray = plane.Blur(gray, width, 0.85)
		describeScale(columns[colorFeatures+scale*scaleFeatures:], gray, width, derivativeCell>>scale)
		gray, width = halved(gray, width), width/2
	}
	return columns, nil
}

// relative returns the root of each value over the mean of all, counted from black.
func relative(img *Image, black, white float32) *Image {
	const lift = 0.02 // keeps the root from magnifying the noise of the darkest pixels
	out, mean := NewImage(img.Width, img.Height, len(img.Planes)), 0.0
	for c, pix := range img.Planes {
		for i, v := range pix {
			out.Planes[c][i] = max(v-black, 0)/(white-black) + lift
			mean += float64(out.Planes[c][i])
		}
	}
	gain := float64(len(img.Planes)*img.Width*img.Height) / mean
	for _, pix := range out.Planes {
		for i, v := range pix {
			pix[i] = float32(math.Sqrt(gain * float64(v)))
		}
	}
	return out
}

// describeScale writes the features of one scale for each cell of side pixels.
// The derivatives are the first and the second along four directions. Their
// strengths enter by their roots, so that strong edges do not outweigh faint ones.
func describeScale(columns []float64, gray []float32, width, side int) {
	const meanWeight = 3 // gives the means about the spread of the roots
	height, area := len(gray)/width, float64(side*side)
	for cell := range len(gray) / (side * side) {
		left, top := cell%(width/side)*side, cell/(width/side)*side
		var sums, squares [8]float64
		for y := top; y < top+side; y++ {
			above, row, below := gray[max(y-1, 0)*width:], gray[y*width:], gray[min(y+1, height-1)*width:]
			for x := left; x < left+side; x++ {
				before, after := max(x-1, 0), min(x+1, width-1)
				pairs := [4][2]float32{{row[before], row[after]}, {above[x], below[x]}, {above[before], below[after]}, {above[after], below[before]}}
				for k, pair := range &pairs {
					first, second := float64(pair[1]-pair[0]), float64(pair[0]+pair[1]-2*row[x])
					sums[k], squares[k] = sums[k]+first, squares[k]+first*first
					sums[4+k], squares[4+k] = sums[4+k]+second, squares[4+k]+second*second
				}
			}
		}
		out := columns[cell*cellFeatures:][:scaleFeatures]
		steps := [8]float64{2, 2, 2 * math.Sqrt2, 2 * math.Sqrt2, 1, 1, 2, 2}
		for k, step := range steps {
			out[k] = math.Sqrt(math.Sqrt(squares[k]/area) / step)
		}
		// The other means follow from these.
		for i, k := range [...]int{0, 1, 4, 5, 6} {
			out[len(steps)+i] = meanWeight * sums[k] / (area * steps[k])
		}
	}
}

// halved returns the means of a plane's squares of 2 × 2 pixels.
func halved(pix []float32, width int) []float32 {
	var half []float32
	for top := 0; top+2*width <= len(pix); top += 2 * width {
		for i := top; i+1 < top+width; i += 2 {
			half = append(half, (pix[i]+pix[i+1]+pix[i+width]+pix[i+width+1])/4)
		}
	}
	return half
}
