// Package auto chooses from the data what a user would otherwise have to tune
// or to clean by hand: LRR's λ, the normalisation, and the blank and repeated
// samples that would mislead a fit. No choice depends on the data's units.
package auto

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/lrr"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Lambdas holds a weight of LRR's error term for each of its two uses.
type Lambdas struct {
	// Groups keeps every direction of the data that stands above its noise.
	Groups float64
	// Outliers is also too low for a single sample to get a direction of its own in Z.
	Outliers float64
}

// Lambda chooses λ for x, which must pass core.CheckData.
func Lambda(ctx context.Context, x *mat.Dense) (Lambdas, error) {
	return work.Interruptible(ctx, func() (Lambdas, error) { return chooseLambdas(x) })
}

func chooseLambdas(x *mat.Dense) (Lambdas, error) {
	d, n := x.Dims()
	x, scale := inRange(x)
	length := rootMeanSquareLength(x)
	if min(d, n) > lrr.LargeSide {
		// The solver will not take the whole spectrum either. Some features show its shape.
		d = lrr.LargeSide / 2
		x = linalg.SelectRows(x, work.Rand(0, "features for lambda", 0).Perm(x.RawMatrix().Rows)[:d])
	}
	e, err := energiesOf(x)
	if err != nil {
		return Lambdas{}, err
	}
	lambda := e.lambda()

	// A lone sample of unit length enters Z once λ reaches 1. Among unrelated
	// samples, chance gives a direction up to this much energy (Marchenko and Pastur 1967).
	chance := math.Pow(1+math.Sqrt(float64(n)/float64(d)), 2)
	forOutliers := min(lambda, max(0.4, min(0.7, 1.5/chance)))
	return Lambdas{Groups: lambda / length / scale, Outliers: forOutliers / length / scale}, nil
}

func rootMeanSquareLength(x *mat.Dense) float64 {
	return linalg.Norm(linalg.RowNorms(x)) / math.Sqrt(float64(x.RawMatrix().Cols))
}

// inRange returns x, divided by scale if its squares would overflow or vanish.
func inRange(x *mat.Dense) (scaled *mat.Dense, scale float64) {
	if scale = linalg.MaxAbs(x); scale == 0 || 1e-100 < scale && scale < 1e100 {
		return x, 1
	}
	scaled = new(mat.Dense)
	scaled.Apply(func(_, _ int, v float64) float64 { return v / scale }, x)
	return scaled, scale
}

// cutSettings place the energy below which directions count as noise.
var cutSettings = struct {
	// Noise sets the median singular value. Most of it stays below noiseReach
	// times that, and all of it below hardReach (Gavish and Donoho 2014).
	noiseReach, hardReach float64
	// Data that fills its space has no noise floor; it keeps its directions
	// because the errors may not be longer than this.
	longestError float64
	// Above this λ, the noise of single samples enters Z.
	highest float64
	// λ is this many times what keeps the first direction or, without noise, the last.
	margin float64
}{noiseReach: 1.6, hardReach: 2.858, longestError: 0.55, highest: 2, margin: 3}

// energies are the descending squared singular values of n samples, scaled so
// that the samples have a mean square length of 1.
//
// If all errors have about the length e, LRR drops the directions whose energy
// is below cut = e/λ and leaves cut/energy of each other one in E. So a cut
// gives e, and the two give λ.
type energies struct {
	values  []float64
	n, rank int
}

func (e energies) errorAt(cut float64) float64 {
	var sum float64
	for _, energy := range e.values[:e.rank] {
		sum += min(energy, cut*cut/energy)
	}
	return math.Sqrt(sum / float64(e.n))
}

// noiseCut returns the energy of reach times the median singular value of the
// noise, or 0 if there is no noise.
func (e energies) noiseCut(reach float64) float64 {
	median := noiseMedian(e.values, e.rank)
	if median >= e.rank {
		return 0
	}
	cut := reach * reach * e.values[median]
	for e.errorAt(cut) > cutSettings.longestError {
		cut *= 0.95
	}
	return cut
}

func (e energies) lambda() float64 {
	if cut := e.noiseCut(cutSettings.noiseReach); cut > 0 {
		// On a flat spectrum the cut gives the λ at which all of Z vanishes at once.
		return min(max(e.errorAt(cut)/cut, cutSettings.margin/e.values[0]), cutSettings.highest)
	}
	least := e.values[e.rank-1]
	return cutSettings.margin * e.errorAt(least) / least
}

// Rank counts the directions of x that stand above its noise.
func Rank(x *mat.Dense) (int, error) {
	x, _ = inRange(x)
	e, err := energiesOf(x)
	if err != nil {
		return 0, err
	}
	return max(1, linalg.CountAbove(e.values[:e.rank], e.noiseCut(cutSettings.hardReach))), nil
}

func energiesOf(x *mat.Dense) (energies, error) {
	d, n := x.Dims()
	var short mat.Matrix = x
	if d > n {
		short = x.T()
	}
	values, err := linalg.SymEigenvalues(linalg.Gram(short))
	if err != nil {
		return energies{}, err
	}
	if values[0] <= 0 {
		return energies{}, errors.New("the data are too nearly all zero to choose lambda: give one")
	}
	floats.Scale(float64(n)/floats.Sum(values), values)
	return energies{values, n, linalg.CountAbove(values, 1e-12*values[0])}, nil
}

// noiseMedian returns the position of the noise's median among the descending
// energies, of which rank are not zero. It is the middle of those, unless a
// flat signal runs past the middle and ends at a drop: the noise, if any, then
// lies beyond. Zeros after a steep decay only show that features are redundant.
// The first energy, that of the samples' mean, has no part in flatness.
func noiseMedian(energies []float64, rank int) int {
	const drop, flat = 8, 4
	count := len(energies)
	// Centring alone leaves one energy at zero, so a drop needs more beyond it.
	last := min(rank, count-max(min(2, 1+count/8), count/10))
	for i := max(1, rank/2); i <= last; i++ {
		if energies[i-1] > drop*energies[i] && flat*energies[i/2]*float64(i) > floats.Sum(energies[1:i]) {
			return (i + rank) / 2
		}
	}
	return rank / 2
}
