package separate

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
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
	// errors are the pictures less coefficients · basis.
	errors      matrix
	comparisons []comparison
	// inverses has a row for each cell: the inverse of the normal matrix that gave its basis.
	inverses kernel.Matrix[float64]
	// variances are those of each cell's noise in brightness, followed by those in colour.
	variances []float32
	// misfit is the geometric mean of the squared errors outside the masks, which a small object hardly changes.
	misfit float64
	// learnsSway leaves unmasked what only sways, so that it is learned as noise.
	learnsSway bool
}

func (r *Reduced) newFit() fit {
	f := fit{Reduced: r, weights: kernel.NewMatrix[float32](r.x.Rows, r.area())}
	copy(f.weights.Data, slices.Concat(r.seen...))
	return f
}

// contiguous finds a low-rank part and contiguous errors in turn, as in Zhou,
// Yang and Yu, "Moving Object Detection by Detecting Contiguous Outliers in the
// Low-Rank Representation" (2013). With rank 0 it chooses the rank.
func (r *Reduced) contiguous(ctx context.Context, rank int) (best fit, err error) {
	f := r.newFit()
	f.basis = kernel.NewMatrix[float32](1, r.x.Cols)
	f.basis.Data = quantiles(r.x, 0.5)
	for round := range 2 + rounds {
		if round > 1 {
			f.removeGhosts()
		}
		f.project()
		f.variances = f.usualNoise()
		f.mask()
	}
	// Until now, a person who sways in the basis would have been taken for a tree.
	f.variances, f.learnsSway = f.quietNoise(), true
	f.mask()
	for ctx.Err() == nil {
		for range rounds {
			f.regress()
			f.project()
			f.estimateNoise()
			f.mask()
		}
		f.measure()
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
	f.setErrors(kernel.Clone[float32](linalg.View(e).T()))
	f.variances = f.usualNoise()
	f.mask()
	clean := r.X()
	clean.Sub(clean, e)
	svd, err := linalg.SVD(clean)
	if err != nil || svd.Values == nil {
		return f, cmp.Or(err, errors.New("the method left no low-rank part: raise its lambda"))
	}
	if rank == 0 {
		noise := math.Sqrt(float64(f.variances[0]+r.floor(median(r.x.Data)))) * (math.Sqrt(float64(r.x.Rows)) + math.Sqrt(float64(r.x.Cols)))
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
	f.errors, f.comparisons = errors, make([]comparison, f.x.Rows)
	work.For(f.x.Rows, func(t int) { f.comparisons[t] = compare(f.x.Row(t), errors.Row(t), f.seen[t], f.cells.X) })
}

// freedom is the share of the noise that is left in the errors.
func (f *fit) freedom() float32 { return 1 - float32(f.basis.Rows)/float32(f.x.Rows) }

// measure sets misfit.
func (f *fit) measure() {
	logs, least := make([]float64, f.x.Rows), f.grain*f.grain/4
	work.For(f.x.Rows, func(t int) {
		squares, weights := f.comparisons[t].squares, f.weights.Row(t)
		for p, weight := range weights {
			logs[t] += float64(weight) * math.Log(float64((squares[p]+squares[f.area()+p])/f.freedom()+least))
		}
	})
	f.misfit = math.Exp(floats.Sum(logs) / kernel.SumAbs(f.weights.Data))
}

// usualNoise gives all cells the median squared error as their variance.
func (f *fit) usualNoise() (variances []float32) {
	usual := make([]float32, f.x.Rows)
	for part := range 2 {
		work.For(f.x.Rows, func(t int) {
			usual[t] = medianOf(f.seen[t], func(p int) float32 { return f.comparisons[t].squares[part*f.area()+p] })
		})
		variances = append(variances, slices.Repeat([]float32{median(usual) / f.freedom()}, f.area())...)
	}
	return variances
}

// quietNoise gives each cell the variance around it in its quietest pictures.
// Otherwise leaves would be masked from the start, and their noise never be learned.
func (f *fit) quietNoise() []float32 {
	const blur, quietest = 1.5, 0.05
	local, area := kernel.NewMatrix[float32](f.x.Rows, 2*f.area()), f.area()
	work.For(f.x.Rows, func(t int) {
		for from := 0; from < local.Cols; from += area {
			copy(local.Row(t)[from:], plane.Blur(f.comparisons[t].squares[from:from+area], f.cells.X, blur))
		}
	})
	variances := quantiles(local, quietest)
	kernel.AddScaled(variances, f.variances, 1, variances)
	return variances
}

// estimateNoise gives each cell its own variance, so that leaves or water are no foreground.
func (f *fit) estimateNoise() {
	area := f.area()
	f.variances = f.usualNoise()
	kernel.Scale(f.variances, priorPictures, f.variances)
	counts, weighted := slices.Repeat([]float32{priorPictures}, area), make([]float32, 2*area)
	for t, c := range f.comparisons {
		kernel.Multiply(weighted[:area], c.squares, f.weights.Row(t))
		kernel.Multiply(weighted[area:], c.squares[area:], f.weights.Row(t))
		kernel.AddScaled(f.variances, f.variances, 1, weighted)
		kernel.AddScaled(counts, counts, f.freedom(), f.weights.Row(t))
	}
	for j := range f.variances {
		f.variances[j] /= counts[j%area]
	}
}

func (f *fit) mask() {
	f.weights = kernel.NewMatrix[float32](f.x.Rows, f.area())
	work.For(f.x.Rows, func(t int) { copy(f.weights.Row(t), f.weigh(f.comparisons[t], f.variances, f.learnsSway)) })
}

// raiseRank adds the leading direction of the unmasked errors, if there are any.
func (f *fit) raiseRank() (bool, error) {
	scaled := kernel.NewMatrix[float32](f.x.Rows, f.x.Cols)
	work.For(f.x.Rows, func(t int) {
		for p, weight := range f.weights.Row(t) {
			weight /= float32(math.Sqrt(float64(f.variances[p] + f.floor(f.comparisons[t].clean[p]))))
			for j := p; j < f.x.Cols; j += f.area() {
				scaled.Row(t)[j] = weight * f.errors.Row(t)[j]
			}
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
