package threshold

import (
	"math"
	"slices"
)

// Calibration holds, in ascending order, the scores that known good samples got
// while each was held out of what scored it. It gives conformal p-values
// (Vovk, Gammerman and Shafer 2005), which are valid for any kind of score if
// new good samples are drawn as these were.
type Calibration []float64

// Calibrate takes at least one held-out score.
func Calibrate(heldOut []float64) Calibration { return slices.Sorted(slices.Values(heldOut)) }

// PValue bounds the chance that a good sample scores this high.
func (c Calibration) PValue(score float64) float64 {
	below, _ := slices.BinarySearch(c, score)
	return float64(len(c)-below+1) / float64(len(c)+1)
}

// Above bounds the share of good samples that score above a cut.
func (c Calibration) Above(cut float64) float64 { return c.PValue(math.Nextafter(cut, math.Inf(1))) }

// Cut returns the score above which the p-value is at most rate, and the rate
// that this holds: the one asked for or, with too few samples, 1/(n + 1).
func (c Calibration) Cut(rate float64) (cut, held float64) {
	n := len(c)
	allowed := int(math.Floor(rate*float64(n+1) + 1e-9))
	return c[n-min(n, max(1, allowed))], max(rate, 1/float64(n+1))
}

// RobustCut is [Calibration.Cut], unless that rests on a few scores which stand
// apart: above usual, and well above the next lower one. It then lies just below
// those, so that a few odd samples among the good do not hide every bad one.
func (c Calibration) RobustCut(rate, usual float64) float64 {
	const mostOdd, apart = 5, 1.5
	cut, _ := c.Cut(rate)
	for i := max(1, len(c)-min(mostOdd, (len(c)+9)/10)); i < len(c); i++ {
		if c[i] > max(usual, apart*c[i-1]) {
			return min(cut, max(usual, c[i-1]))
		}
	}
	return cut
}
