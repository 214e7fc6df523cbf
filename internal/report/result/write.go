package result

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// WriteCSV writes the table with a header row. Text that a spreadsheet would
// take for a formula gets a leading apostrophe.
func (t *Table) WriteCSV(w io.Writer) error {
	out := sheet.NewWriter(w)
	if err := out.Write(t.Columns); err != nil {
		return err
	}
	texts := make([]string, len(t.Columns))
	for _, row := range t.Rows {
		for j, cell := range row {
			texts[j] = cell.String()
		}
		if err := out.Write(texts); err != nil {
			return err
		}
	}
	return out.Flush()
}

// Matrix returns the named columns, or with no names all of them, as numbers.
// An empty cell is NaN, and true and false are 1 and 0.
func (t *Table) Matrix(columns ...string) (*mat.Dense, error) {
	if len(columns) == 0 {
		columns = t.Columns
	}
	if len(t.Rows) == 0 || len(columns) == 0 {
		return nil, errors.New("an empty table makes no matrix")
	}
	m := mat.NewDense(len(t.Rows), len(columns), nil)
	for k, name := range columns {
		j := slices.Index(t.Columns, name)
		if j < 0 {
			return nil, param.Unknown("column", name, t.Columns)
		}
		numbers, _ := t.values(j)
		if numbers == nil {
			return nil, fmt.Errorf("column %s holds text, which a matrix cannot: choose the columns of numbers", name)
		}
		m.SetCol(k, numbers)
	}
	return m, nil
}

// WriteMAT writes a MATLAB file with a variable for each column: numbers as in
// [Table.Matrix], or a cell array of strings. In a name, what MATLAB does not
// allow becomes an underscore.
func (t *Table) WriteMAT(w io.Writer) error {
	illegal, noInitial := regexp.MustCompile(`\W`), regexp.MustCompile(`^([^A-Za-z]|$)`)
	variables := make([]matfile.Variable, len(t.Columns))
	taken := map[string]bool{}
	for j, column := range t.Columns {
		v := &variables[j]
		v.Name = fmt.Sprintf("%.56s", noInitial.ReplaceAllString(illegal.ReplaceAllString(column, "_"), "x$1"))
		for taken[v.Name] {
			v.Name += fmt.Sprint("_", j+1)
		}
		taken[v.Name] = true
		var numbers []float64
		if numbers, v.Text = t.values(j); numbers != nil {
			v.Matrix = mat.NewDense(len(numbers), 1, numbers)
		}
	}
	return matfile.Write(w, variables...)
}

// WriteNPY writes a NumPy structured array with a field for each column: numbers
// as in [Table.Matrix], or strings.
func (t *Table) WriteNPY(w io.Writer) error {
	fields := make([]npy.Field, len(t.Columns))
	for j, name := range t.Columns {
		fields[j].Name = name
		fields[j].Numbers, fields[j].Text = t.values(j)
	}
	return npy.WriteRecords(w, len(t.Rows), fields)
}

// values returns column j as numbers or, if it holds any text, as strings.
func (t *Table) values(j int) (numbers []float64, texts []string) {
	hasText := t.holds(j, TextKind)
	for _, row := range t.Rows {
		if hasText {
			texts = append(texts, row[j].String())
		} else {
			numbers = append(numbers, row[j].Float())
		}
	}
	return numbers, texts
}
