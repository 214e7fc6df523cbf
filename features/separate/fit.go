package separate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const (
	// rounds is how often the basis and the masks are renewed at one rank.
	rounds = 3
	// The rank rises while that leaves under rankGain of the misfit, up to
	// maxRank and to one for every picturesPerRank.
	rankGain                 = 0.9
	maxRank, picturesPerRank = 32, 3
	// A cell's variance is drawn to the usual one as if by this many pictures.
	priorPictures = 2
)

// fit is a low-rank model of the reduced pictures, outside their masks. A step
// replaces its fields and never changes them, so a copy keeps an earlier state.
type fit struct {
	*Reduced
	// coefficients and weights have a row for each picture.
	coefficients, basis, weights matrix
	// errors are the pictures less coefficients · basis, and squares their mean squares over the channels.
	errors, squares matrix
	// inverses has a row for each cell: the inverse of the normal matrix that gave its basis.
	inverses kernel.Matrix[float64]
	// variances are those of each cell's noise.
	variances []float32
	// misfit is the geometric mean of the pictures' median squared errors, which
	// only a change over most of a picture can lower.
	misfit float64
}

// floor is the variance that is added to all noise.
func (r *Reduced) floor() float32 {
	span := max(r.high-r.low, 1e-3*max(r.high, -r.low), 1e-15)
	return leastNoise * span * leastNoise * span
}

func (r *Reduced) newFit() fit {
	f := fit{Reduced: r, weights: kernel.NewMatrix[float32](r.x.Rows, r.area())}
	for i := range f.weights.Data {
		f.weights.Data[i] = 1
	}
	return f
}

// contiguous finds a low-rank part and contiguous errors in turn, as in Zhou,
// Yang and Yu, "Moving Object Detection by Detecting Contiguous Outliers in the
// Low-Rank Representation" (2013). With rank 0 it chooses the rank.
func (r *Reduced) contiguous(ctx context.Context, rank int) (best fit, err error) {
	f := r.newFit()
	f.basis = kernel.NewMatrix[float32](1, r.x.Cols)
	work.For(r.x.Cols, func(j int) {
		column := make([]float32, r.x.Rows)
		for t := range column {
			column[t] = r.x.Row(t)[j]
		}
		f.basis.Data[j] = median(column)
	})
	for round := range 2 + rounds {
		if round > 1 {
			f.removeGhosts()
		}
		f.project()
		f.variances = slices.Repeat([]float32{f.measure() + r.floor()}, r.area())
		f.mask()
	}
	for ctx.Err() == nil {
		for range rounds {
			f.regress()
			f.project()
			f.estimateNoise()
			f.mask()
		}
		switch {
		case f.basis.Rows == rank:
			return f, nil
		case rank == 0 && f.basis.Rows > 1 && f.misfit > rankGain*best.misfit:
			return best, nil
		case rank == 0 && f.basis.Rows >= min(maxRank, r.x.Rows/picturesPerRank):
			return f, nil
		}
		best = f
		if grew, err := f.raiseRank(); !grew {
			return best, err
		}
	}
	return best, ctx.Err()
}

// ofError takes the low-rank part and the masks from another method's error.
// With rank 0 it keeps the directions that stand above the noise.
func (r *Reduced) ofError(e *mat.Dense, rank int) (fit, error) {
	f := r.newFit()
	if rows, columns := e.Dims(); rows != r.x.Cols || columns != r.x.Rows || !linalg.IsFinite(e) {
		return f, fmt.Errorf("the error must be %d × %d finite numbers, as X is", r.x.Cols, r.x.Rows)
	}
	f.setErrors(kernel.Clone[float32](linalg.View(e).T()))
	f.variances = slices.Repeat([]float32{f.measure() + r.floor()}, r.area())
	f.mask()
	clean := r.X()
	clean.Sub(clean, e)
	svd, err := linalg.SVD(clean)
	if err != nil || svd.Values == nil {
		return f, cmp.Or(err, errors.New("the method left no low-rank part: raise its lambda"))
	}
	if rank == 0 {
		noise := math.Sqrt(float64(f.variances[0])) * (math.Sqrt(float64(r.x.Rows)) + math.Sqrt(float64(r.x.Cols)))
		rank = max(1, min(linalg.CountAbove(svd.Values, noise), maxRank, r.x.Rows/picturesPerRank))
	}
	f.coefficients = kernel.Clone[float32](linalg.View(svd.Truncated(rank).Right))
	f.regress()
	f.project()
	f.estimateNoise()
	return f, nil
}

// project finds each picture's coefficients and errors.
func (f *fit) project() {
	f.coefficients = kernel.NewMatrix[float32](f.x.Rows, f.basis.Rows)
	errors := kernel.NewMatrix[float32](f.x.Rows, f.x.Cols)
	work.For(f.x.Rows, func(t int) {
		project(f.coefficients.Row(t), f.x.Row(t), f.weights.Row(t), f.basis)
		subtract(errors.Row(t), f.x.Row(t), f.coefficients.Row(t), f.basis)
	})
	f.setErrors(errors)
}

func (f *fit) setErrors(errors matrix) {
	f.errors, f.squares = errors, kernel.NewMatrix[float32](f.x.Rows, f.area())
	work.For(f.x.Rows, func(t int) { copy(f.squares.Row(t), meanSquares(errors.Row(t), f.area())) })
}

// freedom is the share of the noise that is left in the errors.
func (f *fit) freedom() float32 { return 1 - float32(f.basis.Rows)/float32(f.x.Rows) }

// measure sets misfit, and returns the usual squared error.
func (f *fit) measure() float32 {
	medians := make([]float32, f.x.Rows)
	work.For(f.x.Rows, func(t int) { medians[t] = median(f.squares.Row(t)) / f.freedom() })
	var logs float64
	for _, m := range medians {
		logs += math.Log(float64(m + f.floor()/4))
	}
	f.misfit = math.Exp(logs / float64(len(medians)))
	return median(medians)
}

// estimateNoise gives each cell its own variance, so that leaves or water are no foreground.
func (f *fit) estimateNoise() {
	usual := f.measure()
	f.variances = make([]float32, f.area())
	counts := make([]float32, f.area())
	for t := range f.x.Rows {
		for p, weight := range f.weights.Row(t) {
			f.variances[p] += weight * f.squares.Row(t)[p]
			counts[p] += weight
		}
	}
	floor := f.floor()
	for p, count := range counts {
		f.variances[p] = (f.variances[p]+priorPictures*usual)/(count*f.freedom()+priorPictures) + floor
	}
}

func (f *fit) mask() {
	f.weights = kernel.NewMatrix[float32](f.x.Rows, f.area())
	work.For(f.x.Rows, func(t int) { f.weigh(f.weights.Row(t), f.squares.Row(t), f.variances) })
}

// raiseRank adds the leading direction of the unmasked errors, if there are any.
func (f *fit) raiseRank() (bool, error) {
	scaled := kernel.NewMatrix[float32](f.x.Rows, f.x.Cols)
	work.For(f.x.Rows, func(t int) {
		for j, e := range f.errors.Row(t) {
			p := j % f.area()
			scaled.Row(t)[j] = e * f.weights.Row(t)[p] / float32(math.Sqrt(float64(f.variances[p])))
		}
	})
	leading, err := linalg.PartialSVD(linalg.Dense(kernel.Clone[float64](kernel.Product(scaled, scaled.T()))), linalg.SVDSettings{Rank: 1})
	if leading.Values == nil {
		return false, err
	}
	wider := kernel.NewMatrix[float32](f.x.Rows, f.basis.Rows+1)
	for t := range wider.Rows {
		wider.Row(t)[copy(wider.Row(t), f.coefficients.Row(t))] = float32(leading.Left.At(t, 0))
	}
	f.coefficients = wider
	return true, nil
}
