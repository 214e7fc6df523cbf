// Package checks finds the faults that a subspace does not show, such as a
// sample's size or sign, or a picture's blur, and names them. Each check learns
// what is usual in a set, and judges a sample against that set's own spread.
package checks

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Fault names what a check finds.
type Fault string

// The faults of pictures, and then of other samples.
const (
	Blank       Fault = "blank"
	Negative    Fault = "negative"
	TooDark     Fault = "too dark"
	TooBright   Fault = "too bright"
	Shifted     Fault = "shifted"
	Clipped     Fault = "clipped highlights"
	Blurred     Fault = "blurred"
	OtherColor  Fault = "another colour"
	LowContrast Fault = "low contrast"
	Local       Fault = "local difference"
	Noisy       Fault = "noisy"

	OppositeSign Fault = "opposite sign"
	TooSmall     Fault = "too small"
	TooLarge     Fault = "too large"
)

// Finding is the result of all checks on one sample.
type Finding struct {
	// Excess is the greatest deviation, as a multiple of its limit. Above 1, the
	// sample has a Fault: that of the first check that it fails.
	Excess float64
	Fault  Fault
	// Place says where a local difference is.
	Place string
}

// String gives the fault with its place, or "".
func (f Finding) String() string {
	if f.Fault == Local {
		return string(f.Fault) + " at " + f.Place
	}
	return string(f.Fault)
}

// add enters a check's excess. Its sign chooses between two faults, and an
// empty one is not checked.
func (f *Finding) add(excess float64, below, above Fault) {
	fault := above
	if excess < 0 {
		fault, excess = below, -excess
	}
	if fault == "" {
		return
	}
	if f.Excess = max(f.Excess, excess); excess > 1 && f.Fault == "" {
		f.Fault = fault
	}
}

var settings = struct {
	// A measure may lie so many standard deviations from its median. A set of n
	// samples multiplies that by 1 + margin/n.
	deviations, margin float64
	// A sample is opposite if its cosine to the usual one is below -opposite.
	opposite float64
	// leastChange is the change in a logarithm that is never a fault, and
	// leastShift the same for a shift, in pixels of a sketch.
	leastChange, leastShift float64
	// Nor is a change of so many times the squared sine between a picture and the usual
	// one, beyond the set's own: a picture of something else may differ in any way.
	unlikeness float64
	// leastClipped is the same for the share of pixels at the top.
	leastClipped float64
	// Pictures whose median cosine to the usual one is below this share no scene, and so have no shift.
	leastLikeness float64
	// leastSpread is a pixel's least standard deviation, relative to the contrast.
	leastSpread float64
	// pictures is the most that are learned from.
	pictures int
}{deviations: 6, margin: 5, opposite: 0.5, leastChange: 0.1, leastShift: 0.5, unlikeness: 2, leastClipped: 0.25, leastLikeness: 0.4, leastSpread: 0.02, pictures: 128}

// Usual is the range of a measure in a set.
type Usual struct {
	Median float64 `json:"median"`
	// Reach is how far from the median a value may lie.
	Reach float64 `json:"reach"`
}

// learnUsual disregards the given share of the values at each end. Of the two
// sides, the wider gives the spread.
func learnUsual(values []float64, tail float64) Usual {
	median := linalg.Median(values)
	side := max(median-linalg.Quantile(values, tail), linalg.Quantile(values, 1-tail)-median)
	deviation := side / distuv.UnitNormal.Quantile(1-tail)
	return Usual{median, settings.deviations * deviation * (1 + settings.margin/float64(len(values)))}
}

// excess is negative below the median. The limit is at least leastReach. A
// measure that was not learned has none.
func (u *Usual) excess(value, leastReach float64) float64 {
	if u == nil {
		return 0
	}
	return (value - u.Median) / max(u.Reach, leastReach)
}

// oppositeLimit takes a set's cosines to its usual sample. If a tenth of them
// are negative, the limit grows, and soon passes 1, which no sample can fail.
func oppositeLimit(cosines []float64) float64 {
	return settings.opposite + settings.deviations*max(0, -linalg.Quantile(cosines, 0.1))
}

// logOf keeps the logarithm of zero finite.
func logOf(value float64) float64 { return math.Log(max(value, math.SmallestNonzeroFloat64)) }
