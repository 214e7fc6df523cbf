package bind

import (
	"errors"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/matrix"
)

func matrixParts() []binding {
	const selection = "integer[]|boolean[]|Matrix"
	const selectionHelp = "a list of positions, or a mask: booleans, or a vector of 0 and 1"
	at := []slot{{"i", "integer", "the row"}, {"j", "integer", "the column"}}
	size := func(c *call) (rows, cols int) { return self[*mat.Dense](c).Dims() }
	return []binding{{
		name: "Matrix.rows", help: "The number of rows.", returns: []slot{{"rows", "integer", ""}},
		run: func(c *call) (lua.LValue, error) { rows, _ := size(c); return lua.LNumber(rows), nil },
	}, {
		name: "Matrix.cols", help: "The number of columns.", returns: []slot{{"cols", "integer", ""}},
		run: func(c *call) (lua.LValue, error) { _, cols := size(c); return lua.LNumber(cols), nil },
	}, {
		name: "Matrix:size", help: "Returns the numbers of rows and columns.",
		returns: []slot{{"rows", "integer", ""}, {"cols", "integer", ""}},
		run: func(c *call) (lua.LValue, error) {
			rows, cols := size(c)
			c.alsoReturn(lua.LNumber(cols))
			return lua.LNumber(rows), nil
		},
	}, {
		name: "Matrix:get", help: "Returns one entry. A loop over entries is slow; prefer calls on whole matrices.",
		args: at, returns: []slot{{"entry", "number", ""}},
		run: func(c *call) (lua.LValue, error) {
			rows, cols := size(c)
			return lua.LNumber(self[*mat.Dense](c).At(c.arg(1).place(rows), c.arg(2).place(cols))), nil
		},
	}, {
		name: "Matrix:__index", help: "v[i] is an entry of a vector. Of any other matrix it is a row, so A[i][j] is an entry.",
		args: []slot{{"index", "integer", ""}}, returns: []slot{{"entry", "number|Matrix", ""}},
		run: indexMatrix,
	}, {
		name: "Matrix:__len", help: "#v is the length of a vector, or the number of rows of any other matrix.",
		returns: []slot{{"length", "integer", ""}},
		run: func(c *call) (lua.LValue, error) {
			rows, cols := size(c)
			if rows == 1 {
				return lua.LNumber(cols), nil
			}
			return lua.LNumber(rows), nil
		},
	}, {
		name: "Matrix:__newindex", help: "Assigning to an entry is an error: use Matrix:with.",
		run: func(*call) (lua.LValue, error) {
			return nil, errors.New("a matrix never changes: A:with(i, j, value) returns a changed copy")
		},
	}, {
		name: "Matrix:__tostring", help: "print(A) shows the shape and the entries, or the corners of a large matrix.",
		returns: []slot{{"text", "string", ""}},
		run:     func(c *call) (lua.LValue, error) { return lua.LString(matrix.Format(self[*mat.Dense](c))), nil },
	}, {
		name: "Matrix:list", help: "Returns all entries as one list, row by row.", returns: []slot{{"entries", "number[]", ""}},
		run: func(c *call) (lua.LValue, error) { return c.numberList(listable(c)), nil },
	}, {
		name: "Matrix:table", help: "Returns a list of rows, as lab.matrix.new takes it.", returns: []slot{{"rows", "number[][]", ""}},
		run: func(c *call) (lua.LValue, error) {
			_, cols := size(c)
			return listOf(c.interpreter, slices.Collect(slices.Chunk(listable(c), cols)), c.numberList), nil
		},
	}, {
		name: "Matrix:find", help: "Returns the positions of a vector's entries that are not zero.",
		returns: []slot{{"positions", "integer[]", "maybe empty"}},
		run: func(c *call) (lua.LValue, error) {
			positions := []int{}
			for i, v := range c.arg(0).numbers() {
				if v != 0 {
					positions = append(positions, i+1)
				}
			}
			return c.integerList(positions), nil
		},
	},
		matrixCall("Matrix:row", "Returns row i.", at[:1], func(c *call) *mat.Dense {
			rows, cols := size(c)
			return pick(c, []int{c.arg(1).place(rows)}, linalg.Span(0, cols))
		}),
		matrixCall("Matrix:column", "Returns column j: one sample.", at[1:], func(c *call) *mat.Dense {
			rows, cols := size(c)
			return pick(c, linalg.Span(0, rows), []int{c.arg(1).place(cols)})
		}),
		matrixCall("Matrix:columns", "Returns the chosen columns.", []slot{{"which", selection, selectionHelp}}, func(c *call) *mat.Dense {
			rows, cols := size(c)
			return pick(c, linalg.Span(0, rows), c.arg(1).selection(cols))
		}),
		matrixCall("Matrix:select", "Returns the chosen rows and columns; nil chooses all.",
			[]slot{{"rows?", selection, selectionHelp}, {"cols?", selection, "likewise"}}, func(c *call) *mat.Dense {
				rows, cols := size(c)
				return pick(c, c.arg(1).selection(rows), c.arg(2).selection(cols))
			}),
		matrixCall("Matrix:slice", "Returns a block, both ends included; nil stands for the edge of the matrix.",
			[]slot{{"top?", "integer", ""}, {"bottom?", "integer", ""}, {"left?", "integer", ""}, {"right?", "integer", ""}},
			func(c *call) *mat.Dense {
				rows, cols := size(c)
				return pick(c, between(c.arg(1), c.arg(2), rows), between(c.arg(3), c.arg(4), cols))
			}),
		matrixCall("Matrix:with", "Returns a copy with one entry replaced, or a block whose top left corner is there.",
			append(at[:2:2], slot{"value", "number|Matrix", ""}), replaceBlock),
		matrixCall("Matrix:t", "Returns the transpose.", nil, func(c *call) *mat.Dense {
			rows, cols := size(c)
			c.afford(1, rows, cols)
			return linalg.Transposed(self[*mat.Dense](c))
		}),
		matrixCall("Matrix:reshape", "Returns the same entries in another shape, read and written row by row, as pictures are.",
			[]slot{{"rows", "integer", ""}, {"cols", "integer", ""}}, func(c *call) *mat.Dense {
				all, rows, cols := matrix.Entries(self[*mat.Dense](c)), c.arg(1).integer(), c.arg(2).integer()
				if rows < 1 || float64(rows)*float64(cols) != float64(len(all)) {
					c.failf("%d entries do not make a %d × %d matrix", len(all), rows, cols)
				}
				return mat.NewDense(rows, cols, all)
			}),
		matrixCall("Matrix:flatten", "Returns all entries as one column, row by row.", nil,
			func(c *call) *mat.Dense { return c.columnOf(matrix.Entries(self[*mat.Dense](c))) }),
		matrixCall("Matrix:diagonal", "Returns the diagonal as a column.", nil, func(c *call) *mat.Dense {
			m := self[*mat.Dense](c)
			rows, cols := m.Dims()
			diagonal := c.newMatrix(min(rows, cols), 1)
			linalg.EachRow(diagonal, func(i int, row []float64) { row[0] = m.At(i, i) })
			return diagonal
		}),
	}
}

func listable(c *call) []float64 {
	const luaNumberCost = 3 // in float64s
	rows, cols := self[*mat.Dense](c).Dims()
	c.afford(luaNumberCost, rows, cols)
	return matrix.Entries(self[*mat.Dense](c))
}

func indexMatrix(c *call) (lua.LValue, error) {
	m := self[*mat.Dense](c)
	switch rows, cols := m.Dims(); {
	case rows == 1:
		return lua.LNumber(m.At(0, c.arg(1).place(cols))), nil
	case cols == 1:
		return lua.LNumber(m.At(c.arg(1).place(rows), 0)), nil
	default:
		return wrap(c.interpreter, mat.NewDense(1, cols, m.RawRowView(c.arg(1).place(rows)))), nil
	}
}

func between(first, last value, n int) []int {
	from, to := 0, n
	if first.given() {
		from = first.place(n)
	}
	if last.given() {
		to = last.place(n) + 1
	}
	return linalg.Span(from, max(from, to))
}

// selection returns the offsets, among n, that a list or a mask chooses.
func (v value) selection(n int) []int {
	var mask []bool
	switch _, isMatrix := holding[*mat.Dense](v); {
	case !v.given():
		return linalg.Span(0, n)
	case isMatrix:
		for _, entry := range v.numbers() {
			if entry != 0 && entry != 1 {
				v.call.failf("%s is not a mask of 0 and 1; to use it as positions, pass its :list()", v.label())
			}
			mask = append(mask, entry == 1)
		}
	case as[*lua.LTable](v, "a list of positions or a mask").RawGetInt(1).Type() == lua.LTBool:
		mask = v.booleans()
	default:
		return each(v, func(item value) int { return item.place(n) })
	}
	if len(mask) != n {
		v.call.failf("the mask has %d entries, but there are %d to choose from", len(mask), n)
	}
	return slices.DeleteFunc(linalg.Span(0, n), func(i int) bool { return !mask[i] })
}

func pick(c *call, rows, cols []int) *mat.Dense {
	return matrix.Select(c.newMatrix(len(rows), len(cols)), self[*mat.Dense](c), rows, cols)
}

func replaceBlock(c *call) *mat.Dense {
	m, block := self[*mat.Dense](c), c.arg(3).operand()
	rows, cols := m.Dims()
	top, left := c.arg(1).place(rows), c.arg(2).place(cols)
	if height, width := block.Dims(); top+height > rows || left+width > cols {
		c.failf("a %s block at %d, %d does not fit in a %s matrix", matrix.Shape(block), top+1, left+1, matrix.Shape(m))
	}
	changed := c.newMatrix(rows, cols)
	matrix.Paste(changed, m, 0, 0)
	matrix.Paste(changed, block, top, left)
	return changed
}
