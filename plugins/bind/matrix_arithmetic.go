package bind

import (
	"math"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/matrix"
)

func matrixArithmetic() []binding {
	other := []slot{{"other", "Matrix|number", ""}}
	pairwise := func(name, help string, operate matrix.RowOperation) binding {
		return matrixCall("Matrix:"+name, help, other, func(c *call) *mat.Dense {
			return broadcast(c, c.arg(0).operand(), c.arg(1).operand(), operate)
		})
	}
	compare := func(name, relation string, holds func(a, b float64) bool) binding {
		return pairwise(name, "Returns a mask: 1 where an entry "+relation+" the other's, and 0 elsewhere.",
			matrix.Entrywise(func(a, b float64) float64 { return indicator(holds(a, b)) }))
	}
	mapped := func(name, help string, f func(float64) float64) binding {
		return matrixCall("Matrix:"+name, help, nil, func(c *call) *mat.Dense { return mapEntries(c, f) })
	}
	return []binding{
		pairwise("__add", "A + B adds entry by entry. Here and in every call on pairs of entries, "+
			"a number, a single row or a single column is repeated to fit the other side.", floats.AddTo),
		pairwise("__sub", "A - B subtracts entry by entry.", floats.SubTo),
		matrixCall("Matrix:__mul", "A * B is the matrix product, and A * 2 scales. For products of entries see Matrix:times.", other, multiply),
		pairwise("__div", "A / B divides entry by entry. To solve equations see Matrix:solve.", floats.DivTo),
		pairwise("__pow", "A ^ p raises each entry to a power, so A ^ 2 is not A * A.", matrix.Entrywise(power)),
		mapped("__unm", "-A negates each entry.", func(v float64) float64 { return -v }),
		{
			name: "Matrix:__eq", help: "A == B tells whether the shapes and all entries are equal.",
			args: []slot{{"other", "Matrix", ""}}, returns: []slot{{"equal", "boolean", ""}},
			run: func(c *call) (lua.LValue, error) {
				return lua.LBool(mat.Equal(c.arg(0).matrix(), c.arg(1).matrix())), nil
			},
		},
		pairwise("times", "Multiplies entry by entry. U:times(s:t()) scales each column of U by an entry of s.", floats.MulTo),
		pairwise("maximum", "Returns the larger of each pair of entries.", matrix.Entrywise(func(a, b float64) float64 { return max(a, b) })),
		pairwise("minimum", "Returns the smaller of each pair of entries.", matrix.Entrywise(func(a, b float64) float64 { return min(a, b) })),
		compare("gt", "is above", func(a, b float64) bool { return a > b }),
		compare("ge", "is at least", func(a, b float64) bool { return a >= b }),
		compare("lt", "is below", func(a, b float64) bool { return a < b }),
		compare("le", "is at most", func(a, b float64) bool { return a <= b }),
		compare("eq", "equals", func(a, b float64) bool { return a == b }),
		compare("ne", "differs from", func(a, b float64) bool { return a != b }),
		mapped("abs", "Returns each entry's magnitude.", math.Abs),
		mapped("sign", "Returns -1, 0 or 1 for each entry.", func(v float64) float64 { return indicator(v > 0) - indicator(v < 0) }),
		mapped("sqrt", "Returns each entry's square root.", math.Sqrt),
		mapped("exp", "Returns e to the power of each entry.", math.Exp),
		mapped("log", "Returns each entry's natural logarithm.", math.Log),
		mapped("sin", "Returns each entry's sine.", math.Sin),
		mapped("cos", "Returns each entry's cosine.", math.Cos),
		mapped("tanh", "Returns each entry's hyperbolic tangent.", math.Tanh),
		mapped("floor", "Rounds each entry down.", math.Floor),
		mapped("ceil", "Rounds each entry up.", math.Ceil),
		mapped("round", "Rounds each entry to the nearest whole number, and halves away from zero.", math.Round),
		matrixCall("Matrix:filter",
			"Slides a kernel over the matrix, and sums the products at each place. The result is as large, for the edges are repeated. "+
				"The kernel is not flipped, and its centre is at ceil(size / 2).",
			[]slot{{"kernel", "Matrix", "for a blur, a column and then its transpose are faster than their product"}}, func(c *call) *mat.Dense {
				m, kernel := self[*mat.Dense](c), c.arg(1).matrix()
				c.afford(2, m.RawMatrix().Rows, m.RawMatrix().Cols+kernel.RawMatrix().Cols)
				filtered, err := matrix.Filter(c.L.Context(), m, kernel)
				c.check(err)
				return filtered
			}),
		matrixCall("Matrix:map", "Calls a Lua function on each entry, which is far slower than the calls above.",
			[]slot{{"f", "fun(entry: number, i: integer, j: integer): number", ""}}, mapInLua),
	}
}

// operand takes a number as a 1 × 1 matrix.
func (v value) operand() *mat.Dense {
	if number, ok := v.LValue.(lua.LNumber); ok {
		return mat.NewDense(1, 1, []float64{float64(number)})
	}
	m, ok := holding[*mat.Dense](v)
	if !ok {
		v.name = "each operand"
		v.reject("a Matrix or a number")
	}
	return m
}

func power(base, exponent float64) float64 {
	if exponent == 2 {
		return base * base
	}
	return math.Pow(base, exponent)
}

func broadcast(c *call, a, b *mat.Dense, operate matrix.RowOperation) *mat.Dense {
	aRows, aCols := a.Dims()
	bRows, bCols := b.Dims()
	if aRows != bRows && min(aRows, bRows) > 1 || aCols != bCols && min(aCols, bCols) > 1 {
		c.failf("the shapes %s and %s do not match", matrix.Shape(a), matrix.Shape(b))
	}
	return matrix.Broadcast(c.newMatrix(max(aRows, bRows), max(aCols, bCols)), a, b, operate)
}

func multiply(c *call) *mat.Dense {
	a, b := c.arg(0).operand(), c.arg(1).operand()
	rows, inner := a.Dims()
	bRows, cols := b.Dims()
	if rows*inner == 1 || bRows*cols == 1 {
		return broadcast(c, a, b, floats.MulTo)
	}
	if inner != bRows {
		c.failf("cannot multiply %s by %s: transpose one with :t(), or use :times() for products of entries", matrix.Shape(a), matrix.Shape(b))
	}
	c.afford(1, rows, cols)
	var product *mat.Dense
	c.abandonable(float64(rows)*float64(inner)*float64(cols), func() { product = linalg.Product(a, b) })
	return product
}

func mapEntries(c *call, f func(float64) float64) *mat.Dense {
	m := self[*mat.Dense](c)
	return matrix.Map(c.newMatrix(m.Dims()), m, f)
}

func mapInLua(c *call) *mat.Dense {
	m, f := self[*mat.Dense](c), c.arg(1).function()
	rows, cols := m.Dims()
	result := c.newMatrix(rows, cols)
	for i := range rows {
		for j, v := range m.RawRowView(i) {
			mapped, err := first(c.Call(f, lua.LNumber(v), lua.LNumber(i+1), lua.LNumber(j+1)))
			c.check(err)
			result.Set(i, j, value{LValue: mapped, call: c, name: "the result of f"}.number())
		}
	}
	return result
}
