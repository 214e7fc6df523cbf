package checks

import (
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Quality finds the faults that spoil a picture whatever it shows. Unlike [Pictures],
// it needs no shared scene, and passes small changes however steady the set is.
func Quality(sketches []*Sketch) []Finding {
	// These are logarithms: of ratios to the usual picture, and for rounding to its own brightness.
	const faint, dim, soft, rounding = 3.5, 1.5, 1.1, -10
	const clippedMore, clippedLeast = 0.25, 0.4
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
		return Usual{u.Median, u.Reach / 2}
	}
	deviation := func(s *Sketch) float64 { return s.brightness + s.contrast }
	brightness, contrast := usual(func(s *Sketch) float64 { return s.brightness }), usual(deviation)
	sharpness := usual(func(s *Sketch) float64 { return s.sharpness })
	clipped := math.Max(clippedLeast, clippedMore+linalg.Quantile(all(func(s *Sketch) float64 { return s.clipped }), 0.9))
	findings := make([]Finding, len(sketches))
	for i, s := range sketches {
		f := &findings[i]
		if isFlat(s) || deviation(s) < contrast.Median-faint {
			f.Fault = Blank
			continue
		}
		f.add(brightness.excess(s.brightness, dim), TooDark, TooBright)
		if s.brightness > brightness.Median {
			f.add(s.clipped/clipped, "", TooBright)
		}
		f.add(contrast.excess(deviation(s), dim), LowContrast, "")
		f.add(sharpness.excess(s.sharpness, soft), Blurred, "")
	}
	return findings
}
