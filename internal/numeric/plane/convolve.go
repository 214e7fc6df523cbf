package plane

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// Across filters each row of a plane. The kernel has an odd length and is applied
// unflipped; the plane is mirrored beyond its edges (c b a | a b c).
func Across(plane []float32, width int, taps []float32) []float32 {
	radius, height := len(taps)/2, len(plane)/width
	stride := width + 2*radius
	padded := make([]float32, height*stride+2*radius)
	for y := range height {
		row, wide := plane[y*width:][:width], padded[y*stride:]
		copy(wide[radius:], row)
		for x := range radius {
			wide[x] = row[mirror(x-radius, width)]
			wide[radius+width+x] = row[mirror(width+x, width)]
		}
	}
	sum := shiftedSum(padded, height*stride, 1, taps)
	for y := range height {
		copy(sum[y*width:], sum[y*stride:][:width])
	}
	return sum[:len(plane)]
}

// Down filters each column as Across does each row.
func Down(plane []float32, width int, taps []float32) []float32 {
	radius, height := len(taps)/2, len(plane)/width
	padded := make([]float32, 0, len(plane)+2*radius*width)
	for y := -radius; y < height+radius; y++ {
		padded = append(padded, plane[mirror(y, height)*width:][:width]...)
	}
	return shiftedSum(padded, len(plane), width, taps)
}

// Blur smooths a plane with a Gaussian that is cut off at four deviations.
func Blur(plane []float32, width int, sigma float64) []float32 {
	radius := int(4*sigma + 0.5)
	taps := make([]float32, 2*radius+1)
	var sum float32
	for i := range taps {
		x := float64(i-radius) / sigma
		taps[i] = float32(math.Exp(-x * x / 2))
		sum += taps[i]
	}
	for i := range taps {
		taps[i] /= sum
	}
	return Down(Across(plane, width, taps), width, taps)
}

// shiftedSum treats the whole plane as one vector, so that each tap is a single
// long SIMD loop.
func shiftedSum(padded []float32, n, step int, taps []float32) []float32 {
	const cached = 4096
	sum := make([]float32, n)
	for from := 0; from < n; from += cached {
		part := sum[from:min(from+cached, n)]
		for i, tap := range taps {
			kernel.AddScaled(part, part, tap, padded[from+i*step:][:len(part)])
		}
	}
	return sum
}

func mirror(i, n int) int {
	if i < 0 {
		i = -1 - i
	}
	i %= 2 * n
	return min(i, 2*n-1-i)
}
