package separate

import (
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// DefaultThreshold is how many deviations of its noise make an error foreground.
const DefaultThreshold = 3

const (
	// All noise has a deviation of at least lightNoise of the local brightness. That of colour is colourNoise of it.
	lightNoise, colourNoise = 0.05, 0.45
	// A region whose edges correlate by sameEdges with the background's is a change of light.
	sameEdges = 0.8
	// Neighbours vote on a cell with a Gaussian of this many cells, and on a pixel with pixelVote.
	cellVote, pixelVote = 0.7, 0.33
	// A vote lies between 0 and 2. A majority makes foreground, and a quarter keeps a cell out of a fit.
	majority, quarter = 1, 0.5
)

// comparison sets a picture beside its background, in cells or in pixels.
type comparison struct {
	width     int
	x, errors []float32
	// seen is 0 where the picture is ignored or shows nothing.
	seen []float32
	// light and clean are the brightness of the picture and of its background.
	light, clean []float32
	// squares are those of the errors in brightness, followed by those in colour.
	squares []float32
}

func compare(x, errors, seen []float32, width int) comparison {
	area := len(seen)
	c := comparison{width, x, errors, seen, brightness(x, area), make([]float32, area), make([]float32, 2*area)}
	lighter := brightness(errors, area)
	kernel.AddScaled(c.clean, c.light, -1, lighter)
	kernel.Multiply(c.squares[:area], lighter, lighter)
	if len(errors) > area {
		for p, mean := range lighter {
			red, green, blue := errors[p]-mean, errors[area+p]-mean, errors[2*area+p]-mean
			c.squares[area+p] = (red*red + green*green + blue*blue) / 3
		}
	}
	return c
}

// slope returns the gradient of a plane.
func slope(pix []float32, width, p int) (across, down float32) {
	if p < width || p >= len(pix)-width {
		return 0, 0
	}
	return (pix[p+1] - pix[p-1]) / 2, (pix[p+width] - pix[p-width]) / 2
}

// surprise returns each squared error over its variance. That is the noise of
// the place, a floor, and what this picture's shake and blur do to an edge.
func (r *Reduced) surprise(c comparison, variances []float32) []float32 {
	area := len(c.seen)
	edges, usual := make([]float32, area), make([]float32, area)
	for p := range edges {
		across, down := slope(c.clean, c.width, p)
		edges[p], usual[p] = across*across+down*down, r.floor(c.clean[p])
	}
	noisy := max(1, medianOf(c.seen, func(p int) float32 { return c.squares[p] / (variances[p] + usual[p]) }))
	shake := medianOf(c.seen, func(p int) float32 {
		if edges[p] < 2*usual[p] {
			return float32(math.NaN())
		}
		return c.squares[p] / edges[p]
	})
	ratios := make([]float32, area)
	for p, floor := range usual {
		floor += shake * edges[p]
		ratios[p] = c.seen[p] / noisy * (c.squares[p]/(variances[p]+floor) + c.squares[area+p]/(variances[area+p]+colourNoise*colourNoise*floor))
	}
	return ratios
}

// votes tells how much of each place's surroundings is above a limit.
func votes(surprise []float32, limit float32, width int, blur float64) []float32 {
	own := make([]float32, len(surprise))
	kernel.Scale(own, 1/limit, surprise)
	kernel.Clamp(own, own, 2*majority)
	return plane.Blur(own, width, blur)
}

// things numbers the regions of marked places, but gives 0 to those that have the background's edges.
func (c comparison) things(marked []bool, surprise []float32, limit float32) (labels []int32, count int) {
	labels, count = plane.Components(marked, c.width)
	sums := make([]struct{ own, clean, both float64 }, count+1)
	for p, label := range labels {
		for j := 0; label > 0 && surprise[p] > limit && j < len(c.x); j += len(labels) {
			x, y := slope(c.x[j:j+len(labels)], c.width, p)
			u, v := slope(c.errors[j:j+len(labels)], c.width, p)
			s := &sums[label]
			u, v = x-u, y-v
			s.own, s.clean, s.both = s.own+float64(x*x+y*y), s.clean+float64(u*u+v*v), s.both+float64(x*u+y*v)
		}
	}
	for p, label := range labels {
		if s := &sums[label]; label > 0 && s.both > sameEdges*math.Sqrt(s.own*s.clean) {
			labels[p] = 0
		}
	}
	return labels, count
}

// dropSway gives the label 0 to the large regions whose errors cancel nearby, as those of a tree in a gust do.
func (c comparison) dropSway(labels []int32, count int) {
	// Blurred by reach cells, their errors keep under leftOver of the energy that they would with one sign.
	const reach, leftOver, leastCells = 2, 0.2, 50
	sums, sizes := make([]struct{ values, signed, size float32 }, count+1), make([]float32, len(labels))
	for errors := range slices.Chunk(c.errors, len(labels)) {
		for p, e := range errors {
			sizes[p] = max(e, -e)
		}
		signed := plane.Blur(errors, c.width, reach)
		for p, size := range plane.Blur(sizes, c.width, reach) {
			s := &sums[labels[p]]
			s.values, s.signed, s.size = s.values+1, s.signed+signed[p]*signed[p], s.size+size*size
		}
	}
	for p, label := range labels {
		if s := &sums[label]; s.values > leastCells*float32(len(c.errors)/len(labels)) && s.signed < leftOver*s.size {
			labels[p] = 0
		}
	}
}

// weigh returns the weight of each cell in a fit: 1, unless it is unseen, or in or beside the foreground.
func (r *Reduced) weigh(c comparison, variances []float32, learnSway bool) []float32 {
	const maskedWeight = 1e-4 // decides a fit only where everything is masked
	marked, weights := make([]bool, r.area()), make([]float32, r.area())
	const limit = DefaultThreshold * DefaultThreshold
	surprise := r.surprise(c, variances)
	for p, vote := range votes(surprise, limit, c.width, cellVote) {
		marked[p] = vote > quarter
	}
	labels, count := c.things(marked, surprise, limit)
	if learnSway {
		c.dropSway(labels, count)
	}
	for p, label := range labels {
		if weights[p] = 1; label > 0 || c.seen[p] == 0 {
			weights[p] = maskedWeight
		}
	}
	return weights
}

// unbleed lowers the errors in colour beside larger ones, since compression smears colour beyond an object.
func (c comparison) unbleed() {
	const blur, share = 2, 0.5
	colour := c.squares[len(c.seen):]
	for p, near := range plane.Blur(colour, c.width, blur) {
		colour[p] = max(0, colour[p]-share*near)
	}
}

// isShaded tells whether a pixel has its background's colour, and part of its light.
func (c comparison) isShaded(p int) bool {
	const darkest, tint = 0.4, 0.12
	share := c.light[p] / c.clean[p]
	if len(c.x) == len(c.seen) || !(darkest < share && share < 1) {
		return false
	}
	var squares float32
	for j := p; j < len(c.x); j += len(c.seen) {
		apart := c.x[j] - share*(c.x[j]-c.errors[j])
		squares += apart * apart
	}
	return squares < tint*tint*c.light[p]*c.light[p]
}

// foreground returns a mask of a picture's pixels.
func (r *Reduced) foreground(c comparison, surprise []float32, threshold float64) []float32 {
	const (
		// These are multiples of the squared threshold. A shaded pixel counts as at most shade, a faint one
		// needs only a minority, and a strong one no vote. A region needs a pixel that is distinct.
		shade, faint, distinct, strong = 1.1, 0.2, 5, 25
		minority, leastArea            = 0.8, 4
	)
	limit, marked, mask := float32(threshold*threshold), make([]bool, len(surprise)), slices.Clone(surprise)
	for p, s := range surprise {
		if s > shade*limit && c.isShaded(p) {
			mask[p] = shade * limit
		}
	}
	mask = votes(mask, limit, c.width, max(cellVote, pixelVote*float64(r.size.X)/float64(r.cells.X)))
	for p, vote := range mask {
		marked[p] = c.seen[p] > 0 && (vote > majority || vote > minority && surprise[p] > faint*limit || surprise[p] > strong*limit)
	}
	labels, count := c.things(marked, surprise, limit)
	boxes := plane.Boxes(labels, count, c.width, func(x, y int) float64 { return float64(surprise[y*c.width+x] / limit) })
	for p, label := range labels {
		if mask[p] = 0; label > 0 && boxes[label-1].Area >= leastArea && boxes[label-1].Score > distinct {
			mask[p] = 1
		}
	}
	return mask
}
