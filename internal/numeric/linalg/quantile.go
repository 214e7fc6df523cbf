package linalg

import (
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Median is the Quantile at one half.
func Median(values []float64) float64 { return Quantile(values, 0.5) }

// Quantile interpolates as NumPy does, in linear time. It is 0 if there are no
// values, and NaN if one is NaN.
func Quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	if slices.ContainsFunc(values, math.IsNaN) {
		return math.NaN()
	}
	values = slices.Clone(values)
	place, rest := math.Modf(share * float64(len(values)-1))
	below := quickselect(values, int(place))
	if rest == 0 {
		return below
	}
	above := slices.Min(values[int(place)+1:])
	return min(above, max(below, (1-rest)*below+rest*above))
}

// quickselect moves to values[k] what sorting would, with nothing smaller after it
// (Hoare's selection).
func quickselect(values []float64, k int) float64 {
	pivots := work.Rand(0, "pivots", 0)
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[low+pivots.IntN(high-low+1)], low, high
		for i <= j {
			switch {
			case values[i] < pivot:
				i++
			case values[j] > pivot:
				j--
			default:
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if k > j {
			low = i
		}
		if k < i {
			high = j
		}
	}
	return values[k]
}
