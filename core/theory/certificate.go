package theory

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Certificate measures the conditions under which a multiplier Q proves an LRR
// fit optimal, for Z = UΣVᵀ. They are recomputed from X, Z, E and Q alone.
type Certificate struct {
	// Constraint is ‖X − XZ − E‖/‖X‖, which must be 0.
	Constraint float64
	// Tangent is how far XᵀQ is from UVᵀ on the tangent space of Z: a root mean
	// square over the singular vectors, weighted by their values. It must be 0.
	Tangent float64
	// OffTangent is the spectral norm of the rest of XᵀQ: at most 1.
	OffTangent float64
	// Support is the root mean square of ‖Qᵢ/λ − Eᵢ/‖Eᵢ‖‖ where Eᵢ ≠ 0, weighted
	// by ‖Eᵢ‖ since a tiny column has no reliable direction. It must be 0.
	Support float64
	// OffSupport is the largest ‖Qᵢ‖/λ where Eᵢ = 0: at most 1.
	OffSupport float64
}

// Violation is the most by which a condition fails: 0 at an exact optimum. It
// shrinks with the solver's tolerance, roughly as its square root.
func (c *Certificate) Violation() float64 {
	return max(c.Constraint, c.Tangent, c.OffTangent-1, c.Support, c.OffSupport-1)
}

// Certify checks the dual certificate of a plain LRR fit, in memory linear in
// the number of samples.
func Certify(fit *core.Fit) (*Certificate, error) {
	if fit.Method != "lrr" {
		return nil, fmt.Errorf("the certificate is for method lrr, not %s: read this fit's gap instead", fit.Method)
	}
	if fit.ReducedRank > 0 {
		return nil, errors.New("the certificate is for a fit at full rank: raise rank, or read this fit's gap instead")
	}
	if fit.Residual == nil || fit.Multiplier == nil {
		return nil, fit.Lacks("dual certificate")
	}
	z, err := fit.Factors()
	if err != nil {
		return nil, err
	}
	e, q := fit.Residual, fit.Multiplier()
	if z.Rows != z.Cols {
		return nil, errors.New("the certificate is for X = XZ + E, not for a dictionary: read this fit's gap instead")
	}
	c := &Certificate{}
	c.checkErrors(fit, e, q)
	c.checkConstraint(fit.Data, z, e)
	return c, c.checkCoefficients(fit.Data, z, q)
}

func (c *Certificate) checkErrors(fit *core.Fit, e, q *mat.Dense) {
	lengths := linalg.ColumnNorms(e)
	for j, inSupport := range threshold.Support(lengths, fit.Data) {
		if !inSupport {
			lengths[j] = 0
		}
	}
	var deviation mat.Dense
	deviation.Apply(func(i, j int, v float64) float64 {
		if lengths[j] > 0 {
			return v/fit.Lambda - e.At(i, j)/lengths[j]
		}
		return v / fit.Lambda
	}, q)
	norms := linalg.ColumnNorms(&deviation)
	c.Support = rootMeanSquare(norms, lengths)
	for j, norm := range norms {
		if lengths[j] == 0 {
			c.OffSupport = max(c.OffSupport, norm)
		}
	}
}

func rootMeanSquare(values, weights []float64) float64 {
	var sum float64
	for i, v := range values {
		sum += weights[i] * v * v
	}
	if sum == 0 {
		return 0
	}
	return math.Sqrt(sum / floats.Sum(weights))
}

func (c *Certificate) checkConstraint(x *mat.Dense, z *core.Factored, e *mat.Dense) {
	var rest mat.Dense
	rest.Sub(x, e)
	if z.Rank() > 0 {
		linalg.AddProduct(&rest, -1, linalg.ScaledColumns(linalg.Product(x, z.Left), z.Values), z.Right.T())
	}
	c.Constraint = rest.Norm(2) / x.Norm(2)
}

func (c *Certificate) checkCoefficients(x *mat.Dense, z *core.Factored, q *mat.Dense) error {
	svd, err := linalg.SVD(x)
	if err != nil {
		return err
	}
	// XᵀQ is n × n, but equals svd.Right · qxᵀ, and U lies in svd.Right's span.
	qx := linalg.Product(q.T(), linalg.ScaledColumns(svd.Left, svd.Values))
	if z.Rank() > 0 {
		left, right := mat.DenseCopyOf(z.Left), mat.DenseCopyOf(z.Right)
		linalg.AddProduct(left, -1, x.T(), linalg.Product(q, z.Right))
		linalg.AddProduct(right, -1, q.T(), linalg.Product(x, z.Left))
		c.Tangent = max(rootMeanSquare(linalg.ColumnNorms(left), z.Values), rootMeanSquare(linalg.ColumnNorms(right), z.Values))
		qx = outside(linalg.Product(svd.Right.T(), z.Left), linalg.Transposed(outside(z.Right, qx)))
	}
	c.OffTangent, err = linalg.SpectralNorm(qx)
	return err
}
