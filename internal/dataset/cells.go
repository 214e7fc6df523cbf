package dataset

import (
	"errors"
	"io"
	"slices"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// ReadTable reads a text table of any kind of cells. A column of numbers or of
// true and false gets that type; the rest are text. A column that the header
// does not name is called column1, column2 and so on.
func ReadTable(path string) (table *result.Table, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		l, rows, err := readBody(file)
		if err != nil {
			return err
		}
		table = result.NewTable(keysOf(l.columns)...)
		for range rows {
			table.Add()
		}
		for _, c := range l.columns {
			if err := l.fill(table, rows, c); err != nil {
				return err
			}
		}
		return nil
	})
	return table, err
}

// readBody reads a whole table as text, for files that are small or mixed.
func readBody(file *io.SectionReader) (*layout, []sheet.Row, error) {
	if err := checkAsText(file); err != nil {
		return nil, nil, err
	}
	l, err := newLayout(file, nil)
	if err != nil {
		return nil, nil, err
	}
	l.features = filter(l.columns, (*column).isNumeric)
	l.detectNotation()
	rows, err := l.reader.All()
	rows = slices.DeleteFunc(rows, l.skips)
	for _, row := range rows {
		if err == nil {
			err = checkWidth(row, len(l.columns))
		}
	}
	return l, rows, err
}

// checkAsText refuses a table too large to hold cell by cell.
func checkAsText(file *io.SectionReader) error {
	const bytesPerByte = 12
	return memory.Check(bytesPerByte*float64(file.Size()), "holding the table as text", "split the file")
}

var errNotBool = errors.New("not true or false")

// fill gives a column the first type that all its cells have.
func (l *layout) fill(table *result.Table, rows []sheet.Row, c *column) (err error) {
	number := func(row sheet.Row) (result.Cell, error) {
		text := cell(row, c.index)
		if sheet.IsMissing(text) {
			return result.Cell{}, nil
		}
		if isDigits(text) && (len(text) > 1 && text[0] == '0' || len(text) > 15) {
			return result.Cell{}, errors.New("an ID that a number would alter")
		}
		v, err := l.number(row, c)
		return result.Number(v), err
	}
	boolean := func(row sheet.Row) (result.Cell, error) {
		if text := cell(row, c.index); isOneOf(text, "true TRUE True false FALSE False") {
			return result.Bool(len(text) == len("true")), nil
		}
		return result.Cell{}, errNotBool
	}
	text := func(row sheet.Row) (result.Cell, error) {
		return result.Text(cell(row, c.index)), checkText(row, c.index)
	}
	for _, convert := range []func(sheet.Row) (result.Cell, error){number, boolean, text} {
		err = nil
		for i := 0; i < len(rows) && err == nil; i++ {
			if cell(rows[i], c.index) != "" {
				table.Rows[i][c.index], err = convert(rows[i])
			}
		}
		if err == nil {
			break
		}
	}
	return err
}
