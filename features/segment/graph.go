package segment

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// Graph weighs every pair of superpixels that share a colour by the cosine of their
// columns of profiles, such as an LRR's coefficients. Two that touch have a second,
// far larger weight, which also falls with the contrast along their border.
func (s *Superpixels) Graph(profiles *mat.Dense) (*mat.Dense, error) {
	if _, n := profiles.Dims(); n != s.Len() || !linalg.IsFinite(profiles) {
		return nil, fmt.Errorf("the profiles must be %d columns of finite numbers, one for each superpixel", s.Len())
	}
	profiles = unit(profiles)
	cosines := linalg.Product(profiles.T(), profiles)
	colors := s.Colors()
	overlaps := linalg.Product(colors.T(), colors)
	weights := mat.NewDense(s.Len(), s.Len(), nil)
	weights.Apply(func(i, j int, cosine float64) float64 {
		if overlaps.At(i, j) < rules.overlap {
			return 0
		}
		return rules.far * s.areas[i] * s.areas[j] * math.Pow(max(cosine, 0), 4)
	}, cosines)

	borders, total := s.borders(), 0.0
	for _, b := range borders {
		total += b.length
	}
	for pair, b := range borders {
		i, j := pair[0], pair[1]
		barrier := rules.difference*(1-cosines.At(i, j)) + rules.contour*math.Sqrt(b.contour/b.length) + rules.step*math.Sqrt(b.step/b.length)
		weight := weights.At(i, j) + b.length*float64(len(borders))/total*math.Exp(rules.open-barrier)
		weights.Set(i, j, weight)
		weights.Set(j, i, weight)
	}
	return weights, nil
}

// border sums over the pairs of pixels at which two superpixels touch: their
// number, their contours, and their steps in colour.
type border struct{ length, contour, step float64 }

// eachContact visits the neighbouring pixels that belong to different superpixels.
func (s *Superpixels) eachContact(visit func(p, q int)) {
	for p, k := range s.owner {
		if q := p + 1; q%s.width > 0 && s.owner[q] != k {
			visit(p, q)
		}
		if q := p + s.width; q < len(s.owner) && s.owner[q] != k {
			visit(p, q)
		}
	}
}

// borders are keyed by their two superpixels, the lower first.
func (s *Superpixels) borders() map[[2]int]border {
	borders, contours := map[[2]int]border{}, s.contours()
	s.eachContact(func(p, q int) {
		var squares float32
		for _, pix := range s.lab {
			squares += (pix[p] - pix[q]) * (pix[p] - pix[q])
		}
		pair := [2]int{min(s.owner[p], s.owner[q]), max(s.owner[p], s.owner[q])}
		b := borders[pair]
		borders[pair] = border{b.length + 1, b.contour + float64(contours[p]+contours[q])/2, b.step + math.Sqrt(float64(squares))}
	})
	return borders
}

// contours returns how fast the histogram of the colours around each pixel
// changes, with the picture's side as the unit. Unlike the gradient of the colours, it
// is low within a texture (Martin, Fowlkes and Malik 2004).
func (s *Superpixels) contours() []float32 {
	const noise = 1e-3 // keeps the root of a rare colour from being steep
	side, contours := math.Sqrt(float64(len(s.owner))), make([]float32, len(s.owner))
	for _, shares := range s.palette {
		roots := plane.Blur(shares, s.width, rules.contourWidth*side)
		for i := range roots {
			roots[i] += noise
		}
		kernel.Sqrt(roots)
		dx, dy := s.gradient(roots)
		for i := range contours {
			contours[i] += dx[i]*dx[i] + dy[i]*dy[i]
		}
	}
	kernel.Sqrt(contours)
	kernel.Scale(contours, float32(side), contours)
	return contours
}
