package bind

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/param"
)

const luaCell = "string|number|boolean"

func tableSubject() subject {
	return subject{
		title: "Tables",
		classes: []class{{
			name:  "Table",
			help:  "An immutable table with named columns. It prints aligned, and #t is its number of rows.",
			holds: reflect.TypeFor[*result.Table](),
		}},
		bindings: []binding{{
			name: "lab.table",
			help: "Makes a table of strings, numbers and booleans. A cell that is nil or NaN is empty.",
			args: []slot{
				{"columns", "string[]", "the names, in order"},
				{"cells?", "table|Matrix", `by row, as { {"a", 1} } or { {name = "a", score = 1} }, or by column, as { name = {"a"}, score = {1} }`},
			},
			returns: []slot{{"table", "Table", ""}},
			run:     func(c *call) (lua.LValue, error) { return wrap(c.interpreter, newTable(c.arg(1), c.arg(2))), nil },
		}, {
			name:    "Table.columns",
			help:    "The names of the columns.",
			returns: []slot{{"columns", "string[]", ""}},
			run:     func(c *call) (lua.LValue, error) { return c.textList(self[*result.Table](c).Columns), nil },
		}, {
			name:    "Table:column",
			help:    "Returns one column, with nil for an empty cell.",
			args:    []slot{{"name", "string", ""}},
			returns: []slot{{"cells", "(" + luaCell + ")[]", ""}},
			run: func(c *call) (lua.LValue, error) {
				table, name := self[*result.Table](c), c.arg(1).text()
				if !slices.Contains(table.Columns, name) {
					return nil, param.Unknown("column", name, table.Columns)
				}
				return listOf(c.interpreter, table.Column(name), cellValue), nil
			},
		}, {
			name:    "Table:rows",
			help:    "Returns the rows, each keyed by the names of the columns.",
			returns: []slot{{"rows", "table<string, " + luaCell + ">[]", ""}},
			run:     tableRows,
		}, {
			name:    "Table:matrix",
			help:    "Returns columns as a matrix. An empty cell is NaN, and true and false are 1 and 0.",
			args:    []slot{{"columns?", "string[]", "by default all"}},
			returns: []slot{{"M", "Matrix", ""}},
			run: func(c *call) (lua.LValue, error) {
				var columns []string
				if c.arg(1).given() {
					columns = c.arg(1).texts()
				}
				m, err := self[*result.Table](c).Matrix(columns...)
				return wrap(c.interpreter, m), err
			},
		}, {
			name: "Table:write",
			help: "Writes the table under --out: .csv, .mat (a variable per column), .npy (a structured array), .md (Markdown) or .tex (a LaTeX tabular).",
			args: []slot{{"name", "string", ""}},
			run:  writeTable,
		}, {
			name:    "Table:__len",
			help:    "Returns the number of rows.",
			returns: []slot{{"rows", "integer", ""}},
			run:     func(c *call) (lua.LValue, error) { return lua.LNumber(len(self[*result.Table](c).Rows)), nil },
		}, {
			name:    "Table:__tostring",
			help:    "Returns the table in aligned columns.",
			returns: []slot{{"text", "string", ""}},
			run:     func(c *call) (lua.LValue, error) { return lua.LString(self[*result.Table](c).String()), nil },
		}},
	}
}

func newTable(columns, cells value) *result.Table {
	table := result.NewTable(columns.texts()...)
	if unique := slices.Compact(slices.Sorted(slices.Values(table.Columns))); len(unique) == 0 || len(unique) < len(table.Columns) {
		columns.reject("a list of names that all differ")
	}
	m, isMatrix := holding[*mat.Dense](cells)
	switch {
	case !cells.given():
	case isMatrix:
		rows, cols := m.Dims()
		if cols != len(table.Columns) {
			cells.reject(fmt.Sprintf("a matrix with a column for each of the %d names", len(table.Columns)))
		}
		for i := range rows {
			table.Add(numberCells(m.RawRowView(i))...)
		}
	case cells.table().Len() > 0:
		table.Rows = each(cells, func(row value) []result.Cell { return row.tableRow(table.Columns) })
	default:
		for _, name := range cells.columnKeys(table.Columns) {
			j := slices.Index(table.Columns, name)
			for i, cell := range cells.field(name).cells() {
				if i == len(table.Rows) {
					table.Add()
				}
				table.Rows[i][j] = cell
			}
		}
	}
	return table
}

// columnKeys returns the names in a table, which must be among columns.
func (v value) columnKeys(columns []string) []string {
	keys := v.keys()
	for _, key := range keys {
		if !slices.Contains(columns, key) {
			v.call.check(fmt.Errorf("%s: %w", v.call.binding.name, param.Unknown("column", key, columns)))
		}
	}
	return keys
}

func (v value) tableRow(columns []string) []result.Cell {
	row := make([]result.Cell, len(columns))
	if cells := v.cells(); copy(row, cells) < len(cells) {
		v.reject(fmt.Sprintf("a row of at most %d cells", len(columns)))
	}
	for _, name := range v.columnKeys(columns) {
		row[slices.Index(columns, name)] = v.field(name).cell()
	}
	return row
}

// cells takes a list, or a matrix with one row or one column.
func (v value) cells() []result.Cell {
	if _, isMatrix := holding[*mat.Dense](v); isMatrix {
		return numberCells(v.numbers())
	}
	return each(v, value.cell)
}

func numberCells(numbers []float64) []result.Cell {
	cells := make([]result.Cell, len(numbers))
	for i, number := range numbers {
		cells[i] = result.Number(number)
	}
	return cells
}

func (v value) cell() result.Cell {
	switch v.Type() {
	case lua.LTNil:
		return result.Cell{}
	case lua.LTNumber:
		return result.Number(v.number())
	case lua.LTBool:
		return result.Bool(v.boolean())
	}
	return result.Text(v.scalar())
}

func cellValue(cell result.Cell) lua.LValue {
	switch cell.Kind() {
	case result.TextKind:
		return lua.LString(cell.String())
	case result.NumberKind:
		return lua.LNumber(cell.Float())
	case result.BoolKind:
		return lua.LBool(cell.Float() != 0)
	}
	return lua.LNil
}

func tableRows(c *call) (lua.LValue, error) {
	table := self[*result.Table](c)
	rows := c.CreateTable(len(table.Rows), 0)
	for _, row := range table.Rows {
		named := c.CreateTable(0, len(row))
		for j, cell := range row {
			named.RawSetString(table.Columns[j], cellValue(cell))
		}
		rows.Append(named)
	}
	return rows, nil
}

func writeTable(c *call) (lua.LValue, error) {
	table, name := self[*result.Table](c), c.arg(1).text()
	switch strings.ToLower(filepath.Ext(name)) {
	case ".csv":
		return nil, c.writeFile(name, table.WriteCSV)
	case ".mat":
		return nil, c.writeFile(name, table.WriteMAT)
	case ".npy":
		return nil, c.writeFile(name, table.WriteNPY)
	case ".md":
		return nil, c.writeFile(name, table.WriteMarkdown)
	case ".tex":
		return nil, c.writeFile(name, table.WriteLaTeX)
	}
	c.arg(1).reject("a file name that ends in .csv, .mat, .npy, .md or .tex")
	return nil, nil
}
