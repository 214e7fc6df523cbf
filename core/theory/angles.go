// Package theory computes the quantities in the recovery theorem of Liu, Xu and
// Yan (2012), and checks fits against the truth and against optimality.
//
// The theorem concerns X = X₀ + C₀, where X₀ holds the samples that lie in the
// subspaces and C₀ holds the outliers. Functions take X₀ as clean.
package theory

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// PrincipalAngles returns the angles between the column spans of a and b in
// radians, ascending. There are as many as the smaller span has dimensions,
// and the spans are disjoint if the first is not zero.
func PrincipalAngles(a, b *mat.Dense) ([]float64, error) {
	bases, err := spans(a, b)
	if err != nil {
		return nil, err
	}
	return angles(bases[0], bases[1])
}

// Independent tells whether the column spans are independent: whether the
// dimension of their sum is the sum of their dimensions. Without noise, that
// makes LRR's Z block-diagonal.
func Independent(subspaces ...*mat.Dense) (bool, error) {
	bases, err := spans(subspaces...)
	if err != nil {
		return false, err
	}
	joined := bases[0]
	for _, basis := range bases[1:] {
		var wider mat.Dense
		wider.Augment(joined, basis)
		joined = &wider
	}
	svd, err := linalg.SVD(joined)
	return linalg.CountAbove(svd.Values, negligible) == width(joined), err
}

// negligible is the length below which part of a unit vector is rounding error.
const negligible = 1e-8

// spans returns an orthonormal basis of each matrix's columns.
func spans(matrices ...*mat.Dense) ([]*mat.Dense, error) {
	if len(matrices) == 0 {
		return nil, errors.New("there are no subspaces: give a matrix for each")
	}
	bases := make([]*mat.Dense, len(matrices))
	for i, m := range matrices {
		if rows, first := m.RawMatrix().Rows, matrices[0].RawMatrix().Rows; rows != first {
			return nil, fmt.Errorf("subspace %d has %d rows and the first has %d: they must lie in one space", i+1, rows, first)
		}
		svd, err := linalg.SVD(m)
		if err != nil {
			return nil, err
		}
		if bases[i] = svd.Left; svd.Left == nil {
			return nil, fmt.Errorf("subspace %d is all zeros: give columns that span it", i+1)
		}
	}
	return bases, nil
}

// angles takes orthonormal bases. It pairs cosines with sines, because neither
// alone is accurate at both ends of the range.
func angles(a, b *mat.Dense) ([]float64, error) {
	if width(a) < width(b) {
		a, b = b, a
	}
	cosines, err := singularValues(linalg.Product(a.T(), b))
	if err != nil {
		return nil, err
	}
	sines, err := singularValues(outside(a, b))
	if err != nil {
		return nil, err
	}
	radians := make([]float64, len(sines))
	for k, cosine := range cosines {
		radians[k] = math.Atan2(sines[len(sines)-1-k], cosine)
	}
	return radians, nil
}

// singularValues returns one value per column of a, zeros included.
func singularValues(a *mat.Dense) ([]float64, error) {
	svd, err := linalg.SVD(a)
	values := make([]float64, width(a))
	copy(values, svd.Values)
	return values, err
}

// outside returns the part of each column of a outside the span of an orthonormal basis.
func outside(basis, a *mat.Dense) *mat.Dense {
	rest := mat.DenseCopyOf(a)
	linalg.AddProduct(rest, -1, basis, linalg.Product(basis.T(), a))
	return rest
}

func width(a *mat.Dense) int { return a.RawMatrix().Cols }
