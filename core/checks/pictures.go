package checks

import (
	"fmt"
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Pictures checks pictures against the usual one of a set.
type Pictures struct {
	// Scene is the median of the standardized sketches, and Spread each pixel's
	// standard deviation from it.
	Scene      [area]float32 `json:"scene"`
	Spread     [area]float32 `json:"spread"`
	Opposite   float64       `json:"opposite"`
	Brightness Usual         `json:"brightness"`
	Contrast   Usual         `json:"contrast"`
	Sharpness  Usual         `json:"sharpness"`
	Shift      [2]Usual      `json:"shift"`
	Peak       Usual         `json:"peak"`
	Focus      *Usual        `json:"focus,omitempty"`
	Clipping   *Usual        `json:"clipping,omitempty"`
	// Tint is learned if most pictures have colour.
	Tint [2]*Usual `json:"tint,omitzero"`
	// Size is learned of objects.
	Size *Usual `json:"size,omitempty"`
	// Unlikeness is the median squared sine between a picture and the Scene.
	Unlikeness float64 `json:"unlikeness,omitempty"`
	// OnlyWhole leaves shifts and local differences to a search of the patches.
	OnlyWhole bool `json:"only_whole,omitempty"`
}

// LearnPictures learns from at least one sketch. What a quarter of them share is usual.
func LearnPictures(sketches []*Sketch) *Pictures {
	const tail = 0.25
	n := min(len(sketches), settings.pictures)
	sketches = linalg.Pick(sketches, work.Rand(0, "pictures for checks", 0).Perm(len(sketches))[:n])
	p, pixels, compared, peaks := &Pictures{}, make([][]float32, n), make([]comparison, n), make([]float64, n)
	work.For(n, func(i int) { pixels[i] = sketches[i].Standardized() })
	copy(p.Scene[:], eachPixel(n, 0.5, func(i, at int) float32 { return pixels[i][at] }))
	standardize(p.Scene[:])

	work.For(n, func(i int) { compared[i] = p.compare(pixels[i]) })
	// Three quarters of a normal variable lie within 1.15 deviations.
	spread := eachPixel(n, 1-tail, func(i, at int) float32 { return abs(compared[i].difference[at]) / 1.15 })
	for at, smoothed := range plane.Blur(spread, side, 1) {
		p.Spread[at] = max(spread[at], smoothed, float32(settings.leastSpread))
	}
	work.For(n, func(i int) { peaks[i], _ = p.peak(compared[i].difference) })

	all := func(measure func(i int) float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = measure(i)
		}
		return values
	}
	cosines := all(func(i int) float64 { return compared[i].cosine })
	p.Opposite, p.Unlikeness = oppositeLimit(cosines), unlikeness(linalg.Median(cosines))
	p.Focus = new(learnUsual(all(func(i int) float64 { return sketches[i].focus }), tail))
	p.Clipping = new(learnUsual(all(func(i int) float64 { return sketches[i].clipped }), tail/2))
	for axis := range p.Tint {
		if tints := all(func(i int) float64 { return sketches[i].Tint[axis] }); linalg.Median(tints) != 0 {
			p.Tint[axis] = new(learnUsual(tints, tail))
		}
	}
	if sketches[0].Side > 0 {
		p.Size = new(learnUsual(all(func(i int) float64 { return logOf(sketches[i].Side) }), tail))
	}
	p.Brightness = learnUsual(all(func(i int) float64 { return sketches[i].brightness }), tail)
	p.Contrast = learnUsual(all(func(i int) float64 { return sketches[i].contrast }), tail)
	p.Sharpness = learnUsual(all(func(i int) float64 { return sketches[i].sharpness }), tail)
	for axis := range p.Shift {
		p.Shift[axis] = learnUsual(all(func(i int) float64 { return compared[i].shift[axis] }), tail)
		if linalg.Median(cosines) < settings.leastLikeness {
			p.Shift[axis].Reach = side
		}
	}
	p.Peak = learnUsual(peaks, tail)
	return p
}

// eachPixel returns, for each pixel, a quantile of its values in n pictures.
func eachPixel(n int, share float64, value func(i, at int) float32) []float32 {
	quantiles := make([]float32, area)
	work.Chunks(area, side, func(from, to int) {
		values := make([]float64, n)
		for at := from; at < to; at++ {
			for i := range values {
				values[i] = float64(value(i, at))
			}
			quantiles[at] = float32(linalg.Quantile(values, share))
		}
	})
	return quantiles
}

// Judge checks each picture.
func (p *Pictures) Judge(sketches []*Sketch) []Finding {
	findings, shifted, local := make([]Finding, len(sketches)), Shifted, Local
	if p.OnlyWhole {
		shifted, local = "", ""
	}
	work.For(len(sketches), func(i int) {
		s, f := sketches[i], &findings[i]
		c := p.compare(s.Standardized())
		change := max(settings.leastChange, settings.unlikeness*(unlikeness(c.cosine)-p.Unlikeness))
		if s.Side > 0 {
			f.add(p.Size.excess(logOf(s.Side), settings.leastChange), TooSmall, TooLarge)
		}
		f.add(c.cosine/p.Opposite, Negative, "")
		f.add(p.Brightness.excess(s.brightness, change), TooDark, TooBright)
		f.add(p.Clipping.excess(s.clipped, settings.leastClipped), "", Clipped)
		for axis, usual := range p.Shift {
			// A shift counts if undoing it removes over half of the difference.
			f.add(usual.excess(c.shift[axis], settings.leastShift+2*c.left*math.Abs(c.shift[axis]-usual.Median)), shifted, shifted)
		}
		f.add(p.Sharpness.excess(s.sharpness, change), Blurred, "")
		f.add(p.Contrast.excess(s.contrast, change), LowContrast, "")
		for axis, usual := range p.Tint {
			if s.Tint != [2]float64{} {
				f.add(usual.excess(s.Tint[axis], change), OtherColor, OtherColor)
			}
		}
		peak, at := p.peak(c.difference)
		f.add(p.Peak.excess(peak, max(math.Ln2, change)), "", local)
		f.add(p.Sharpness.excess(s.sharpness, change), "", Noisy)
		f.add(p.Focus.excess(s.focus, change), Blurred, "")
		if f.Fault == Local {
			percent := func(pixel int, shift float64) float64 { return max(0, min(100, 100*(float64(pixel)+0.5+shift)/side)) }
			f.Place = fmt.Sprintf("%.0f%% across and %.0f%% down", percent(at%side, c.shift[0]), percent(at/side, c.shift[1]))
		}
	})
	return findings
}

func unlikeness(cosine float64) float64 { return 1 - max(0, cosine)*cosine }

// A comparison is of a picture, moved back by its shift, with the scene.
type comparison struct {
	shift [2]float64
	// left is the share of the squared difference that moving back has left.
	cosine, left float64
	difference   []float32
}

// compare accepts a shift only if it makes the picture more like the scene or its negative.
func (p *Pictures) compare(pixels []float32) comparison {
	scene := p.Scene[:]
	own, usual := edges(pixels), edges(scene)
	c := comparison{cosine: kernel.Dot(pixels, scene) / area, left: 1, difference: make([]float32, area)}
	shift := [2]float64{lag(own[0], usual[0]), lag(own[1], usual[1])}
	moved := moveBack(pixels, shift)
	if cosine := kernel.Dot(moved, scene) / area; cosine > math.Abs(c.cosine) {
		pixels, c.shift, c.cosine, c.left = moved, shift, cosine, max(0, 1-cosine)/max(1e-6, 1-c.cosine)
	}
	kernel.AddScaled(c.difference, pixels, float32(-c.cosine), scene)
	return c
}

// peak finds the pixel that differs by most deviations, and the logarithm of
// their number. That is reduced if a quarter of the picture differs too.
func (p *Pictures) peak(difference []float32) (height float64, at int) {
	// chance is about the largest of as many normal values as there are pixels.
	const step, chance = 7, 4
	some := make([]float64, 0, area/step+1)
	var top float32
	for i, d := range difference {
		deviations := abs(d) / p.Spread[i]
		if deviations > top {
			top, at = deviations, i
		}
		if i%step == 0 {
			some = append(some, float64(deviations))
		}
	}
	return math.Log(max(chance, float64(top)/max(1, linalg.Quantile(some, 0.75)))), at
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
