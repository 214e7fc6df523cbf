package bind

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/matrix"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

func matrixSubject() subject {
	return subject{
		title: "Matrices",
		classes: []class{{
			name: "Matrix",
			help: "An immutable matrix of numbers, counted from 1, with at least one row and one column. " +
				"A vector is a matrix with one column or one row. Data is d × n, with one sample a column.",
			holds: reflect.TypeFor[*mat.Dense](),
		}},
		bindings: slices.Concat(matrixMakers(), matrixParts(), matrixArithmetic(), matrixReductions(), matrixAlgebra()),
	}
}

// matrixCall declares a binding that returns one matrix.
func matrixCall(name, help string, args []slot, run func(c *call) *mat.Dense) binding {
	return binding{
		name: name, help: help, args: args, returns: []slot{{"matrix", "Matrix", ""}},
		run: func(c *call) (lua.LValue, error) { return wrap(c.interpreter, run(c)), nil },
	}
}

// failf raises an error that names the binding.
func (c *call) failf(format string, args ...any) {
	c.check(fmt.Errorf("%s: %s", c.binding.name, fmt.Sprintf(format, args...)))
}

// afford refuses work on that many rows × cols matrices if they cannot fit.
func (c *call) afford(copies float64, rows, cols int) {
	const surelyFits = 64 << 20
	if bytes := 8 * copies * float64(rows) * float64(cols); bytes > surelyFits {
		what := fmt.Sprintf("%s on a %d × %d matrix", c.binding.name, rows, cols)
		c.check(memory.Check(bytes, what, "check the sizes, or keep a large product as its factors"))
	}
}

func (c *call) newMatrix(rows, cols int) *mat.Dense {
	if rows < 1 || cols < 1 {
		c.failf("the result would be %d × %d, but a matrix needs at least one row and one column", rows, cols)
	}
	c.afford(1, rows, cols)
	return mat.NewDense(rows, cols, nil)
}

// columnOf makes a column vector that owns values.
func (c *call) columnOf(values []float64) *mat.Dense {
	if len(values) == 0 {
		c.failf("the list is empty, but a matrix needs at least one entry")
	}
	return mat.NewDense(len(values), 1, values)
}

// abandonable runs arithmetic that cannot be stopped so that Ctrl-C need not
// wait for it. The steps are a rough count of its multiplications.
func (c *call) abandonable(steps float64, compute func()) {
	const brief = 1e9
	if steps < brief {
		compute()
		return
	}
	_, err := work.Interruptible(c.L.Context(), func() (struct{}, error) {
		compute()
		return struct{}{}, nil
	})
	c.check(err)
}

func matrixMakers() []binding {
	size := []slot{{"rows", "integer", ""}, {"cols?", "integer", "1 if left out"}}
	blocks := []slot{{"...", "Matrix|Matrix[]", "matrices, or one list of them"}}
	return []binding{
		matrixCall("lab.matrix.new", "Makes a matrix of a list of rows, or a column of a list of numbers. Booleans count as 1 and 0.",
			[]slot{{"rows", "number[][]|number[]|boolean[]", ""}}, matrixOfTable),
		matrixCall("lab.matrix.zeros", "Makes a matrix of zeros.", size, sizedMatrix),
		matrixCall("lab.matrix.ones", "Makes a matrix of ones.", size,
			func(c *call) *mat.Dense { return filled(sizedMatrix(c), func() float64 { return 1 }) }),
		matrixCall("lab.matrix.eye", "Makes an identity matrix.", []slot{{"n", "integer", ""}}, func(c *call) *mat.Dense {
			n := c.arg(1).integer()
			m := c.newMatrix(n, n)
			for i := range n {
				m.Set(i, i, 1)
			}
			return m
		}),
		matrixCall("lab.matrix.diag", "Makes a square matrix with the values on its diagonal.",
			[]slot{{"values", "number[]|Matrix", ""}}, func(c *call) *mat.Dense {
				values := c.arg(1).numbers()
				m := c.newMatrix(len(values), len(values))
				for i, v := range values {
					m.Set(i, i, v)
				}
				return m
			}),
		matrixCall("lab.matrix.range", "Makes the column first, first + step, … up to last.",
			[]slot{{"first", "number", ""}, {"last", "number", ""}, {"step?", "number", "1 if left out"}}, matrixRange),
		randomMatrix("lab.matrix.rand", "uniform on [0, 1)", false),
		randomMatrix("lab.matrix.randn", "standard normal", true),
		matrixCall("lab.matrix.hstack", "Joins matrices side by side.", blocks, func(c *call) *mat.Dense { return stack(c, true) }),
		matrixCall("lab.matrix.vstack", "Joins matrices one above another.", blocks, func(c *call) *mat.Dense { return stack(c, false) }),
	}
}

func sizedMatrix(c *call) *mat.Dense {
	return c.newMatrix(c.arg(1).integer(), c.arg(2).integerOr(1))
}

func (v value) integerOr(otherwise int) int {
	if !v.given() {
		return otherwise
	}
	return v.integer()
}

func filled(m *mat.Dense, next func() float64) *mat.Dense {
	entries := m.RawMatrix().Data
	for i := range entries {
		entries[i] = next()
	}
	return m
}

func matrixOfTable(c *call) *mat.Dense {
	entry := func(v value) float64 {
		if v.Type() == lua.LTBool {
			return indicator(v.boolean())
		}
		return v.number()
	}
	if c.arg(1).table().RawGetInt(1).Type() != lua.LTTable {
		return c.columnOf(each(c.arg(1), entry))
	}
	rows := each(c.arg(1), func(row value) []float64 { return each(row, entry) })
	m := c.newMatrix(len(rows), len(rows[0]))
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			c.failf("row %d has %d entries, but row 1 has %d", i+1, len(row), len(rows[0]))
		}
		m.SetRow(i, row)
	}
	return m
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func matrixRange(c *call) *mat.Dense {
	first, last, step := c.arg(1).number(), c.arg(2).number(), 1.0
	if c.arg(3).given() {
		step = c.arg(3).number()
	}
	const slack = 1e-10 // so that range(0, 0.3, 0.1) reaches 0.3
	steps := math.Floor((last-first)/step + slack)
	if !(steps >= 0 && steps < 1<<53) {
		c.failf("steps of %v do not lead from %v to %v", step, first, last)
	}
	taken := -1.0
	return filled(c.newMatrix(int(steps)+1, 1), func() float64 {
		taken++
		return first + taken*step
	})
}

func randomMatrix(name, distribution string, normal bool) binding {
	b := matrixCall(name, "Makes a matrix of random numbers, "+distribution+". They come from the stream of math.random, which --seed starts.",
		[]slot{{"rows", "integer", ""}, {"cols", "integer", ""}}, func(c *call) *mat.Dense {
			stream := c.Random()
			if c.options.Has("seed") {
				stream = work.Rand(uint64(c.options.Int("seed")), "matrix", 0)
			}
			if normal {
				return filled(sizedMatrix(c), stream.NormFloat64)
			}
			return filled(sizedMatrix(c), stream.Float64)
		})
	b.options = param.Specs{{Name: "seed", Type: param.Integer, Help: "gives the same matrix every time, whatever --seed is"}}
	return b
}

func stack(c *call, sideways bool) *mat.Dense {
	var blocks []*mat.Dense
	if c.count() == 1 && c.arg(1).Type() == lua.LTTable {
		blocks = each(c.arg(1), value.matrix)
	} else {
		for i := range c.count() {
			blocks = append(blocks, c.arg(i+1).matrix())
		}
	}
	var rows, cols int
	corners := make([][2]int, len(blocks))
	for i, block := range blocks {
		height, width := block.Dims()
		if i > 0 && (sideways && height != rows || !sideways && width != cols) {
			c.failf("matrix %d is %s, which does not fit the %s of matrix 1", i+1, matrix.Shape(block), matrix.Shape(blocks[0]))
		}
		if sideways {
			corners[i], rows, cols = [2]int{0, cols}, height, cols+width
		} else {
			corners[i], rows, cols = [2]int{rows, 0}, rows+height, width
		}
	}
	joined := c.newMatrix(rows, cols)
	for i, block := range blocks {
		matrix.Paste(joined, block, corners[i][0], corners[i][1])
	}
	return joined
}
