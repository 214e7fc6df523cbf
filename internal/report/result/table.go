package result

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Table has named columns, and rows with a cell for each.
type Table struct {
	Columns []string
	Rows    [][]Cell
}

// NewTable returns a table with the given columns and no rows.
func NewTable(columns ...string) *Table { return &Table{Columns: columns} }

// Add appends a row, and leaves empty the columns past the cells given.
// It panics if there are more cells than columns.
func (t *Table) Add(cells ...Cell) {
	if len(cells) > len(t.Columns) {
		panic(fmt.Sprintf("result: %d cells for %d columns", len(cells), len(t.Columns)))
	}
	row := make([]Cell, len(t.Columns))
	copy(row, cells)
	t.Rows = append(t.Rows, row)
}

// Column returns the cells of the named column, or nil if there is none.
func (t *Table) Column(name string) []Cell {
	j := slices.Index(t.Columns, name)
	if j < 0 {
		return nil
	}
	cells := make([]Cell, len(t.Rows))
	for i, row := range t.Rows {
		cells[i] = row[j]
	}
	return cells
}

func (t *Table) holds(j int, kind Kind) bool {
	return slices.ContainsFunc(t.Rows, func(row []Cell) bool { return row[j].kind == kind })
}

// Numeric tells whether column j holds a number, and no text.
func (t *Table) Numeric(j int) bool { return t.holds(j, NumberKind) && !t.holds(j, TextKind) }

// String returns the table in aligned columns, for a terminal.
func (t *Table) String() string {
	lines := make([][]string, len(t.Rows)+1)
	for j, name := range t.Columns {
		texts := []string{Text(name).Brief()}
		for _, row := range t.Rows {
			texts = append(texts, row[j].Brief())
		}
		width := 0
		for _, text := range texts {
			width = max(width, runewidth.StringWidth(text))
		}
		pad := runewidth.FillRight
		if t.Numeric(j) {
			pad = runewidth.FillLeft
		}
		for i, text := range texts {
			lines[i] = append(lines[i], pad(text, width))
		}
	}
	joined := make([]string, len(lines))
	for i, line := range lines {
		joined[i] = strings.TrimRight(strings.Join(line, "  "), " ")
	}
	return strings.Join(joined, "\n")
}

// Join stacks tables, matching their columns by name. Columns come in
// the order first seen, so joining in two steps equals joining in one.
func Join(tables []*Table) *Table {
	joined := NewTable()
	for _, table := range tables {
		for _, name := range table.Columns {
			if !slices.Contains(joined.Columns, name) {
				joined.Columns = append(joined.Columns, name)
			}
		}
	}
	for _, table := range tables {
		for _, row := range table.Rows {
			cells := make([]Cell, len(joined.Columns))
			for j, cell := range row {
				cells[slices.Index(joined.Columns, table.Columns[j])] = cell
			}
			joined.Add(cells...)
		}
	}
	return joined
}
