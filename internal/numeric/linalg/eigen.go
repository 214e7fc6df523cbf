package linalg

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

var (
	errNotFinite = errors.New("the matrix holds NaN or Inf: fill in or remove those values")
	errTooLarge  = errors.New("the size of the matrix overflows float64: divide it by a constant")
)

// matrix is the form that the factorisations work on.
type matrix = kernel.Matrix[float64]

// Eigen holds eigenpairs of a symmetric matrix: descending Values, and their
// orthonormal Vectors as columns. With no pairs, both are nil.
type Eigen struct {
	Values  []float64
	Vectors *mat.Dense
}

// SymEigen returns all eigenpairs of the symmetric matrix a.
func SymEigen(a mat.Matrix) (Eigen, error) { return SymEigenAbove(a, math.Inf(-1)) }

// SymEigenAbove returns the eigenpairs of a whose values exceed floor.
func SymEigenAbove(a mat.Matrix, floor float64) (Eigen, error) {
	values, vectors, err := Diagonalise(&EigenWork[float64]{}, View(a), Above(floor))
	if err != nil || vectors.Rows == 0 {
		return Eigen{}, err
	}
	return Eigen{values[:vectors.Rows], Dense(vectors.T())}, nil
}

// SymEigenvalues returns the eigenvalues of the symmetric matrix a, descending.
func SymEigenvalues(a mat.Matrix) ([]float64, error) {
	values, _, err := Diagonalise(&EigenWork[float64]{}, View(a), Above(math.Inf(1)))
	return values, err
}

// CountAbove returns how many of the descending values exceed floor.
func CountAbove(values []float64, floor float64) int {
	for i, v := range values {
		if v <= floor {
			return i
		}
	}
	return len(values)
}

// Above asks [Diagonalise] for the vectors whose values exceed floor.
func Above(floor float64) func([]float64) int {
	return func(values []float64) int { return CountAbove(values, floor) }
}

// EigenWork is the memory of [Diagonalise], for loops to reuse. The zero value is ready.
type EigenWork[F kernel.Float] struct {
	reduction        reduction[F]
	divideAndConquer divideAndConquer[F]
}

// Diagonalise returns all eigenvalues of a symmetric matrix, descending, and as
// rows the leading eigenvectors, as many as count returns for those values.
// It reads a's lower triangle. The vectors last until work is used again.
func Diagonalise[F kernel.Float](work *EigenWork[F], a kernel.Matrix[F], count func(values []float64) int) (values []float64, vectors kernel.Matrix[F], err error) {
	unit, err := work.load(a)
	if err != nil {
		return nil, vectors, err
	}
	diagonal, offDiagonal := work.reduction.tridiagonalise(a.Rows)
	vectors = work.divideAndConquer.solve(diagonal, offDiagonal, func(scaled []float64) int {
		values = floats.ScaleTo(make([]float64, len(scaled)), unit, scaled)
		return count(values)
	})
	work.reduction.backTransform(vectors)
	return values, vectors, nil
}

// LargestEigenvalue reads a's lower triangle, and spares the vectors that work holds.
// It bisects on whether a shift makes the tridiagonal form positive definite.
func LargestEigenvalue[F kernel.Float](work *EigenWork[F], a kernel.Matrix[F]) (float64, error) {
	unit, err := work.load(a)
	if err != nil {
		return 0, err
	}
	diagonal, offDiagonal := work.reduction.tridiagonalise(a.Rows)
	low := floats.Max(diagonal)
	high := low + 2*floats.Norm(offDiagonal, math.Inf(1))
	for range 54 {
		shift := (low + high) / 2
		pivot := shift - diagonal[0]
		for i := 1; i < a.Rows && pivot > 0; i++ {
			pivot = shift - diagonal[i] - offDiagonal[i-1]*offDiagonal[i-1]/pivot
		}
		if pivot > 0 {
			high = shift
		} else {
			low = shift
		}
	}
	return unit * high, nil
}

// load takes in a's lower triangle, divided by unit to entries of about 1.
func (work *EigenWork[F]) load(a kernel.Matrix[F]) (unit float64, err error) {
	if a.Rows != a.Cols {
		panic(mat.ErrSquare)
	}
	lower := loadLower(&work.reduction.lower, a)
	largest := lower.MaxAbs()
	if !(largest <= math.MaxFloat64) {
		return 0, errNotFinite
	}
	unit = PowerOfTwoNear(largest)
	kernel.Scale(lower.Data, F(1/unit), lower.Data)
	return unit, nil
}

// PowerOfTwoNear returns a scale near x by which numbers divide exactly.
func PowerOfTwoNear(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, min(max(exponent, -1022), 1022))
}

// loadLower copies a's lower triangle in the layout of kernel.UpdateAndMultiply.
func loadLower[F kernel.Float](memory *kernel.Matrix[F], a kernel.Matrix[F]) kernel.Matrix[F] {
	if a.IsTransposed() {
		a = kernel.Clone[F](a)
	}
	side := wholeBlocks(a.Rows)
	lower := memory.Resize(side, side)
	lower.EachRow(func(i int, row []F) {
		if clear(row); i < a.Rows {
			copy(row[:i+1], a.Row(i))
			for j := i + 1; j < min(a.Rows, wholeBlocks(i+1)); j++ {
				row[j] = a.Row(j)[i]
			}
		}
	})
	return lower
}

func wholeBlocks(n int) int {
	return (n + kernel.SymmetricBlock - 1) / kernel.SymmetricBlock * kernel.SymmetricBlock
}
