package saliency

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// CenterPrior favours the middle of a grid, where photographers put their
// subjects. It is a Gaussian whose deviation is 0.3 of each side.
func CenterPrior(across, down int) *mat.Dense {
	const sigma = 0.3
	prior := mat.NewDense(down, across, nil)
	prior.Apply(func(y, x int, _ float64) float64 {
		dx, dy := (float64(x)+0.5)/float64(across)-0.5, (float64(y)+0.5)/float64(down)-0.5
		return math.Exp(-(dx*dx + dy*dy) / (2 * sigma * sigma))
	}, prior)
	return prior
}

// CenterPrior is that prior as a map of the scene.
func (s *Scene) CenterPrior() *mat.Dense { return CenterPrior(s.coarse.width, s.coarse.height) }

// BorderPrior favours what is cut off from the picture's border by a change of
// colour: the minimum barrier distance of Zhang et al. (2015). It runs from 0.2
// to 1, so that an object at the border is dimmed but not lost.
func (s *Scene) BorderPrior() *mat.Dense {
	const floor = 0.2
	barriers := s.coarse.barriers()
	highest := float64(slices.Max(barriers))
	return s.newMap(func(x, y int) float64 {
		if highest == 0 {
			return 1
		}
		return floor + (1-floor)*float64(barriers[y*s.coarse.width+x])/highest
	})
}

// barriers returns, for each place, the least range of colours that a path from
// the border to it must cross, by forward and backward raster scans.
func (g grid) barriers() []float32 {
	const scans = 4
	barriers := make([]float32, len(g.colors))
	lows, highs := slices.Clone(g.colors), slices.Clone(g.colors)
	inside := g.inside()
	for _, i := range inside {
		barriers[i] = math.MaxFloat32
	}
	for scan, step := 0, 1; scan < scans; scan, step = scan+1, -step {
		for _, i := range inside {
			for _, from := range [2]int{i - step, i - step*g.width} {
				low, high, barrier := lows[from], highs[from], float32(0)
				for c, v := range g.colors[i] {
					low[c], high[c] = min(low[c], v), max(high[c], v)
					barrier += high[c] - low[c]
				}
				if barrier < barriers[i] {
					lows[i], highs[i], barriers[i] = low, high, barrier
				}
			}
		}
		slices.Reverse(inside)
	}
	return barriers
}
