// Package threshold decides which outlier scores are too high. Each rule
// returns a cut δ, and [Above] flags the scores that exceed it.
package threshold

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Above flags the scores that exceed cut.
func Above(scores []float64, cut float64) []bool {
	flagged := make([]bool, len(scores))
	for i, score := range scores {
		flagged[i] = score > cut
	}
	return flagged
}

// Otsu returns the cut that leaves the least variance within its two sides
// (Otsu 1979), trying every split. It splits any scores that are not all
// equal, even those of a clean set.
func Otsu(scores []float64) float64 {
	if len(scores) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(scores))
	n, total := float64(len(sorted)), floats.Sum(sorted)
	cut, best, sum := sorted[len(sorted)-1], 0.0, 0.0
	for i, score := range sorted[:len(sorted)-1] {
		sum += score
		below := float64(i + 1)
		apart := math.Sqrt(below*(n-below)) * ((total-sum)/(n-below) - sum/below)
		if apart > best && sorted[i+1] > score {
			cut, best = (score+sorted[i+1])/2, apart
		}
	}
	return cut
}

// Top returns the cut that flags the given fraction of the scores, rounded to
// the nearest count. Scores that tie at the cut all stay unflagged.
func Top(scores []float64, fraction float64) float64 {
	if len(scores) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(scores))
	kept := len(sorted) - int(math.Round(max(0, fraction)*float64(len(sorted))))
	if kept <= 0 {
		return math.Nextafter(sorted[0], math.Inf(-1))
	}
	return sorted[kept-1]
}

// SupportCut is the least relative error that counts as not zero.
const SupportCut = 1e-4

// Relative divides each score by the length of its sample, a column of x. A
// sample of length 0 scores 0.
func Relative(scores []float64, x *mat.Dense) []float64 {
	relative := make([]float64, len(scores))
	for i, length := range linalg.ColumnNorms(x) {
		if length > 0 {
			relative[i] = scores[i] / length
		}
	}
	return relative
}

// Support flags the samples of x whose error, given by scores, is not zero to
// within rounding. It is the exact test for noise-free data, and flags
// everything in noisy data.
func Support(scores []float64, x *mat.Dense) []bool { return Above(Relative(scores, x), SupportCut) }
