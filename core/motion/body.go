package motion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// body is a Gaussian fitted to the steps of a group of tracks under a conjugate
// prior. Its covariance is full, so it also fits a planar or perspective motion.
type body struct {
	tracks int
	mean   []float64
	// axes factor the centred tracks; ridge is added to their scatter.
	axes  linalg.Factors
	ridge float64
}

// distances returns the squared Mahalanobis distance of each column of x under
// the scatter, and the scatter's log determinant.
func (b body) distances(x *mat.Dense) (squared []float64, logDet float64) {
	offsets := mat.DenseCopyOf(x)
	for i, mean := range b.mean {
		floats.AddConst(-mean, offsets.RawRowView(i))
	}
	_, n := x.Dims()
	squared, logDet = make([]float64, n), float64(len(b.mean))*math.Log(b.ridge)
	if len(b.axes.Values) > 0 {
		along := linalg.Product(b.axes.Left.T(), offsets)
		linalg.AddProduct(offsets, -1, b.axes.Left, along)
		for i, s := range b.axes.Values {
			logDet += math.Log1p(s * s / b.ridge)
			for j, a := range along.RawRowView(i) {
				squared[j] += a * a / (s*s + b.ridge)
			}
		}
	}
	for j, off := range linalg.ColumnNorms(offsets) {
		squared[j] += off * off / b.ridge
	}
	return squared, logDet
}

// surprise is minus the log of the Student's t density that the body predicts
// for a new track, weighted by the body's tracks, up to a constant.
func (b body) surprise(squared, logDet float64) float64 {
	m, d := float64(b.tracks), float64(len(b.mean))
	freedom := m + 1
	upper, _ := math.Lgamma((freedom + d) / 2)
	lower, _ := math.Lgamma(freedom / 2)
	return ((freedom+d)*math.Log1p(squared*m/(m+1))+logDet+d*math.Log1p(1/m))/2 - upper + lower - math.Log(m)
}

// heldOut is surprise for one of the body's own tracks, had the body been
// fitted without it. Both scatters differ by one outer product.
func (b body) heldOut(squared, logDet float64) float64 {
	m := float64(b.tracks)
	left := max(1-squared*m/(m-1), 1e-12)
	b.tracks--
	return b.surprise((1/left-1)*m/(m-1), logDet+math.Log(left))
}

// within returns the body as seen in some frames only.
func (b body) within(frames []int) (part body, err error) {
	seen := func(moves *mat.Dense) *mat.Dense {
		for i := 2; i < len(b.mean); i++ {
			floats.Add(moves.RawRowView(i), moves.RawRowView(i-2))
		}
		return steps(moves, frames)
	}
	part = body{tracks: b.tracks, ridge: b.ridge}
	part.mean = seen(mat.NewDense(len(b.mean), 1, slices.Clone(b.mean))).RawMatrix().Data
	if len(b.axes.Values) > 0 {
		part.axes, err = linalg.SVD(seen(linalg.ScaledColumns(b.axes.Left, b.axes.Values)))
	}
	return part, err
}

func fitBody(x *mat.Dense) (b body, err error) {
	offsets := mat.DenseCopyOf(x)
	rows, n := x.Dims()
	for i := range rows {
		b.mean = append(b.mean, stat.Mean(x.RawRowView(i), nil))
		floats.AddConst(-b.mean[i], offsets.RawRowView(i))
	}
	b.tracks = n
	b.axes, err = linalg.PartialSVD(offsets, linalg.SVDSettings{Skew: 1e-7})
	return b, err
}
