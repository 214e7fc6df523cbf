package synth

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

func drawBases(s Settings) []*mat.Dense {
	random := work.Rand(s.Seed, "synth bases", 0)
	rotate := rotation{random: random}
	bases := make([]*mat.Dense, s.Subspaces)
	var basis frame
	for i := range bases {
		var next frame
		bases[i] = mat.NewDense(s.Features, s.Dimension, nil)
		for k := range s.Dimension {
			if s.Rotated && i > 0 {
				next = append(next, rotate.apply(basis[k]))
			} else {
				next.grow(s.Features, random)
			}
			bases[i].SetCol(k, next[k])
		}
		basis = next
	}
	return bases
}

// frame is a list of orthonormal vectors.
type frame [][]float64

// extend adds the direction of v that the frame lacks, if there is one. It
// overwrites v.
func (f *frame) extend(v []float64) bool {
	const negligible = 1e-10
	// The second pass removes what rounding left after the first.
	for range 2 {
		for _, u := range *f {
			floats.AddScaled(v, -floats.Dot(u, v), u)
		}
	}
	length := floats.Norm(v, 2)
	if length < negligible {
		return false
	}
	floats.Scale(1/length, v)
	*f = append(*f, v)
	return true
}

// grow adds a uniformly random direction.
func (f *frame) grow(features int, random *rand.Rand) {
	v := make([]float64, features)
	for added := false; !added; added = f.extend(v) {
		for i := range v {
			v[i] = random.NormFloat64()
		}
	}
}

// rotation is a uniformly random orthogonal map that is drawn only on the
// directions that it is applied to, which avoids a features × features matrix.
type rotation struct {
	from, to frame
	random   *rand.Rand
}

func (r *rotation) apply(v []float64) []float64 {
	if r.from.extend(slices.Clone(v)) {
		r.to.grow(len(v), r.random)
	}
	image := make([]float64, len(v))
	for k, u := range r.from {
		floats.AddScaled(image, floats.Dot(u, v), r.to[k])
	}
	return image
}
