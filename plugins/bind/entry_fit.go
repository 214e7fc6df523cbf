package bind

import (
	"math"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/matrix"
)

// readFit turns what a Lua method returned for x into a fit.
func readFit(returned value, x *mat.Dense) *core.Fit {
	c := returned.call
	d, n := x.Dims()
	if fit, isFit := holding[*core.Fit](returned); isFit {
		if _, fitted := fit.Data.Dims(); fitted != n {
			c.failf("the fit that it returns has %d samples, but X has %d", fitted, n)
		}
		return new(*fit)
	}
	as[*lua.LTable](returned, "a table such as { Z = Z, E = E }, or a Fit")
	fit := &core.Fit{Data: x, Convergence: core.Convergence{Converged: true}}
	for _, key := range returned.keys("Z", "left", "right", "E", "scores", "lambda", "objective", "iterations", "gap", "converged") {
		switch part := returned.field(key); key {
		case "Z":
			fit.Coefficients = part.finiteMatrix(n, n)
		case "E":
			fit.Residual = part.finiteMatrix(d, n)
		case "scores":
			fit.Scores = part.finite(c.columnOf(part.numbers()), n, 1).RawMatrix().Data
		case "lambda":
			fit.Lambda = part.finiteNumber()
		case "objective":
			fit.Objective = part.finiteNumber()
		case "gap":
			fit.Gap = part.finiteNumber()
		case "iterations":
			fit.Iterations = part.integer()
		case "converged":
			fit.Converged = part.boolean()
		}
	}
	if left, right := returned.field("left"), returned.field("right"); left.given() || right.given() {
		if fit.Coefficients != nil {
			c.failf("return either Z or its factors left and right, not both")
		}
		_, rank := left.matrix().Dims()
		z, err := core.FactorProduct(left.finiteMatrix(n, rank), right.finiteMatrix(n, rank))
		c.check(err)
		fit.Coefficients = z
	}
	if fit.Scores == nil && fit.Residual != nil {
		fit.Scores = linalg.ColumnNorms(fit.Residual)
	}
	if fit.Coefficients == nil && fit.Scores == nil {
		c.failf("the result needs Z to group the samples, or E or scores to rank them")
	}
	return fit
}

func (v value) finiteMatrix(rows, cols int) *mat.Dense { return v.finite(v.matrix(), rows, cols) }

// finite checks the matrix that the value stands for.
func (v value) finite(m *mat.Dense, rows, cols int) *mat.Dense {
	if r, c := m.Dims(); r != rows || c != cols {
		v.call.failf("%s must be %d × %d, not %s", v.label(), rows, cols, matrix.Shape(m))
	}
	if !linalg.IsFinite(m) {
		v.call.failf("%s holds NaN or Inf: look for a division by zero", v.label())
	}
	return m
}

func (v value) finiteNumber() float64 {
	number := v.number()
	if math.IsNaN(number) || math.IsInf(number, 0) {
		v.reject("a finite number")
	}
	return number
}
