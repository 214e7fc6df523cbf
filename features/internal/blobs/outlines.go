package blobs

import (
	"math"
	"slices"
)

// An outline is dropped if its edge has less than this share of the typical slope.
const weakEdge = 0.3

// A forest has a parent for each item, and a root is its own.
type forest []int32

func (f forest) root(i int32) int32 {
	for ; f[i] != i; i = f[i] {
		f[i] = f[f[i]]
	}
	return i
}

// region is a node of the component tree: a pixel, and the brighter pixels that connect to it.
type region struct {
	// parent is the next larger region. Regions count from 1.
	parent int32
	// perimeter counts the pairs of pixels across the outline, and drop sums their differences.
	perimeter int32
	// chosen tells that the region outscores every choice of regions inside it, and best is the higher score.
	chosen     bool
	drop, best float64
	// moments are the sums of 1, x, y, x², xy and y².
	moments [6]float64
}

func (r *region) absorb(inner *region) {
	r.perimeter, r.drop, r.best = r.perimeter+inner.perimeter, r.drop+inner.drop, r.best+inner.best
	for i, m := range inner.moments {
		r.moments[i] += m
	}
}

// score is high for a steep outline around a shape that fills its ellipse of inertia.
// The eighth root of the area lets an object outscore its own texture.
func (r *region) score() float64 {
	const pixelVariance = 1.0 / 12
	area, m := r.moments[0], &r.moments
	x, y := m[1]/area, m[2]/area
	xx, xy, yy := m[3]/area-x*x+pixelVariance, m[4]/area-x*y, m[5]/area-y*y+pixelVariance
	return r.drop * math.Sqrt(math.Sqrt(math.Sqrt(area))) * min(1, area/(4*math.Pi*math.Sqrt(xx*yy-xy*xy)))
}

func (r *region) slope() float64 { return r.drop / float64(max(1, r.perimeter)) }

// outlines gives each object a threshold of its own, above lowest, and marks the
// pixels inside. Of the regions that any threshold gives, it chooses the disjoint
// ones with the highest sum of scores.
func outlines(contrast []float32, width int, lowest float32) (inside []bool) {
	// A key is a pixel's index below its value's bits, inverted so that the brightest sort first.
	var keys []uint64
	for i, v := range contrast {
		if v > max(lowest, 0) {
			keys = append(keys, uint64(^math.Float32bits(v))<<32|uint64(i))
		}
	}
	slices.Sort(keys)
	regions, regionOf := make([]region, 1+len(keys)), make([]int32, len(contrast))
	larger := make(forest, len(regions))
	for place, key := range keys {
		k, i := int32(place+1), int(uint32(key))
		column := i % width
		r, x, y := &regions[k], float64(column), float64(i/width)
		regionOf[i], larger[k], r.moments = k, k, [6]float64{1, x, y, x * x, x * y, y * y}
		for side, j := range [4]int{i - 1, i + 1, i - width, i + width} {
			if j < 0 || j >= len(contrast) || side == 0 && column == 0 || side == 1 && column == width-1 {
				continue
			}
			r.drop += float64(contrast[i] - contrast[j]) // Pairs inside a region cancel.
			if regionOf[j] == 0 {
				r.perimeter++
				continue
			}
			r.perimeter--
			if root := larger.root(regionOf[j]); root != k {
				regions[root].parent, larger[root] = k, k
				r.absorb(&regions[root])
			}
		}
		if score := r.score(); score >= r.best {
			r.best, r.chosen = score, true
		}
	}
	// From the largest regions down, find the outermost chosen one around each.
	owner := make([]int32, len(regions))
	var slopes, drops []float64
	for k := len(keys); k > 0; k-- {
		if owner[k] = owner[regions[k].parent]; owner[k] == 0 && regions[k].chosen {
			owner[k], slopes, drops = int32(k), append(slopes, regions[k].slope()), append(drops, max(0, regions[k].drop))
		}
	}
	least := weakEdge * weightedMedian(slopes, drops)
	inside = make([]bool, len(contrast))
	for i, k := range regionOf {
		inside[i] = owner[k] > 0 && regions[owner[k]].slope() >= least
	}
	return inside
}
