// Package blobs finds compact objects on a plain ground, dark or light, and
// splits those that touch.
package blobs

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

const (
	// An outline lies above this share of Otsu's threshold, so that dim objects are found beside bright ones.
	lowestOutline = 0.5
	// An object's peak lies this many deviations of the ground above it.
	leastPeak = 5
	// A neck of less than this share of the smaller side's height splits two objects.
	neck = 0.88
	// A speck has less than this share of the typical area, or under leastArea pixels.
	speck, leastArea = 0.1, 8
)

// Find returns the box of each object in a grey plane, from the top down, and their typical area.
func Find(gray []float32, width int) (found []image.Rectangle, area float64) {
	contrast := plane.Blur(gray, width, 1)
	// The ground's own deviation misses sparse noise, as in an empty field of a few counts.
	var grain float64
	for i, v := range gray {
		grain += float64((v - contrast[i]) * (v - contrast[i]))
	}
	noise := max(subtractGround(contrast, width), math.Sqrt(grain/float64(len(gray)))/2)
	var sample []float64
	for i := 0; i < len(contrast); i += 1 + len(contrast)/10_000*2 {
		sample = append(sample, float64(max(contrast[i], 0)))
	}
	inside := outlines(contrast, width, float32(lowestOutline*threshold.Otsu(sample)))
	fillHoles(inside, width)
	// Objects part where they narrow, and a little where they fade.
	heights := plane.Blur(distances(inside, width), width, 1)
	for i, h := range heights {
		if heights[i] = 0; inside[i] {
			heights[i] = float32(math.Sqrt(float64(h) * math.Sqrt(float64(h*max(contrast[i], 1e-9)))))
		}
	}
	labels, count := watershed(heights, width, neck)
	boxes := plane.Boxes(labels, count, width, func(x, y int) float64 { return float64(contrast[y*width+x]) })
	area = typical(boxes, func(b plane.Box) int { return b.Area })
	for _, box := range boxes {
		if float64(box.Area) >= max(leastArea, speck*area) && box.Score > leastPeak*noise {
			found = append(found, box.Rectangle)
		}
	}
	return found, area
}

// fillHoles fills the enclosed parts of the ground that would fit a typical object's box.
func fillHoles(inside []bool, width int) {
	parts := func(mask []bool) ([]int32, []plane.Box) {
		labels, count := plane.Components(mask, width)
		return labels, plane.Boxes(labels, count, width, nil)
	}
	ground := slices.Clone(inside)
	for i := range ground {
		ground[i] = !ground[i]
	}
	_, objects := parts(inside)
	largest, interior := typical(objects, func(b plane.Box) int { return b.Dx() * b.Dy() }), image.Rect(0, 0, width, len(inside)/width).Inset(1)
	labels, holes := parts(ground)
	for i, label := range labels {
		if label > 0 && float64(holes[label-1].Area) < largest && holes[label-1].In(interior) {
			inside[i] = true
		}
	}
}

// typical returns the median size of the boxes, weighted by their widths so that specks count little.
func typical(boxes []plane.Box, size func(plane.Box) int) float64 {
	var sizes, weights []float64
	for _, box := range boxes {
		sizes, weights = append(sizes, float64(size(box))), append(weights, math.Sqrt(float64(box.Area)))
	}
	return weightedMedian(sizes, weights)
}

func weightedMedian(values, weights []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	stat.SortWeighted(values, weights)
	return stat.Quantile(0.5, stat.Empirical, values, weights)
}
