// Package heatmap turns a value for each patch of a picture into a map, a mask
// and an overlay, names their files, and scores maps against the truth.
package heatmap

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"math"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// Map is a matrix of values over a picture, rendered in grey at the size of the
// picture's file.
type Map struct {
	*image.Gray
	picture *features.Image
	values  *mat.Dense
	white   float64
}

// New renders values that cover a picture evenly. Zero and less is black, and
// white and more is white. With white 0, the largest value is.
func New(values *mat.Dense, picture *features.Image, white float64) (*Map, error) {
	if !linalg.IsFinite(values) {
		return nil, errors.New("the map holds NaN or Inf")
	}
	width, height := picture.FullSize()
	white = cmp.Or(white, mat.Max(values))
	return &Map{render(values, width, height, white), picture, values, white}, nil
}

// imageOf returns a matrix divided by scale as a grey image.
func imageOf(values *mat.Dense, scale float64) *features.Image {
	rows, columns := values.Dims()
	img := features.NewImage(columns, rows, 1)
	for i := range img.Planes[0] {
		img.Planes[0][i] = float32(values.At(i/columns, i%columns) / scale)
	}
	return img
}

func render(values *mat.Dense, width, height int, white float64) *image.Gray {
	out := image.NewGray(image.Rect(0, 0, width, height))
	if white <= 0 {
		return out
	}
	small := imageOf(values, white)
	rows := small.Height
	for i, v := range small.Planes[0] {
		small.Planes[0][i] = min(max(v, 0), 1)
	}
	// Rows are blended straight into bytes: the full size is never held as floats.
	wide := small.ResizeWith(width, rows, imaging.Linear).Planes[0]
	for y := range height {
		position := max(0, (float64(y)+0.5)*float64(rows)/float64(height)-0.5)
		upper, share := int(position), float32(position-math.Floor(position))
		above, below := wide[upper*width:][:width], wide[min(upper+1, rows-1)*width:][:width]
		line, stay, move := out.Pix[y*width:][:width], 255*(1-share), 255*share
		for x := range line {
			line[x] = uint8(stay*above[x] + move*below[x] + 0.5)
		}
	}
	return out
}

// Peak returns the pixel where the map is highest, unless no value is positive.
func (m *Map) Peak() (at image.Point, found bool) {
	rendered := m.Gray
	if top := mat.Max(m.values); top != m.white {
		rendered = render(m.values, m.Rect.Dx(), m.Rect.Dy(), top)
	}
	for level := 255; level > 0; level-- {
		if i := bytes.IndexByte(rendered.Pix, byte(level)); i >= 0 {
			return image.Pt(i%rendered.Stride, i/rendered.Stride), true
		}
	}
	return image.Point{}, false
}

// Mask is white where the map exceeds Otsu's threshold, and black elsewhere.
func (m *Map) Mask() *image.Gray {
	var counts levels
	for _, v := range m.Pix {
		counts[v]++
	}
	return m.brighterThan(counts.cut())
}

// MaskAbove is white where the map exceeds a value, to within one of its 256 levels.
func (m *Map) MaskAbove(value float64) *image.Gray {
	if value >= mat.Max(m.values) || m.white <= 0 {
		return image.NewGray(m.Rect)
	}
	return m.brighterThan(uint8(min(max(255*value/m.white+0.5, 0), 254)))
}

// Boxes bounds the connected parts of [Map.MaskAbove]. A score is the highest value under a part.
func (m *Map) Boxes(above float64) []plane.Box {
	size, marked := m.Rect.Size(), make([]bool, len(m.Pix))
	for i, v := range m.MaskAbove(above).Pix {
		marked[i] = v > 0
	}
	rows, columns := m.values.Dims()
	labels, count := plane.Components(marked, size.X)
	return plane.Boxes(labels, count, size.X, func(x, y int) float64 { return m.values.At(y*rows/size.Y, x*columns/size.X) })
}

func (m *Map) brighterThan(level uint8) *image.Gray {
	mask := image.NewGray(m.Rect)
	for i, v := range m.Pix {
		if v > level {
			mask.Pix[i] = 255
		}
	}
	return mask
}

// levels counts pixels by their brightness in a map.
type levels [256]float64

// cut finds Otsu's threshold on a few thousand values in the same proportions.
func (l *levels) cut() uint8 {
	var values []float64
	share := min(1, 4096/floats.Sum(l[:]))
	for v, count := range l {
		for range int(math.Ceil(count * share)) {
			values = append(values, float64(v))
		}
	}
	return uint8(threshold.Otsu(values))
}
