package checks

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// SourceSide is the width and height of the grey picture that a sketch is made of.
const SourceSide = 2 * side

const side, area = 64, 64 * 64

// From topLevel, a pixel is as bright as the brightest.
const topLevel = 250

// Sketch is what the checks need of a picture: a small copy, and a few measures.
type Sketch struct {
	// pixels fill their range. Bytes keep the sketches of a large set small.
	pixels [area]uint8
	// These are logarithms: of the root mean square, of the standard deviation
	// relative to that, and of the Laplacian's root mean square relative to the
	// standard deviation (Pech-Pacheco et al. 2000).
	brightness, contrast, sharpness float64
	// focus is sharpness at half the resolution, less what noise could give.
	focus float64
	// These are the shares of the pixels that are as bright as the brightest, and under half as bright.
	clipped, dark float64
	// Tint is the mean red and the mean blue, less and relative to the mean of all
	// three colours. It is zero for a grey picture.
	Tint [2]float64
	// Side is the root of the area of an object's box, or 0 if its size does not count.
	Side float64
}

// Compare orders sketches by their contents.
func (s *Sketch) Compare(other *Sketch) int {
	return cmp.Or(bytes.Compare(s.pixels[:], other.pixels[:]), cmp.Compare(s.brightness, other.brightness), slices.Compare(s.Tint[:], other.Tint[:]))
}

// NewSketch takes SourceSide rows of SourceSide pixels.
func NewSketch(source []float32) *Sketch {
	small := make([]float32, area)
	low, high := float32(math.Inf(1)), float32(math.Inf(-1))
	for i := range small {
		block := source[2*(i/side*SourceSide+i%side):]
		v := (block[0] + block[1] + block[SourceSide] + block[SourceSide+1]) / 4
		if small[i] = v; v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	// Measuring in levels from 0 to 255 keeps the squares of any floats in range.
	s, gain := &Sketch{}, min(1e30, 255/(float64(high)-float64(low)))
	for i, v := range small {
		small[i] = float32((float64(v) - float64(low)) * gain)
		if s.pixels[i] = uint8(small[i] + 0.5); s.pixels[i] >= topLevel {
			s.clipped += 1.0 / area
		} else if v < high/2 {
			s.dark += 1.0 / area
		}
	}
	fine, coarse := detail(source, SourceSide, gain), detail(small, side, 1)
	mean, deviation := standardize(small)
	s.brightness = logOf(math.Hypot(float64(low)+mean/gain, deviation/gain))
	s.contrast = logOf(deviation/gain) - s.brightness
	s.sharpness = logOf(math.Sqrt(fine)) - logOf(deviation)
	// Resampled noise has up to this share of its detail at half the resolution.
	const noise, least = 0.6, 0.03
	s.focus = logOf(math.Hypot(math.Sqrt(max(0, coarse-noise*fine)), least*deviation)) - logOf(deviation)
	return s
}

// detail returns the mean square of a square picture's Laplacian, times gain.
func detail(pixels []float32, side int, gain float64) (sum float64) {
	laplacian := make([]float32, side-2)
	for at := side + 1; at < len(pixels)-side; at += side {
		from := func(offset int) []float32 { return pixels[at+offset:][:len(laplacian)] }
		kernel.AddScaled(laplacian, from(1), -4, from(0))
		for _, offset := range [...]int{-1, side, -side} {
			kernel.AddScaled(laplacian, laplacian, 1, from(offset))
		}
		kernel.Scale(laplacian, float32(gain), laplacian)
		sum += kernel.Dot(laplacian, laplacian)
	}
	return min(math.MaxFloat64, sum) / float64(len(laplacian)*len(laplacian))
}

// Standardized returns the pixels with mean 0 and standard deviation 1.
func (s *Sketch) Standardized() []float32 {
	pixels := make([]float32, area)
	for i, v := range &s.pixels {
		pixels[i] = float32(v)
	}
	standardize(pixels)
	return pixels
}

// standardize leaves flat pixels at zero.
func standardize(pixels []float32) (mean, deviation float64) {
	mean = kernel.Dot(pixels, ones) / area
	kernel.AddScaled(pixels, pixels, float32(-mean), ones)
	if deviation = math.Sqrt(kernel.Dot(pixels, pixels) / area); deviation > 0 {
		kernel.Scale(pixels, float32(1/deviation), pixels)
	}
	return mean, deviation
}

var ones = func() []float32 {
	values := make([]float32, area)
	for i := range values {
		values[i] = 1
	}
	return values
}()

// edges returns the differences between the sums of neighbouring columns, and of rows.
func edges(pixels []float32) (profiles [2][]float32) {
	columns, rows := make([]float32, side), make([]float32, side)
	for y := range side {
		row := pixels[y*side:][:side]
		kernel.AddScaled(columns, columns, 1, row)
		rows[y] = float32(kernel.Dot(row, ones[:side]))
	}
	for axis, sums := range [2][]float32{columns, rows} {
		profiles[axis] = make([]float32, side-1)
		kernel.AddScaled(profiles[axis], sums[1:], -1, sums[:side-1])
	}
	return profiles
}

// lag finds, to a part of a pixel and up to a quarter of the side, how far a
// profile has moved from the usual one.
func lag(profile, usual []float32) float64 {
	const farthest = side / 4
	match := func(lag int) float64 {
		n := len(usual) - max(lag, -lag)
		return kernel.Dot(profile[max(0, lag):][:n], usual[max(0, -lag):][:n])
	}
	best, top := 0, match(0)
	for lag := -farthest; lag <= farthest; lag++ {
		if m := match(lag); m > top {
			best, top = lag, m
		}
	}
	before, after := match(best-1), match(best+1)
	if max(before, after) >= top {
		return float64(best)
	}
	return float64(best) + (after-before)/(2*(2*top-before-after))
}

// moveBack undoes a shift by linear interpolation, and repeats the edges.
func moveBack(pixels []float32, shift [2]float64) []float32 {
	inside := func(i int) int { return max(0, min(side-1, i)) }
	dx, dy := math.Floor(shift[0]), math.Floor(shift[1])
	right, down := float32(shift[0]-dx), float32(shift[1]-dy)
	moved, row, wide := make([]float32, area), make([]float32, side), make([]float32, side+1)
	blend := func(dst, a, b []float32, share float32) {
		kernel.Scale(dst, 1-share, a)
		kernel.AddScaled(dst, dst, share, b)
	}
	for y := range side {
		blend(row, pixels[inside(y+int(dy))*side:][:side], pixels[inside(y+int(dy)+1)*side:][:side], down)
		for x := range wide {
			wide[x] = row[inside(x+int(dx))]
		}
		blend(moved[y*side:][:side], wide[:side], wide[1:], right)
	}
	standardize(moved)
	return moved
}

// Recoloured tells whether two sketches of one picture differ in tint, brightness or contrast.
func (s *Sketch) Recoloured(other *Sketch) bool {
	const visible = 0.04
	return max(math.Hypot(s.Tint[0]-other.Tint[0], s.Tint[1]-other.Tint[1]),
		math.Abs(s.brightness-other.brightness), math.Abs(s.contrast-other.contrast)/2) > visible
}
