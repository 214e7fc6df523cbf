package checks

import (
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Quality finds the faults that spoil a picture whatever it shows. Unlike [Pictures],
// it needs no shared scene, and passes small changes however steady the set is.
func Quality(sketches []*Sketch) []Finding {
	// These are logarithms: of ratios to the usual picture, and for rounding to its own brightness.
	const faint, widest, dim, soft, rounding = 3.5, 2, 1.5, 1.1, -10
	const clippedMore, clippedLeast = 0.25, 0.45
	isFlat := func(s *Sketch) bool { return s.clipped == 0 || s.contrast < rounding }
	full := slices.DeleteFunc(slices.Clone(sketches), isFlat)
	all := func(measure func(*Sketch) float64) []float64 {
		values := make([]float64, len(full))
		for i, s := range full {
			values[i] = measure(s)
		}
		return values
	}
	usual := func(measure func(*Sketch) float64) Usual {
		u := learnUsual(all(measure), 0.25)
		return Usual{u.Median, min(widest, u.Reach/2)}
	}
	deviation := func(s *Sketch) float64 { return s.brightness + s.contrast }
	brightness, contrast := usual(func(s *Sketch) float64 { return s.brightness }), usual(deviation)
	sharpness := usual(func(s *Sketch) float64 { return s.sharpness })
	clipped := math.Max(clippedLeast, clippedMore+linalg.Quantile(all((*Sketch).clippedInside), 0.9))
	findings := make([]Finding, len(sketches))
	for i, s := range sketches {
		f := &findings[i]
		if isFlat(s) || deviation(s) < contrast.Median-faint {
			f.Fault = Blank
			continue
		}
		f.add(brightness.excess(s.brightness, dim), TooDark, TooBright)
		if s.brightness > brightness.Median {
			f.add(s.clippedInside()/clipped, "", TooBright)
		}
		f.add(contrast.excess(deviation(s), dim), LowContrast, "")
		f.add(sharpness.excess(s.sharpness, soft), Blurred, "")
	}
	return findings
}

// clippedInside is clipped for the middle of a picture. It is 0 for a drawing or a
// product on a white ground: its rim is white, and yet it has dark parts.
func (s *Sketch) clippedInside() float64 {
	const rim, whiteRim, dark = 2, 0.8, 0.01
	within := func(margin int) (count float64) {
		for y := margin; y < side-margin; y++ {
			for _, level := range s.pixels[y*side+margin : (y+1)*side-margin] {
				if level >= topLevel {
					count++
				}
			}
		}
		return count
	}
	if s.dark > dark && within(0)-within(rim) > whiteRim*4*rim*(side-rim) {
		return 0
	}
	return within(side/4) / (area / 4)
}

// AreSnapshots tells whether eight or more pictures share no scene, and most have no
// close neighbour. Their pixels then say little of what they show.
func AreSnapshots(sketches []*Sketch) bool {
	const shared, near = 0.08, 0.65
	n := len(sketches)
	if n < 8 {
		return false
	}
	pixels, nearest, mean := kernel.NewMatrix[float32](n, area), make([]float64, n), 0.0
	pixels.EachRow(func(i int, row []float32) { kernel.Scale(row, 1.0/side, sketches[i].Standardized()) })
	kernel.Product(pixels, pixels.T()).EachRow(func(i int, cosines []float32) {
		cosines[i] = 0
		nearest[i] = float64(slices.Max(cosines))
		for _, cosine := range cosines {
			mean += float64(cosine) / float64(n*(n-1))
		}
	})
	return mean < shared && linalg.Median(nearest) < near
}
