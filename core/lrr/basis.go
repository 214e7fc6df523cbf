package lrr

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// basis is the thin SVD of the dictionary, A = USVᵀ. Every optimum has Z = VW,
// so the solvers seek only the r × n matrix W.
type basis struct {
	// Left may be nil for a tall dictionary: use left.
	linalg.Factors
	dictionary *mat.Dense
	// outside holds each sample's distance from the span of U, or is nil if all are 0.
	outside []float64
	// reducedRank is r if part of the dictionary was left out, and otherwise 0.
	reducedRank int
}

// newBasis factorises the dictionary, to no more accuracy than t needs.
func (t task) newBasis() (basis, error) {
	features, atoms := t.dictionary.Dims()
	_, samples := t.x.Dims()
	side, rank := min(features, atoms), t.Rank
	if rank == 0 && side > LargeSide {
		rank = LargeRank
	}
	if rank == 0 || rank > side {
		rank = side
	}
	r, n := float64(rank), float64(max(samples, atoms))
	if err := memory.Check(8*(max(7*r*n+8*r*r, 3*r*float64(features))+float64(features)*n),
		fmt.Sprintf("%s of %d samples at rank %d", t.method(), samples, rank), "set a lower rank, or fit fewer samples"); err != nil {
		return basis{}, err
	}

	// A direction below this floor moves the objective less than any tolerance.
	settings := linalg.SVDSettings{Rank: rank, Floor: min(1e-11, 1e-3*t.Tol) / t.Lambda}
	if t.dictionary == t.x && rank == side {
		// So does a slight loss of orthogonality, unless λ magnifies it. Distances from the span need exact vectors.
		settings.Skew = min(1e-8, t.Tol/100) / max(1, t.Lambda*linalg.MaxAbs(t.x)*math.Sqrt(float64(features))/10)
		settings.OptionalLeft = true
	}
	b := basis{dictionary: t.dictionary}
	var err error
	if side > max(2048, 3*rank) {
		b.Factors, err = linalg.SketchedSVD(t.dictionary, settings)
	} else {
		b.Factors, err = linalg.PartialSVD(t.dictionary, settings)
	}
	if err != nil || b.Values == nil {
		return b, err
	}
	if t.dictionary != t.x || rank < side {
		b.outside = b.distances(t.x)
	}
	if len(b.Values) == rank && rank < side && (b.outside != nil || t.dictionary != t.x) {
		b.reducedRank = rank
	}
	return b, nil
}

// outsideSpan returns the part of x outside the span of U.
func (b basis) outsideSpan(x *mat.Dense) *mat.Dense {
	rest := mat.DenseCopyOf(x)
	linalg.AddProduct(rest, -1, b.Left, linalg.Product(b.Left.T(), x))
	return rest
}

// distances returns how far each sample lies from the span of U, or nil if all lie in it.
func (b basis) distances(x *mat.Dense) []float64 {
	const rounding = 1e-11
	distances := linalg.ColumnNorms(b.outsideSpan(x))
	for i, length := range linalg.ColumnNorms(x) {
		if distances[i] <= rounding*length {
			distances[i] = 0
		}
	}
	if floats.Max(distances) == 0 {
		return nil
	}
	return distances
}

// left returns U.
func (b basis) left() *mat.Dense {
	if b.Left != nil {
		return b.Left
	}
	return linalg.Product(b.dictionary, b.timesInverse(b.Right))
}

// leftTimesInverse returns US⁻¹.
func (b basis) leftTimesInverse() *mat.Dense { return b.timesInverse(b.left()) }

// timesInverse returns MS⁻¹.
func (b basis) timesInverse(m *mat.Dense) *mat.Dense {
	scaled := mat.DenseCopyOf(m)
	linalg.EachRow(scaled, func(_ int, row []float64) { floats.Div(row, b.Values) })
	return scaled
}

// coordinates returns (S⁻¹UᵀX)ᵀ: the Wᵀ that explains all of x within the span.
func (b basis) coordinates(x *mat.Dense) *mat.Dense {
	return linalg.Product(x.T(), b.leftTimesInverse())
}

// residual returns X − USW, given W's factors.
func (b basis) residual(x *mat.Dense, w linalg.Factors) *mat.Dense {
	e := kernel.Clone[float64](linalg.View(x))
	if w.Values != nil {
		left := linalg.ScaledColumns(w.Left, w.Values)
		if b.Left != nil {
			left = linalg.Product(linalg.ScaledColumns(b.Left, b.Values), left)
		} else {
			left = linalg.Product(b.dictionary, linalg.Product(b.Right, left))
		}
		kernel.Gemm(e, -1, linalg.View(left), linalg.View(w.Right.T()), 1)
	}
	return linalg.Dense(e)
}

// coefficients returns Z = VW, given W's factors.
func (b basis) coefficients(w linalg.Factors, samples int) *core.Factored {
	atoms, _ := b.Right.Dims()
	z := &core.Factored{Rows: atoms, Cols: samples}
	if w.Values != nil {
		z.Left, z.Values, z.Right = linalg.Product(b.Right, w.Left), w.Values, w.Right
	}
	return z
}
