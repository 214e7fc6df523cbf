package lrr

import (
	"math"

	"gonum.org/v1/gonum/stat"
)

// balance adapts ρ to a slow run. The gap has two parts, above and below the
// Lagrangian: a larger ρ reduces the primal part, and a smaller one the dual.
type balance struct {
	// logRatios compare the parts since the last decision.
	logRatios            []float64
	firstGap, lastGap    float64
	firstRho, lastChange float64
	reversals            int
}

func (b *balance) observe(primalPart, dualPart float64) {
	gap := primalPart + dualPart
	if !(gap > 0) {
		return
	}
	if b.lastGap = gap; len(b.logRatios) == 0 {
		b.firstGap = gap
	}
	floor := 1e-3 * gap
	b.logRatios = append(b.logRatios, math.Log(max(primalPart, floor)/max(dualPart, floor)))
}

// next returns the next ρ. Each reversal lengthens the wait for the
// next decision, so that the iteration settles.
func (b *balance) next(rho float64) float64 {
	const (
		usualRatio     = 0.3
		sufficientFall = 30 // ρ stays if the gap fell by this factor
	)
	wait := int(6 * math.Pow(1.5, float64(b.reversals)))
	if len(b.logRatios) < wait {
		return rho
	}
	// The first half is still affected by the last change.
	ratio := math.Exp(stat.Mean(b.logRatios[wait/2:], nil)) / usualRatio
	band := 4.0
	if b.lastGap > 0.8*b.firstGap {
		band = 1.5 // the run has stalled, so change ρ more readily
	}
	if b.logRatios = b.logRatios[:0]; b.lastGap < b.firstGap/sufficientFall || ratio < band && ratio > 1/band {
		return rho
	}
	factor := min(max(math.Sqrt(ratio), 0.5), 3)
	if b.lastChange*(factor-1) < 0 {
		b.reversals++
	}
	b.lastChange = factor - 1
	return min(max(rho*factor, b.firstRho/1e4), b.firstRho*1e4)
}
