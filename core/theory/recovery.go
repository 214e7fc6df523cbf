package theory

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/metrics"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Recovery compares a fit with the truth.
type Recovery struct {
	// RowSpaceError is ‖U*U*ᵀ − V₀V₀ᵀ‖/‖V₀V₀ᵀ‖ in Frobenius norms, where U*
	// spans the columns of Z.
	RowSpaceError float64
	// Detection compares the support of E with the outliers.
	metrics.Detection
}

// Exact tells whether the support of E is the outliers, and the row space is
// right to one part in 10⁴.
func (r *Recovery) Exact() bool { return r.RowSpaceError < 1e-4 && r.Missed+r.FalseAlarms == 0 }

// Recovered checks a fit against the clean part of its data, as [Diagnose]
// takes it.
func Recovered(fit *core.Fit, clean *mat.Dense) (*Recovery, error) {
	outliers, err := findOutliers(fit.Data, clean)
	if err != nil {
		return nil, err
	}
	if fit.Scores == nil {
		return nil, fit.Lacks("outlier scores")
	}
	z, ok := fit.Coefficients.(*core.Factored)
	if !ok || z.Rows != len(outliers) {
		return nil, fmt.Errorf("method %s gives no row space: choose a low-rank one, such as lrr", fit.Method)
	}
	truth, err := linalg.SVD(clean)
	if err != nil {
		return nil, err
	}
	r := &Recovery{RowSpaceError: 1}
	if z.Rank() > 0 {
		distance := math.Hypot(outside(z.Left, truth.Right).Norm(2), outside(truth.Right, z.Left).Norm(2))
		r.RowSpaceError = distance / math.Sqrt(float64(len(truth.Values)))
	}
	r.Detection, err = metrics.Detect(outliers, threshold.Support(fit.Scores, fit.Data))
	return r, err
}
