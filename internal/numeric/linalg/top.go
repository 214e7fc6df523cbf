package linalg

import (
	"cmp"
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// TopSettings tune [TopEigen]; the zero value is a good start.
type TopSettings struct {
	// Tol bounds each ‖Av − λv‖, relative to ‖A‖. The default is 1e-8.
	Tol float64
	// MaxIterations bounds the products with the operator. The default is 300.
	MaxIterations int
	Seed          uint64
}

// TopEigen returns the k algebraically largest eigenpairs of a symmetric n × n
// operator, which multiply applies to an n × b block, filling dst. It is a
// restarted block Krylov method, so repeated eigenvalues are found. If the
// iterations run out, it returns its best pairs with converged false.
func TopEigen(ctx context.Context, n, k int, multiply func(dst, block *mat.Dense), settings TopSettings) (top Eigen, converged bool, err error) {
	k = min(k, n)
	block := k + max(4, k/8)
	space := krylov{multiply: multiply, capacity: max(4*block, 48)}
	if n <= space.capacity {
		return topOfSmall(n, k, multiply)
	}
	space.basis, space.image = mat.NewDense(n, space.capacity, nil), mat.NewDense(n, space.capacity, nil)
	space.projected = mat.NewDense(space.capacity, space.capacity, nil)

	directions := Gaussian(n, block, settings.Seed)
	for range cmp.Or(settings.MaxIterations, 300) {
		if err := cmp.Or(ctx.Err(), space.extend(directions)); err != nil {
			return Eigen{}, false, err
		}
		ritz, err := SymEigen(space.projected.Slice(0, space.size, 0, space.size))
		if err != nil {
			return Eigen{}, false, err
		}
		vectors, residuals := space.ritzPairs(ritz, block)
		top = Eigen{ritz.Values[:k], FirstColumns(vectors, k)}
		allowed := cmp.Or(settings.Tol, 1e-8) * floats.Norm(ritz.Values, math.Inf(1))
		norms := ColumnNorms(residuals)
		if floats.Max(norms[:k]) <= allowed {
			return top, true, nil
		}
		directions = longColumns(residuals, norms, allowed)
		if _, added := directions.Dims(); space.size+added > space.capacity {
			space.restart(ritz, space.capacity/2)
		}
	}
	return top, false, nil
}

// Gaussian returns a seeded matrix of standard normal entries.
func Gaussian(rows, cols int, seed uint64) *mat.Dense {
	random := work.Rand(seed, "gaussian matrix", 0)
	entries := make([]float64, rows*cols)
	for i := range entries {
		entries[i] = random.NormFloat64()
	}
	return mat.NewDense(rows, cols, entries)
}

// Identity returns the n × n identity matrix.
func Identity(n int) *mat.Dense {
	identity := mat.NewDense(n, n, nil)
	for i := range n {
		identity.Set(i, i, 1)
	}
	return identity
}

func topOfSmall(n, k int, multiply func(dst, block *mat.Dense)) (Eigen, bool, error) {
	full := mat.NewDense(n, n, nil)
	multiply(full, Identity(n))
	all, err := SymEigen(full)
	if err != nil {
		return Eigen{}, false, err
	}
	return Eigen{all.Values[:k], FirstColumns(all.Vectors, k)}, true, nil
}

// longColumns returns the columns whose norms exceed floor, at unit length.
func longColumns(a *mat.Dense, norms []float64, floor float64) *mat.Dense {
	var long []int
	for j, norm := range norms {
		if norm > floor {
			long = append(long, j)
		}
	}
	rows, _ := a.Dims()
	picked := mat.NewDense(rows, len(long), nil)
	EachRow(picked, func(i int, row []float64) {
		from := a.RawRowView(i)
		for place, j := range long {
			row[place] = from[j] / norms[j]
		}
	})
	return picked
}

// krylov is a search space: the first size columns of basis are orthonormal,
// image is the operator times basis, and projected is basisᵀ·image.
type krylov struct {
	multiply                func(dst, block *mat.Dense)
	basis, image, projected *mat.Dense
	size, capacity          int
}

// extend adds the part of directions that lies outside the space.
func (s *krylov) extend(directions *mat.Dense) error {
	// The second pass removes what the first one's scaling magnified.
	for range 2 {
		if s.size > 0 {
			basis := FirstColumns(s.basis, s.size)
			AddProduct(directions, -1, basis, Product(basis.T(), directions))
		}
		gram := Gram(directions.T())
		spread, err := SymEigenAbove(gram, 1e-13*mat.Trace(gram))
		if err != nil || spread.Values == nil {
			return err
		}
		for i, v := range spread.Values {
			spread.Values[i] = 1 / math.Sqrt(v)
		}
		directions = Product(directions, ScaledColumns(spread.Vectors, spread.Values))
	}
	n, added := directions.Dims()
	image := mat.NewDense(n, added, nil)
	s.multiply(image, directions)
	from, to := s.size, s.size+added
	s.basis.Slice(0, n, from, to).(*mat.Dense).Copy(directions)
	s.image.Slice(0, n, from, to).(*mat.Dense).Copy(image)
	border := Product(FirstColumns(s.basis, to).T(), image)
	s.projected.Slice(0, to, from, to).(*mat.Dense).Copy(border)
	s.projected.Slice(from, to, 0, to).(*mat.Dense).Copy(border.T())
	s.size = to
	return nil
}

// ritzPairs returns the leading count approximate eigenvectors and their residuals.
func (s *krylov) ritzPairs(ritz Eigen, count int) (vectors, residuals *mat.Dense) {
	count = min(count, s.size)
	weights := FirstColumns(ritz.Vectors, count)
	vectors = Product(FirstColumns(s.basis, s.size), weights)
	residuals = Product(FirstColumns(s.image, s.size), weights)
	EachRow(residuals, func(i int, row []float64) {
		for j, v := range vectors.RawRowView(i) {
			row[j] -= ritz.Values[j] * v
		}
	})
	return vectors, residuals
}

// restart shrinks the space to its best keep directions.
func (s *krylov) restart(ritz Eigen, keep int) {
	for _, side := range []*mat.Dense{s.basis, s.image} {
		side.Copy(Product(FirstColumns(side, s.size), FirstColumns(ritz.Vectors, keep)))
	}
	s.projected.Zero()
	for i, v := range ritz.Values[:keep] {
		s.projected.Set(i, i, v)
	}
	s.size = keep
}
