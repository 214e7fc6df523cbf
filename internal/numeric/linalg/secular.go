package linalg

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// secular is the equation 1/rho + Σ weight²/(pole − λ) = 0, whose roots are the
// eigenvalues of diag(poles) + rho·weights·weightsᵀ. The poles ascend, and root
// j follows pole j. It is kept as an offset from its nearest pole, its origin,
// which gives its distance from every pole to full relative accuracy.
type secular[F kernel.Float] struct {
	rho                              float64
	poles, weights, origins, offsets []F
	placedPoles, placedWeights       []F
}

const secularScratchRows = 6

// newSecular solves the equation, in the memory of scratch.
func newSecular[F kernel.Float](live []component, rho float64, scratch kernel.Matrix[F]) secular[F] {
	if len(live) == 0 {
		return secular[F]{}
	}
	s := secular[F]{rho, scratch.Row(0), scratch.Row(1), scratch.Row(2), scratch.Row(3), scratch.Row(4), scratch.Row(5)}
	for i, c := range live {
		s.poles[i], s.weights[i] = F(c.value), F(c.weight)
	}
	eachRoot(len(live), func(j int) { s.origins[j], s.offsets[j] = s.findRoot(j) })
	return s
}

func eachRoot(n int, do func(j int)) {
	work.Chunks(n, 64, func(from, to int) {
		for j := from; j < to; j++ {
			do(j)
		}
	})
}

func (s *secular[F]) root(j int) float64 { return float64(s.origins[j]) + float64(s.offsets[j]) }

// findRoot fits a rational function with the two nearest poles at each step
// (Li 1993), and bisects when that leaves the bracket.
func (s *secular[F]) findRoot(j int) (origin, _ F) {
	last := j == len(s.poles)-1
	origin = s.poles[j]
	// The weights' squares sum to at most 2, which bounds the last root.
	width, leftWeight, rightWeight := 5*s.rho, float64(s.weights[j]*s.weights[j]), 0.0
	if !last {
		width, rightWeight = float64(s.poles[j+1]-origin), float64(s.weights[j+1]*s.weights[j+1])
	}
	offset, low, high, fromRight := width/2, 0.0, width, false
	for step := range 200 {
		below, belowSlope, _ := kernel.PoleSums(s.weights[:j+1], s.poles, origin, F(-offset))
		above, aboveSlope, _ := kernel.PoleSums(s.weights[j+1:], s.poles[j+1:], origin, F(-offset))
		value := 1/s.rho + below + above
		if step == 0 && value < 0 && !last {
			origin, offset, low, high, fromRight = s.poles[j+1], -offset, -width, 0, true
		}
		if math.Abs(value) <= kernel.Epsilon[F]()*(1/s.rho+2*(above-below)+math.Abs(offset)*(belowSlope+aboveSlope)) {
			break
		}
		if value < 0 {
			low = offset
		} else {
			high = offset
		}

		toLeft, toRight := -offset, width-offset
		if fromRight {
			toLeft, toRight = -width-offset, -offset
		}
		if step > 0 {
			leftWeight, rightWeight = toLeft*toLeft*belowSlope, toRight*toRight*aboveSlope
		}
		rest, next := value-leftWeight/toLeft-rightWeight/toRight, 0.0
		if fromRight {
			next = -rootBetween(-rest, rightWeight, leftWeight, width)
		} else {
			next = rootBetween(rest, leftWeight, rightWeight, width)
		}
		if F(next) != F(offset) && !(low < next && next < high) {
			next = (low + high) / 2
		}
		if F(next) == F(offset) {
			break
		}
		offset = next
	}
	return origin, F(offset)
}

// rootBetween solves rest − near/x + far/(width − x) = 0 for x in (0, width).
func rootBetween(rest, near, far, width float64) float64 {
	b, skew := rest*width+near+far, rest*width-near+far
	root := math.Sqrt(skew*skew + 4*near*far)
	if b > 0 {
		return 2 * near * width / (b + root)
	}
	return (b - root) / (2 * rest)
}

// leadingVectors fills the rows of dst with the eigenvectors of the largest
// roots, their entries in the order of live.
func (s secular[F]) leadingVectors(dst kernel.Matrix[F], live []component) {
	eachRoot(len(live), func(i int) {
		place := live[i].place
		s.placedPoles[i], s.placedWeights[i] = s.poles[place], s.exactWeight(place)
	})
	eachRoot(dst.Rows, func(i int) {
		row, j := dst.Row(i), len(live)-1-i
		kernel.DivideShifted(row, s.placedWeights, s.placedPoles, s.origins[j], -s.offsets[j])
		kernel.Scale(row, F(1/math.Sqrt(kernel.Dot(row, row))), row)
	})
}

// exactWeight returns the weight of pole i for which the computed
// roots are exact. Vectors made from it are orthogonal however close the roots.
func (s *secular[F]) exactWeight(i int) F {
	pole := float64(s.poles[i])
	toRoot := func(j int) float64 { return float64(s.origins[j]) - pole + float64(s.offsets[j]) }
	toPole := func(j int) float64 { return float64(s.poles[j]) - pole }
	squared := toRoot(i)
	for _, span := range [2][2]int{{0, i}, {i + 1, len(s.poles)}} {
		j := span[0]
		// Two terms share a division.
		for ; j+1 < span[1]; j += 2 {
			squared *= toRoot(j) * toRoot(j+1) / (toPole(j) * toPole(j+1))
		}
		if j < span[1] {
			squared *= toRoot(j) / toPole(j)
		}
	}
	return F(math.Copysign(math.Sqrt(squared/s.rho), float64(s.weights[i])))
}
