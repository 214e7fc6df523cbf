package saliency

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// colorGain weighs a difference of hue against one of lightness, which shading
// alone can cause.
var colorGain = color{1, 2, 2}

// Colors describes each patch by how its colour differs from its surroundings,
// at four scales. As in Edges and Layout, patches are columns, in reading order,
// and their root mean square length is 1 unless all are zero.
func (s *Scene) Colors() *mat.Dense {
	sigmas := []float64{0.5, 1, 2, 4} // patches
	contrasts := mat.NewDense(s.Patches(), len(colorGain)*len(sigmas), nil)
	for c, gain := range colorGain {
		channel := make([]float32, s.Patches())
		for i, mean := range s.means.colors {
			channel[i] = gain * (mean[c] - s.means.colors[0][c]) // So that flat is exactly zero.
		}
		center := channel
		for k, sigma := range sigmas {
			surround := plane.Blur(channel, s.across, sigma)
			for i := range center {
				contrasts.Set(i, c*len(sigmas)+k, float64(center[i]-surround[i]))
			}
			center = surround
		}
	}
	return samples(contrasts)
}

// Edges describes each patch by the strength of the gradients in each of its
// quarters, in six orientations.
func (s *Scene) Edges() *mat.Dense {
	const orientations = 6
	cells := plane.Orientations(s.light, s.across*patchSide, patchSide/2, orientations)
	strengths := make([]float64, 0, len(cells))
	for i := range s.Patches() {
		upper := i/s.across*4*s.across + i%s.across*2
		for _, left := range [2]int{upper, upper + 2*s.across} {
			strengths = append(strengths, cells[left*orientations:][:2*orientations]...)
		}
	}
	// Roots make the Euclidean distance between histograms the Hellinger distance.
	for i, strength := range strengths {
		strengths[i] = math.Sqrt(strength)
	}
	return samples(mat.NewDense(s.Patches(), 4*orientations, strengths))
}

// Layout describes each patch by a small picture of it and its surroundings,
// twice as wide as the patch: 4 × 4 in lightness and 2 × 2 in colour, less that
// picture's own mean.
func (s *Scene) Layout() *mat.Dense {
	views := mat.NewDense(s.Patches(), 16+2*4, nil)
	for i := range s.Patches() {
		view, left, top := views.RawRowView(i), i%s.across*2-1, i/s.across*2-1
		for k := range 16 {
			c, quarter := s.coarse.at(left+k%4, top+k/4), k/8*2+k%4/2
			view[k] = float64(c[0])
			view[16+quarter] += float64(colorGain[1]*c[1]) / 2
			view[20+quarter] += float64(colorGain[2]*c[2]) / 2
		}
		for _, channel := range [][]float64{view[:16], view[16:20], view[20:]} {
			floats.AddConst(-floats.Sum(channel)/float64(len(channel)), channel)
		}
	}
	return samples(views)
}

// samples turns a row for each patch into scaled columns.
func samples(rows *mat.Dense) *mat.Dense {
	raw, scale := rows.RawMatrix(), 0.0
	if length := math.Sqrt(floats.Dot(raw.Data, raw.Data) / float64(raw.Rows)); length > plane.Rounding {
		scale = 1 / length
	}
	floats.Scale(scale, raw.Data)
	return linalg.Transposed(rows)
}
