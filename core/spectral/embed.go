package spectral

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/linalg"
)

// within returns those of samples that the ascending list holds, or all of
// them if it is nil.
func within(list, samples []int) []int {
	if list == nil {
		return samples
	}
	return slices.DeleteFunc(slices.Clone(samples), func(i int) bool {
		_, found := slices.BinarySearch(list, i)
		return !found
	})
}

// connected lists those of samples that have some weight towards the others.
func connected(w affinity.Operator, samples []int) []int {
	if len(samples) == 0 {
		return nil
	}
	degrees := affinity.Degrees(affinity.Subset(w, samples))
	negligible := linalg.Epsilon * floats.Max(degrees)
	var linked []int
	for i, degree := range degrees {
		if degree > negligible {
			linked = append(linked, samples[i])
		}
	}
	return linked
}

// embedding places each included sample that can be placed. An anchor takes its
// row of the first k vectors; any other sample takes the weighted mean of the
// anchors that it is linked to.
//
// In a neighbour graph an anchor weighs by the squared length of its row. Those
// of a true group add up to 1 whatever its size, while samples that lie between
// groups have short rows, and so form no group of their own.
func embedding(w affinity.Operator, vectors *mat.Dense, k int, anchors, included []int) cloud {
	known, spread := mat.NewDense(w.Size(), k, nil), mat.NewDense(w.Size(), k, nil)
	weights := slices.Repeat([]float64{float64(k) / float64(len(anchors))}, w.Size())
	isGraph := affinity.Describe(w).Neighbours > 0
	for i, sample := range anchors {
		row := known.RawRowView(sample)
		copy(row, vectors.RawRowView(i))
		if isGraph {
			weights[sample] = floats.Dot(row, row)
		}
		normalize(row, 2)
	}
	if len(anchors) < len(included) {
		w.Mul(spread, known)
	}
	var (
		samples []int
		points  = make([]float64, 0, k*len(included))
	)
	for _, sample := range included {
		point := known.RawRowView(sample)
		if _, isAnchor := slices.BinarySearch(anchors, sample); !isAnchor {
			if point = spread.RawRowView(sample); !normalize(point, 2) {
				continue
			}
		}
		samples, points = append(samples, sample), append(points, point...)
	}
	return cloud{samples, mat.NewDense(len(samples), k, points), pick(weights, samples)}
}

func pick[T any](values []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = values[index]
	}
	return picked
}

// normalize scales v to unit norm of the given order, unless it is zero.
func normalize(v []float64, order float64) (scaled bool) {
	norm := floats.Norm(v, order)
	if norm < 0x1p-1000 {
		return false
	}
	floats.Scale(1/norm, v)
	return true
}
