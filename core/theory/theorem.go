package theory

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Diagnosis holds the theorem's quantities for X = X₀ + C₀, where X₀ = U₀Σ₀V₀ᵀ.
type Diagnosis struct {
	// Rank is r₀, the rank of X₀.
	Rank int
	// Gamma is the fraction of samples that are outliers.
	Gamma float64
	// Magnitude is ‖C₀‖/‖X₀‖, in spectral norms.
	Magnitude float64
	// Angle is θ, the least angle between span(C₀) and span(X₀), in radians.
	Angle float64
	// Beta is 1/(‖X‖‖Σ⁻¹VᵀV₀‖) for X = UΣVᵀ: how well X defines V₀.
	Beta float64
	// BetaBound is sin θ/(cond(X₀)(1 + ‖C₀‖/‖X₀‖)), never above Beta.
	BetaBound float64
	// Mu is the incoherence: the least μ with max‖V₀ᵀeᵢ‖² ≤ μr₀/((1 − γ)n).
	Mu float64
	// GammaStar is γ*, where γ*/(1 − γ*) = 324β²/(49(11 + 4β)²μr₀).
	GammaStar float64
	// Lambda is the theorem's λ = 3/(7‖X‖√(γ*n)).
	Lambda float64
	// InRowSpace tells whether V₀ lies in the row space of X.
	InRowSpace bool
}

// Guaranteed tells whether the theorem applies: then LRR at Lambda recovers V₀
// and the outliers exactly. Recovery often succeeds far beyond the guarantee.
func (d *Diagnosis) Guaranteed() bool { return d.InRowSpace && d.Gamma <= d.GammaStar }

// Diagnose computes the theorem's quantities. Each column of clean must be
// that of x or, for an outlier, zero.
func Diagnose(x, clean *mat.Dense) (*Diagnosis, error) {
	outliers, err := findOutliers(x, clean)
	if err != nil {
		return nil, err
	}
	whole, errWhole := linalg.SVD(x)
	truth, errTruth := linalg.SVD(clean)
	if err := cmp.Or(errWhole, errTruth); err != nil {
		return nil, err
	}
	d := &Diagnosis{Rank: len(truth.Values), InRowSpace: outside(whole.Right, truth.Right).Norm(2) < math.Sqrt(negligible)}
	if err := cmp.Or(d.measureOutliers(x, outliers, truth), d.measureBeta(whole, truth)); err != nil {
		return nil, err
	}
	n, rank := float64(len(outliers)), float64(d.Rank)
	longest := slices.Max(linalg.RowNorms(truth.Right))
	d.Mu = longest * longest * (1 - d.Gamma) * n / rank
	root := 18 * d.Beta / (7 * (11 + 4*d.Beta))
	odds := root * root / (d.Mu * rank)
	d.GammaStar = odds / (1 + odds)
	d.Lambda = 3 / (7 * whole.Values[0] * math.Sqrt(d.GammaStar*n))
	d.BetaBound = math.Sin(d.Angle) * truth.Values[d.Rank-1] / truth.Values[0] / (1 + d.Magnitude)
	return d, nil
}

func (d *Diagnosis) measureOutliers(x *mat.Dense, outliers []bool, truth linalg.Factors) error {
	var columns []int
	for j, outlier := range outliers {
		if outlier {
			columns = append(columns, j)
		}
	}
	d.Gamma, d.Angle = float64(len(columns))/float64(len(outliers)), math.Pi/2
	if len(columns) == 0 {
		return nil
	}
	svd, err := linalg.SVD(linalg.SelectRows(linalg.Transposed(x), columns))
	if err != nil {
		return err
	}
	between, err := angles(truth.Left, svd.Right)
	if err != nil {
		return err
	}
	d.Angle, d.Magnitude = between[0], svd.Values[0]/truth.Values[0]
	return nil
}

func (d *Diagnosis) measureBeta(whole, truth linalg.Factors) error {
	gains := make([]float64, len(whole.Values))
	for k, value := range whole.Values {
		gains[k] = whole.Values[0] / value
	}
	norm, err := linalg.SpectralNorm(linalg.ScaledColumns(linalg.Product(truth.Right.T(), whole.Right), gains))
	d.Beta = 1 / max(1, norm)
	return err
}

// findOutliers marks the samples that are zero in clean and not in x.
func findOutliers(x, clean *mat.Dense) ([]bool, error) {
	if err := cmp.Or(core.CheckData(x), core.CheckData(clean)); err != nil {
		return nil, err
	}
	d, n := x.Dims()
	if rows, cols := clean.Dims(); rows != d || cols != n {
		return nil, fmt.Errorf("the clean part is %d × %d and the data %d × %d: keep the outliers' columns, as zeros", rows, cols, d, n)
	}
	var corruption mat.Dense
	corruption.Sub(x, clean)
	lengths := linalg.ColumnNorms(clean)
	outliers := make([]bool, n)
	for j, distance := range linalg.ColumnNorms(&corruption) {
		if lengths[j] > 0 && distance > negligible*lengths[j] {
			return nil, fmt.Errorf("sample %d differs from its clean column, and the theorem covers no noise: make that column equal, or zero for an outlier", j+1)
		}
		outliers[j] = lengths[j] == 0 && distance > 0
	}
	return outliers, nil
}
