package spectral

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// confidence compares the chances that two random steps from a sample end in its own
// group and in the likeliest other. Every sample must have a group, and some weight.
func confidence(w affinity.Operator, groups []int, k int) []float64 {
	n, width, degrees := len(groups), min(k, 64), affinity.Degrees(w)
	own, other, chances, next := make([]float64, n), make([]float64, n), mat.NewDense(n, width, nil), mat.NewDense(n, width, nil)
	for first := 1; first <= k; first += width {
		chances.Zero()
		for i, group := range groups {
			if first <= group && group < first+width {
				chances.Set(i, group-first, 1)
			}
		}
		for range 2 {
			w.Mul(next, chances)
			chances, next = next, chances
			linalg.EachRow(chances, func(i int, row []float64) { floats.Scale(1/degrees[i], row) })
		}
		linalg.EachRow(chances, func(i int, row []float64) {
			if j := groups[i] - first; 0 <= j && j < width {
				own[i], row[j] = row[j], 0
			}
			other[i] = max(other[i], floats.Max(row))
		})
	}
	for i := range own {
		own[i] = max(0, own[i]-other[i]) / max(own[i], 0x1p-1000)
	}
	return own
}
