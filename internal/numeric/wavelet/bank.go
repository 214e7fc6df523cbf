// Package wavelet computes the scattering transform of a grey picture (Bruna
// and Mallat 2013), with the filters, padding and order of Kymatio.
//
// Its Fourier transforms are matrix products, each over all orientations at
// once. On planes this small that is faster than an FFT without SIMD.
package wavelet

import (
	"math"
	"math/cmplx"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// roundedPi is the value with which Kymatio normalises its Gaussians.
const roundedPi = 3.1415

type matrix = kernel.Matrix[float32]

// complexMatrix is real if im is empty.
type complexMatrix struct{ re, im matrix }

// Settings describe a [Bank]. No side may be shorter than 2^Scales.
type Settings struct{ Width, Height, Scales, Orientations int }

// Bank holds the filters for pictures of one size. It is safe for concurrent use.
type Bank struct {
	Settings
	// levels[j] is for planes that were subsampled by 2^j.
	levels []level
	arenas sync.Pool
}

type level struct {
	x, y axis
	// wavelets[j] has a row per orientation: the spectrum of the wavelet of scale j.
	wavelets []matrix
}

// axis holds the operators along one side of a level. Each multiplies from the right.
type axis struct {
	size    int
	forward complexMatrix
	// inverse[j] also subsamples by 2^j.
	inverse []complexMatrix
	// average applies the low-pass filter, subsamples and drops the padding.
	average matrix
}

// NewBank builds Morlet wavelets at each scale and orientation.
func NewBank(s Settings) *Bank {
	b := &Bank{Settings: s, levels: make([]level, s.Scales)}
	b.arenas.New = func() any { return new(arena) }
	for j := range b.levels {
		b.levels[j] = level{x: newAxis(s.Width, s.Scales, j), y: newAxis(s.Height, s.Scales, j), wavelets: make([]matrix, s.Scales)}
	}
	full := b.levels[0]
	for scale := range s.Scales {
		spectra := new(arena).transform(full, morlets(full.x.size, full.y.size, scale, s.Orientations)).re
		for _, l := range b.levels[:scale+1] {
			// A subsampled plane has only the low frequencies.
			l.wavelets[scale] = tabulate(s.Orientations, l.y.size*l.x.size, func(k, i int) float64 {
				v, u := signed(i/l.x.size, l.y.size), signed(i%l.x.size, l.x.size)
				return float64(spectra.Row(k*full.y.size + (v+full.y.size)%full.y.size)[(u+full.x.size)%full.x.size])
			})
		}
	}
	return b
}

// signed maps an index of a periodic axis to the range from -size/2 to size/2.
func signed(i, size int) int { return (i+size/2)%size - size/2 }

func newAxis(side, scales, level int) axis {
	cells := side >> scales
	size := (cells + 2) << (scales - level)
	wave := func(u, x int) complex128 { return cmplx.Rect(1, 2*math.Pi*float64(u*x%size)/float64(size)) }
	a := axis{size: size, forward: tabulateComplex(size, size, func(x, u int) complex128 { return cmplx.Conj(wave(u, x)) })}
	for j := range scales - level {
		a.inverse = append(a.inverse, tabulateComplex(size, size>>j, func(u, x int) complex128 {
			return wave(u, x<<j) / complex(float64(size), 0)
		}))
	}
	// The low-pass filter is a Gaussian. Sampling it repeats its spectrum.
	sigma, taps := 0.4*float64(int(1)<<scales), make([]float64, size)
	for u := range size {
		for _, alias := range []float64{-1, 0, 1} {
			frequency := 2 * math.Pi * (float64(signed(u, size))/float64(size<<level) + alias)
			for x := range taps {
				taps[x] += math.Exp(-sigma*sigma*frequency*frequency/2) * real(wave(u, x)) / float64(size) * math.Sqrt(math.Pi/roundedPi)
			}
		}
	}
	a.average = tabulate(size, cells, func(x, cell int) float64 { return taps[((cell+1)<<(scales-level)-x+size)%size] })
	return a
}

// morlets returns the wavelets of one scale as a batch of periodic planes.
func morlets(width, height, scale, orientations int) complexMatrix {
	sigma, frequency, slant := 0.8*float64(int(1)<<scale), 0.75*math.Pi/float64(int(1)<<scale), 4/float64(orientations)
	planes := make([][]complex128, orientations)
	for k := range planes {
		sine, cosine := math.Sincos(float64(int(float64(orientations)/2-1)-k) * math.Pi / float64(orientations))
		gabor, envelope := make([]complex128, width*height), make([]complex128, width*height)
		var gaborSum, envelopeSum complex128
		reach := int(6 * sigma / min(1, slant))
		for y := -min(reach, 2*height); y <= min(reach, 3*height-1); y++ {
			for x := -min(reach, 2*width); x <= min(reach, 3*width-1); x++ {
				along, across := cosine*float64(y)+sine*float64(x), slant*(cosine*float64(x)-sine*float64(y))
				weight := math.Exp(-(along*along+across*across)/(2*sigma*sigma)) * slant / (2 * roundedPi * sigma * sigma)
				i, wave := (x+2*width)%width*height+(y+2*height)%height, cmplx.Rect(weight, frequency*along)
				gabor[i], gaborSum = gabor[i]+wave, gaborSum+wave
				envelope[i], envelopeSum = envelope[i]+complex(weight, 0), envelopeSum+complex(weight, 0)
			}
		}
		for i := range gabor { // A wavelet sums to zero.
			gabor[i] -= gaborSum / envelopeSum * envelope[i]
		}
		planes[k] = gabor
	}
	return tabulateComplex(width*orientations, height, func(row, y int) complex128 {
		return planes[row%orientations][row/orientations*height+y]
	})
}

func tabulate(rows, cols int, entry func(i, j int) float64) matrix {
	m := kernel.NewMatrix[float32](rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = float32(entry(i, j))
		}
	}
	return m
}

func tabulateComplex(rows, cols int, entry func(i, j int) complex128) complexMatrix {
	return complexMatrix{
		tabulate(rows, cols, func(i, j int) float64 { return real(entry(i, j)) }),
		tabulate(rows, cols, func(i, j int) float64 { return imag(entry(i, j)) }),
	}
}
