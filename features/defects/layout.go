package defects

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// layout finds a part that is missing, extra or misplaced, all of whose patches
// look usual. It knows a few kinds of patch, and how much good pictures have of each.
type layout struct {
	Kinds array `json:"kinds"`
	// Low and High bound each kind's share in each patch.
	Low  array `json:"low"`
	High array `json:"high"`
	// Whole models the pictures' summaries.
	Whole subspace `json:"whole"`
}

// makeUp is what a layout compares of a picture.
type makeUp struct {
	// shares has a row for each kind, and a column for each patch.
	shares matrix
	// summary has the rows' means and two [spreads], none of which a shift or a turn changes.
	summary []float32
}

// centred returns a picture's patches less their mean, which takes out most of a change of light.
func centred(patches matrix) matrix {
	own := kernel.Clone[float32](patches)
	center(own)
	return own
}

func makeUpOf(patches, kinds matrix, across int) makeUp {
	patches = centred(patches)
	m := makeUp{kernel.Product(kinds, patches.T()), make([]float32, kinds.Rows)}
	squares, weights := make([]float64, kinds.Rows), make([]float64, kinds.Rows)
	for k := range squares {
		squares[k] = kernel.Dot(kinds.Row(k), kinds.Row(k))
	}
	for i := range patches.Rows {
		for k := range weights {
			weights[k] = 2*float64(m.shares.Row(k)[i]) - squares[k]
		}
		top, sum := slices.Max(weights), 0.0
		for k, weight := range weights {
			weights[k] = math.Exp((weight - top) / settings.kindVariance)
			sum += weights[k]
		}
		for k, weight := range weights {
			m.shares.Row(k)[i] = float32(weight / sum)
			m.summary[k] += float32(weight/sum) / float32(patches.Rows)
		}
	}
	for k := range kinds.Rows {
		kernel.Convert(m.shares.Row(k), smoothed(m.shares.Row(k), across))
	}
	m.summary = append(m.summary, spreads(patches, across)...)
	return m
}

// spreads returns the deviations of the patches' places along their two principal
// axes, in widths of the picture. A patch weighs its squared length.
func spreads(patches matrix, across int) []float32 {
	var mass, norms float64
	var sum, squares complex128
	for i := range patches.Rows {
		weight, x, y := kernel.Dot(patches.Row(i), patches.Row(i))+1e-3, float64(i%across)/float64(across), float64(i/across)/float64(across)
		mass, norms = mass+weight, norms+weight*(x*x+y*y)
		sum, squares = sum+complex(weight*x, weight*y), squares+complex(weight*(x*x-y*y), weight*2*x*y)
	}
	mean := sum / complex(mass, 0)
	total, gap := norms/mass-math.Pow(cmplx.Abs(mean), 2), cmplx.Abs(squares/complex(mass, 0)-mean*mean)
	return []float32{float32(math.Sqrt(max(total+gap, 0) / 2)), float32(math.Sqrt(max(total-gap, 0) / 2))}
}

// newLayout takes some originals, and then copies. A copy may have lost a part over its edge, so its summary does not count.
func newLayout(kinds matrix, pictures []makeUp, originals int) (l *layout, err error) {
	low, high := kernel.Clone[float32](pictures[0].shares), kernel.Clone[float32](pictures[0].shares)
	for _, own := range pictures {
		for i, share := range own.shares.Data {
			low.Data[i], high.Data[i] = min(low.Data[i], share), max(high.Data[i], share)
		}
	}
	summaries := kernel.NewMatrix[float32](originals, kinds.Rows+2)
	for i := range originals {
		copy(summaries.Row(i), pictures[i].summary)
	}
	l = &layout{array{Matrix: kinds}, array{Matrix: low}, array{Matrix: high}, subspace{Mean: array{Matrix: center(summaries)}}}
	covariance, n := kernel.Product(summaries.T(), summaries), float64(originals)
	kernel.Scale(covariance.Data, float32(1/n), covariance.Data)
	// Few pictures may agree by chance.
	least := settings.leastDeviation + 0.3/(n*n)
	l.Whole.Whitener.Matrix, err = whitener(covariance, least*least+trace(covariance)/(n*float64(covariance.Rows)))
	return l, err
}

// compare returns how far each patch, and the whole picture, is from the layout, on the scale of scores.
func (l *layout) compare(patches matrix, across int) (places []float64, whole float64) {
	own, places := makeUpOf(patches, l.Kinds.Matrix, across), make([]float64, patches.Rows)
	for i, share := range own.shares.Data {
		excess := float64(max(l.Low.Data[i]-share, share-l.High.Data[i], 0)) / settings.placeChange
		places[i%len(places)] = max(places[i%len(places)], excess*excess)
	}
	summary := kernel.NewMatrix[float32](1, len(own.summary))
	kernel.AddScaled(summary.Data, own.summary, -1, l.Whole.Mean.Data)
	white := kernel.Product(summary, l.Whole.Whitener.Matrix).Data
	return places, 2 * (kernel.Dot(white, white)/(settings.wholeChange*settings.wholeChange) - 1)
}

func (l *layout) fits(dimensions, patches int) bool {
	if l == nil {
		return true
	}
	k := l.Kinds.Rows
	return l.Kinds.Cols == dimensions && l.Low.Is(k, patches) && l.High.Is(k, patches) && l.Whole.fits(k+2)
}
