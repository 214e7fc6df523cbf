package bind

import (
	"errors"
	"math"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/shrink"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/matrix"
)

func matrixAlgebra() []binding {
	leading := []slot{{"k?", "integer", "keeps only the first k"}}
	tau := []slot{{"tau", "number", "at least 0"}}
	return []binding{{
		name: "Matrix:svd",
		help: "Returns the thin singular value decomposition at the numerical rank r: A = U * diag(s) * V:t(). A zero matrix has one value, 0.",
		args: leading,
		returns: []slot{
			{"U", "Matrix", "rows × r"}, {"s", "Matrix", "r × 1, descending"}, {"V", "Matrix", "cols × r"},
		},
		run: func(c *call) (lua.LValue, error) {
			k := c.arg(1).atLeastOne(math.MaxInt)
			factors := decompose(c, self[*mat.Dense](c)).Truncated(k)
			c.alsoReturn(wrap(c.interpreter, c.columnOf(factors.Values)), wrap(c.interpreter, matrix.Compact(factors.Right)))
			return wrap(c.interpreter, matrix.Compact(factors.Left)), nil
		},
	}, {
		name: "Matrix:eig", help: "Returns the eigenpairs of a symmetric matrix, the largest value first.",
		args: leading, returns: []slot{{"values", "Matrix", "a column"}, {"vectors", "Matrix", "one a column"}},
		run: eigenpairs,
	}, {
		name: "Matrix:rank", help: "Returns the numerical rank.", returns: []slot{{"rank", "integer", ""}},
		run: func(c *call) (lua.LValue, error) {
			return lua.LNumber(linalg.CountAbove(decompose(c, self[*mat.Dense](c)).Values, 0)), nil
		},
	}, {
		name: "Matrix:trace", help: "Returns the sum of a square matrix's diagonal.", returns: []slot{{"trace", "number", ""}},
		run: func(c *call) (lua.LValue, error) { return lua.LNumber(square(c).Trace()), nil },
	},
		matrixCall("Matrix:solve", "Returns the X with A * X = B. If A is not square, it is the shortest least-squares solution.",
			[]slot{{"B", "Matrix", ""}}, func(c *call) *mat.Dense { return solveLinear(c, c.arg(1).matrix()) }),
		matrixCall("Matrix:inv", "Returns the inverse of a square matrix.", nil, func(c *call) *mat.Dense {
			return solveLinear(c, linalg.Identity(square(c).RawMatrix().Rows))
		}),
		matrixCall("Matrix:pinv", "Returns the pseudo-inverse.", nil, func(c *call) *mat.Dense {
			left, right := matrix.PseudoInverse(decompose(c, self[*mat.Dense](c)))
			return linalg.Product(left, right.T())
		}),
		matrixCall("Matrix:shrink", "Moves each entry towards zero by tau: the proximal step of the ℓ₁ norm.", tau,
			func(c *call) *mat.Dense { return shrink.Entries(self[*mat.Dense](c), shrinkage(c)) }),
		matrixCall("Matrix:shrink_columns", "Shortens each column by tau: the step of the ℓ₂,₁ norm.", tau,
			func(c *call) *mat.Dense { return shrink.Columns(self[*mat.Dense](c), shrinkage(c)) }),
		matrixCall("Matrix:shrink_singular_values", "Lowers each singular value by tau: the step of the nuclear norm.", tau,
			func(c *call) *mat.Dense { return shrinkSpectrum(c, self[*mat.Dense](c), shrink.SingularValues) }),
		matrixCall("Matrix:shrink_eigenvalues", "Lowers each eigenvalue of the symmetric part by tau, and drops those left negative: the step of LRR-PSD.", tau,
			func(c *call) *mat.Dense { return shrinkSpectrum(c, square(c), shrink.Eigenvalues) }),
	}
}

func (v value) atLeastOne(otherwise int) int {
	n := v.integerOr(otherwise)
	if n < 1 {
		v.reject("at least 1")
	}
	return n
}

func square(c *call) *mat.Dense {
	m := self[*mat.Dense](c)
	if rows, cols := m.Dims(); rows != cols {
		c.failf("the matrix must be square, not %s", matrix.Shape(m))
	}
	return m
}

// factorize runs a factorisation of m once it is known to be safe.
func factorize(c *call, m *mat.Dense, compute func() error) {
	const copies, stepsPerCube = 5, 20
	rows, cols := m.Dims()
	c.afford(copies, rows, cols)
	if !linalg.IsFinite(m) {
		c.failf("the matrix holds NaN or Inf: look for a division by zero or the root of a negative number")
	}
	var err error
	c.abandonable(stepsPerCube*float64(rows)*float64(cols)*float64(min(rows, cols)), func() { err = compute() })
	if err != nil {
		c.failf("%v", err)
	}
}

func decompose(c *call, m *mat.Dense) (factors linalg.Factors) {
	factorize(c, m, func() (err error) {
		factors, err = matrix.SVD(m)
		return err
	})
	return factors
}

func eigenpairs(c *call) (lua.LValue, error) {
	m, k := square(c), c.arg(1).atLeastOne(math.MaxInt)
	var pairs linalg.Eigen
	factorize(c, m, func() (err error) {
		if !matrix.IsSymmetric(m) {
			return errors.New("the matrix is not symmetric: use (A + A:t()) / 2, or svd")
		}
		pairs, err = linalg.SymEigen(m)
		return err
	})
	k = min(k, len(pairs.Values))
	c.alsoReturn(wrap(c.interpreter, matrix.Compact(linalg.FirstColumns(pairs.Vectors, k))))
	return wrap(c.interpreter, c.columnOf(pairs.Values[:k])), nil
}

func solveLinear(c *call, b *mat.Dense) *mat.Dense {
	a := self[*mat.Dense](c)
	rows, cols := a.Dims()
	bRows, count := b.Dims()
	if bRows != rows {
		c.failf("A is %s and B is %s, but they need the same number of rows", matrix.Shape(a), matrix.Shape(b))
	}
	c.afford(2, cols, count)
	if rows != cols {
		left, right := matrix.PseudoInverse(decompose(c, self[*mat.Dense](c)))
		return linalg.Product(left, linalg.Product(right.T(), b))
	}
	var x mat.Dense
	factorize(c, a, func() error {
		if x.Solve(a, b) != nil {
			return errors.New("the matrix is singular, or nearly: use pinv, or add a small multiple of lab.matrix.eye")
		}
		return nil
	})
	return &x
}

// shrinkage returns the argument tau.
func shrinkage(c *call) float64 {
	rows, cols := self[*mat.Dense](c).Dims()
	c.afford(1, rows, cols)
	tau := c.arg(1).number()
	if !(tau >= 0) {
		c.arg(1).reject("at least 0")
	}
	return tau
}

func shrinkSpectrum(c *call, m *mat.Dense, step func(*mat.Dense, float64) (*core.Factored, error)) (shrunk *mat.Dense) {
	tau := shrinkage(c)
	factorize(c, m, func() error {
		factors, err := step(m, tau)
		if err == nil {
			shrunk = factors.Dense()
		}
		return err
	})
	return shrunk
}
