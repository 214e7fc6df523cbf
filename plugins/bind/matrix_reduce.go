package bind

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/matrix"
	"github.com/lrrlab/lrrlab/param"
)

// An axis says what a reduction takes together.
type axis string

const (
	allEntries axis = ""
	eachRow    axis = "rows"
	eachColumn axis = "columns"
)

const axisType = `"rows"|"columns"`

func (v value) axis() axis {
	if !v.given() {
		return allEntries
	}
	switch by := axis(v.text()); by {
	case eachRow, eachColumn:
		return by
	case "cols":
		return eachColumn
	}
	v.reject(`"rows" for a result per row, or "columns" for one per column`)
	return allEntries
}

func matrixReductions() []binding {
	by := []slot{{"by?", axisType, "gives a column with one value per row, or a row with one per column"}}
	reduction := func(name, help string, reduce func([]float64) float64) binding {
		return binding{
			name: "Matrix:" + name, help: help, args: by, returns: []slot{{name, "number|Matrix", ""}},
			run: func(c *call) (lua.LValue, error) { return reduceMatrix(c, c.arg(1).axis(), reduce), nil },
		}
	}
	// Adding up the rows is several times faster than reducing the transpose's.
	additive := func(name, help string, divisor func(count int) float64) binding {
		b := reduction(name, help, func(v []float64) float64 { return floats.Sum(v) / divisor(len(v)) })
		reduce := b.run
		b.run = func(c *call) (lua.LValue, error) {
			if c.arg(1).axis() != eachColumn {
				return reduce(c)
			}
			m := self[*mat.Dense](c)
			return wrap(c.interpreter, matrix.ColumnSums(m, divisor(m.RawMatrix().Rows))), nil
		}
		return b
	}
	sorting := matrixCall("Matrix:sort", "Sorts a vector, or each row or column of a matrix. Equal entries keep their order.", nil, nil)
	sorting.options = param.Specs{
		{Name: "by", Type: param.String, Choices: []string{string(eachRow), string(eachColumn)}, Help: "what is sorted, if not a vector"},
		{Name: "descending", Type: param.Boolean, Default: "false", Help: "largest first"},
	}
	sorting.returns = append(sorting.returns, slot{"order", "integer[]|Matrix", "where each entry came from; for a vector, a list"})
	sorting.run = sortMatrix
	return []binding{
		additive("sum", "Returns the sum of all entries, or of each row or column.", func(int) float64 { return 1 }),
		additive("mean", "Returns the mean.", func(count int) float64 { return float64(count) }),
		reduction("std", "Returns the standard deviation, with n - 1 as the divisor; that of one entry is 0.", deviation),
		reduction("median", "Returns the median.", linalg.Median),
		{
			name: "Matrix:quantile", help: "Returns the value below which a share of the entries lie, between neighbours as NumPy does.",
			args: append([]slot{{"share", "number", "from 0 to 1"}}, by...), returns: []slot{{"quantile", "number|Matrix", ""}},
			run: func(c *call) (lua.LValue, error) {
				share := c.arg(1).number()
				if !(share >= 0 && share <= 1) {
					c.arg(1).reject("from 0 to 1")
				}
				return reduceMatrix(c, c.arg(2).axis(), func(v []float64) float64 { return linalg.Quantile(v, share) }), nil
			},
		},
		reduction("min", "Returns the smallest entry, or NaN if there is one.", slices.Min[[]float64]),
		reduction("max", "Returns the largest entry, or NaN if there is one.", slices.Max[[]float64]),
		reduction("argmin", "Returns the position of the first smallest entry, counting row by row.",
			func(v []float64) float64 { return float64(floats.MinIdx(v) + 1) }),
		reduction("argmax", "Returns the position of the first largest entry, counting row by row.",
			func(v []float64) float64 { return float64(floats.MaxIdx(v) + 1) }),
		{
			name: "Matrix:norm",
			help: `Returns a norm: "fro" (the default), "l1" (sum of magnitudes), "max" (largest magnitude), "l21" (sum of column lengths), ` +
				`"nuclear" or "spectral". With "rows" or "columns" it returns the Euclidean length of each.`,
			args: []slot{{"kind?", `"fro"|"l1"|"max"|"l21"|"nuclear"|"spectral"|` + axisType, ""}}, returns: []slot{{"norm", "number|Matrix", ""}},
			run: matrixNorm,
		},
		sorting,
	}
}

func deviation(values []float64) float64 {
	if len(values) == 1 {
		return 0
	}
	return stat.StdDev(values, nil)
}

// lanes returns the receiver turned so that what by names are its rows.
func lanes(c *call, by axis) *mat.Dense {
	m := self[*mat.Dense](c)
	if by == eachColumn {
		rows, cols := m.Dims()
		c.afford(1, rows, cols)
		return linalg.Transposed(m)
	}
	return m
}

func reduceMatrix(c *call, by axis, reduce func([]float64) float64) lua.LValue {
	m := lanes(c, by)
	if by == allEntries {
		return lua.LNumber(reduce(matrix.Entries(m)))
	}
	results := make([]float64, m.RawMatrix().Rows)
	linalg.EachRow(m, func(i int, row []float64) { results[i] = reduce(row) })
	if by == eachRow {
		return wrap(c.interpreter, mat.NewDense(len(results), 1, results))
	}
	return wrap(c.interpreter, mat.NewDense(1, len(results), results))
}

func matrixNorm(c *call) (lua.LValue, error) {
	m, kind := self[*mat.Dense](c), "fro"
	if c.arg(1).given() {
		kind = c.arg(1).text()
	}
	switch kind {
	case "fro":
		return lua.LNumber(floats.Norm(linalg.RowNorms(m), 2)), nil
	case "l1":
		return lua.LNumber(floats.Norm(matrix.Entries(m), 1)), nil
	case "max":
		return lua.LNumber(linalg.MaxAbs(m)), nil
	case "l21":
		return lua.LNumber(floats.Sum(linalg.ColumnNorms(m))), nil
	case "nuclear":
		return lua.LNumber(floats.Sum(decompose(c, m).Values)), nil
	case "spectral":
		return lua.LNumber(decompose(c, m).Values[0]), nil
	case "rows":
		return wrap(c.interpreter, c.columnOf(linalg.RowNorms(m))), nil
	case "columns", "cols":
		return wrap(c.interpreter, mat.NewDense(1, m.RawMatrix().Cols, linalg.ColumnNorms(m))), nil
	}
	return nil, param.Unknown("norm", kind, []string{"fro", "l1", "max", "l21", "nuclear", "spectral", "rows", "columns"})
}

func sortMatrix(c *call) (lua.LValue, error) {
	rows, cols := self[*mat.Dense](c).Dims()
	by, isVector := axis(c.options["by"]), false
	if by == allEntries {
		if by, isVector = eachRow, true; min(rows, cols) > 1 {
			c.failf(`say whether to sort each row or each column: { by = "columns" }`)
		} else if cols == 1 {
			by = eachColumn
		}
	}
	m := lanes(c, by)
	c.afford(2, rows, cols)
	sorted, order := matrix.SortRows(m, c.options.Bool("descending"))
	if by == eachColumn {
		sorted, order = linalg.Transposed(sorted), linalg.Transposed(order)
	}
	if isVector {
		c.alsoReturn(c.numberList(matrix.Entries(order)))
	} else {
		c.alsoReturn(wrap(c.interpreter, order))
	}
	return wrap(c.interpreter, sorted), nil
}
