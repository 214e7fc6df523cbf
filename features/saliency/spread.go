package saliency

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Spread adds up lists of scores, one for each patch, and turns the sum, which
// is high along outlines, into a map of objects. It fills what high scores
// enclose, dims colours that are scattered over the picture, and smooths among
// nearby places of like colour. The map's least value is 0.
func (s *Scene) Spread(scores ...[]float64) (*mat.Dense, error) {
	sum := make([]float64, s.Patches())
	for _, list := range scores {
		if len(list) != len(sum) {
			return nil, fmt.Errorf("there are %d scores for %d patches: give one for each", len(list), len(sum))
		}
		floats.Add(sum, list)
	}
	least, most := floats.Min(sum), floats.Max(sum)
	if most-least <= 1e-6*math.Abs(most) {
		return mat.NewDense(s.coarse.height, s.coarse.width, nil), nil
	}
	floats.AddConst(-min(least, 0), sum)
	s.fillEnclosed(sum)
	s.dimScattered(sum)
	salience := s.smooth(sum)
	values := salience.RawMatrix().Data
	floats.AddConst(-floats.Min(values), values)
	return salience, nil
}

// fillEnclosed raises each score towards the lowest maximum along any path to the
// border (morphological hole filling). It goes only part of the way, or a frame
// around the picture would hide everything inside it.
func (s *Scene) fillEnclosed(scores []float64) {
	const share = 0.75
	filled, inside := slices.Clone(scores), s.means.inside()
	for _, i := range inside {
		filled[i] = math.Inf(1)
	}
	for changed := true; changed; slices.Reverse(inside) {
		changed = false
		for _, i := range inside {
			lowest := min(filled[i-1], filled[i+1], filled[i-s.across], filled[i+s.across],
				filled[i-s.across-1], filled[i-s.across+1], filled[i+s.across-1], filled[i+s.across+1])
			if level := max(scores[i], lowest); level < filled[i] {
				filled[i], changed = level, true
			}
		}
	}
	for i, level := range filled {
		scores[i] += share * (level - scores[i])
	}
}

// dimScattered lowers a patch's score by how widely its colour is spread: an
// object's colours lie together, and a background's lie all around it.
func (s *Scene) dimScattered(scores []float64) {
	// Patches count as alike within the share likeness of the picture's colour
	// variance. A score falls by e if their positions deviate by reach sides.
	const likeness, reach = 0.05, 0.8
	sharpness := 1 / (likeness * s.means.variance())
	for i, own := range s.means.colors {
		var total, meanX, meanY, square float64
		for y := range s.down {
			for x, other := range s.means.colors[y*s.across:][:s.across] {
				weight := falloff(float64(own.distance2(other)) * sharpness)
				total, square = total+weight, square+weight*float64(x*x+y*y)
				meanX, meanY = meanX+weight*float64(x), meanY+weight*float64(y)
			}
		}
		variance := max(0, square/total-(meanX*meanX+meanY*meanY)/(total*total))
		scores[i] *= math.Exp(-math.Sqrt(variance/float64(s.Patches())) / reach)
	}
}

// smooth averages the scores of nearby patches of like colour, so that the map
// stops at an object's outline.
func (s *Scene) smooth(scores []float64) *mat.Dense {
	const reach, sigma, likeness = 3, 1.5, 0.5 // The first two are in patches.
	sharpness := 1 / (likeness * s.coarse.variance())
	return s.newMap(func(x, y int) float64 {
		own := s.coarse.at(x, y)
		// A place unlike all patches keeps the score of the one that it lies in.
		weights := 0.1
		total := weights * scores[y/2*s.across+x/2]
		for row := max(y/2-reach, 0); row <= min(y/2+reach, s.down-1); row++ {
			for column := max(x/2-reach, 0); column <= min(x/2+reach, s.across-1); column++ {
				dx, dy, i := float64(column)+0.25-float64(x)/2, float64(row)+0.25-float64(y)/2, row*s.across+column
				weight := falloff((dx*dx+dy*dy)/(2*sigma*sigma) + float64(own.distance2(s.means.colors[i]))*sharpness)
				weights, total = weights+weight, total+weight*scores[i]
			}
		}
		return total / weights
	})
}

// falloff is close to exp(-t), but cheaper, and zero from 8 on.
func falloff(t float64) float64 {
	v := 1 - t/8
	v = (v + math.Abs(v)) / 2
	v *= v
	v *= v
	return v * v
}
