package saliency

import (
	"math"
	"slices"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

const (
	// patchCount is about how many patches a picture of any size or shape has.
	patchCount = 300
	// patchSide is in pixels of the working copy.
	patchSide = 8
)

// Scene is a small working copy of a picture, cut into square patches. Its maps
// are matrices with two rows and two columns to a patch.
type Scene struct {
	across, down int
	// light has 8 × 8 pixels to a patch.
	light []float32
	// coarse has 2 × 2 colours to a patch, and means one.
	coarse, means grid
}

// color is lightness, red against green, and yellow against blue.
type color [3]float32

func (c color) distance2(other color) float32 {
	l, a, b := c[0]-other[0], c[1]-other[1], c[2]-other[2]
	return l*l + a*a + b*b
}

type grid struct {
	width, height int
	colors        []color
}

// at repeats the grid's edges.
func (g grid) at(x, y int) color {
	return g.colors[min(max(y, 0), g.height-1)*g.width+min(max(x, 0), g.width-1)]
}

// inside lists the places off the border, in reading order.
func (g grid) inside() []int {
	var places []int
	for y := 1; y < g.height-1; y++ {
		for x := 1; x < g.width-1; x++ {
			places = append(places, y*g.width+x)
		}
	}
	return places
}

// variance is the mean squared distance of the colours from their mean, and is
// never zero.
func (g grid) variance() float64 {
	var sum [3]float64
	for _, c := range g.colors {
		sum[0], sum[1], sum[2] = sum[0]+float64(c[0]), sum[1]+float64(c[1]), sum[2]+float64(c[2])
	}
	n := float64(len(g.colors))
	mean, variance := color{float32(sum[0] / n), float32(sum[1] / n), float32(sum[2] / n)}, 1e-12
	for _, c := range g.colors {
		variance += float64(c.distance2(mean)) / n
	}
	return variance
}

func halve(pix []float32, width int) []float32 {
	half := make([]float32, 0, len(pix)/4)
	for rows := range slices.Chunk(pix, 2*width) {
		for x := 0; x < width; x += 2 {
			half = append(half, (rows[x]+rows[x+1]+rows[width+x]+rows[width+x+1])/4)
		}
	}
	return half
}

// Need asks for as much of a picture as its scene and its overlay use.
func Need() features.Need { return features.Need{Width: 80, Height: 80, Color: true} }

// NewScene prepares a picture. The scale of its pixel values does not matter.
func NewScene(img *features.Image) *Scene {
	cells := img.Cells(patchCount)
	s := &Scene{across: cells.X, down: cells.Y}
	small := perceived(img.ResizeWith(s.across*patchSide, s.down*patchSide, imaging.Linear))
	s.light = small.Gray().Planes[0]

	rgb, width := slices.Clone(small.RGB().Planes), small.Width
	halved := func() [][]float32 {
		for c := range rgb {
			rgb[c] = halve(rgb[c], width)
		}
		width /= 2
		return rgb
	}
	halved()
	s.coarse = opponentColors(halved(), 2*s.across)
	s.means = opponentColors(halved(), s.across)
	return s
}

// perceived returns the square roots of a picture's values as shares of its
// peak, since a difference shows more in the dark than in the light.
func perceived(img *features.Image) *features.Image {
	// Rounding to levels makes what was flat before resampling flat again, and
	// the offset keeps noise in the blacks small.
	const levels, offset = 1 << 14, 0.02
	black, top := float32(0), float64(math.SmallestNonzeroFloat32)
	for _, pix := range img.Planes {
		black, top = min(black, slices.Min(pix)), max(top, plane.Peak(pix))
	}
	out, scale := features.NewImage(img.Width, img.Height, len(img.Planes)), levels/top
	for c, pix := range img.Planes {
		for i, v := range pix {
			level := int((float64(v)-float64(black))*scale + 0.5)
			out.Planes[c][i] = float32(math.Sqrt(float64(level)/levels + offset))
		}
	}
	return out
}

// opponentColors spaces colours roughly as CIELAB does, at a fraction of its cost.
func opponentColors(rgb [][]float32, width int) grid {
	colors := make([]color, len(rgb[0]))
	for i, red := range rgb[0] {
		green, blue := rgb[1][i], rgb[2][i]
		colors[i] = color{0.3*red + 0.6*green + 0.1*blue, 0.75 * (red - green), 0.75 * ((red+green)/2 - blue)}
	}
	return grid{width, len(colors) / width, colors}
}

// Patches returns the number of samples in each of the scene's feature matrices.
func (s *Scene) Patches() int { return s.across * s.down }

func (s *Scene) newMap(value func(x, y int) float64) *mat.Dense {
	values := make([]float64, len(s.coarse.colors))
	for i := range values {
		values[i] = value(i%s.coarse.width, i/s.coarse.width)
	}
	return mat.NewDense(s.coarse.height, s.coarse.width, values)
}
