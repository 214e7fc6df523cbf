package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lrrlab/lrrlab/internal/sheet"
)

// layout says what the columns of a text table are.
type layout struct {
	columns []*column
	// header is the row that names the columns, if there is one.
	header sheet.Row
	// labelRow holds the labels of a table with a sample in each column.
	labelRow sheet.Row
	notation sheet.Notation
	// partial is set if the columns hold only the first of the rows.
	partial bool

	id, label       *column
	features, blank []*column

	notes, warnings []string
}

// newLayout finds the header. Numbers can head columns only if numbered is set.
func newLayout(reader *sheet.Reader, numbered bool) (*layout, error) {
	rows := slices.DeleteFunc(slices.Clone(reader.Head), isComment)
	if len(rows) == 0 {
		return nil, errNoRows
	}
	l := &layout{}
	if reader.Titles > 0 {
		l.notes = append(l.notes, fmt.Sprintf("the table starts at row %d, under a title", reader.Head[0].Line))
	}
	first := rows[0]
	switch {
	case reader.Delimiter == ' ' && first.Cells[0] == "#":
		rows[0].Cells = first.Cells[1:]
	case len(rows) > 1 && lacksIDHeading(rows):
		rows[0].Cells = slices.Insert(slices.Clone(first.Cells), 0, "")
	}
	l.columns = columnsOf(rows)
	l.partial = len(l.columns[0].cells) < len(rows) || reader.Titles+len(reader.Head) >= sheet.HeadRows
	byNumbers := numbered && isHeadedByNumbers(l.columns)
	if byNumbers || isHeadedByText(l.columns) {
		l.header = first
		takeHeader(l.columns)
		if byNumbers {
			l.notes = append(l.notes, fmt.Sprintf("the numbers in row %d are the header", first.Line))
		}
	}
	if setKeys(l.columns); len(l.columns[0].cells) == 0 {
		return nil, errNoRows
	}
	return l, nil
}

// lacksIDHeading knows R's write.table, whose header is one cell short.
func lacksIDHeading(rows []sheet.Row) bool {
	header := rows[0].Cells
	return count(header, isText) == len(header) &&
		!slices.ContainsFunc(rows[1:], func(row sheet.Row) bool { return len(trimEmpty(row.Cells)) != len(header)+1 })
}

// body is a column without its first cell, which may be its name.
func (c *column) body() *column { return &column{cells: c.cells[1:]} }

// isHeadedByText tells whether the first row is a header rather than a sample
// with a faulty cell.
func isHeadedByText(columns []*column) bool {
	numeric := filter(columns, func(c *column) bool { return c.body().isNumeric() })
	texts := len(filter(numeric, func(c *column) bool { return isText(c.cells[0]) }))
	if len(numeric) == 0 {
		return !slices.ContainsFunc(columns, func(c *column) bool { return sheet.LooksNumeric(c.cells[0]) })
	}
	numbers := len(filter(numeric, func(c *column) bool { return sheet.LooksNumeric(c.cells[0]) }))
	return texts > numbers || slices.ContainsFunc(columns, func(c *column) bool {
		top := c.cells[0]
		return (isIDName(top) || isLabelName(top)) && !isPath(top) && !slices.Contains(c.cells[1:], top) && baseName(top) != "outlier"
	})
}

// isHeadedByNumbers knows the 0, 1, 2 of pandas, and wavelengths or years: a
// first row that rises or falls all the way, and is alone in doing so or in
// being whole.
func isHeadedByNumbers(columns []*column) bool {
	numeric := filter(columns, func(c *column) bool { return sheet.LooksNumeric(c.cells[0]) })
	row := func(i int) []string {
		cells := make([]string, len(numeric))
		for j, c := range numeric {
			cells[j] = c.cells[i]
		}
		return cells
	}
	top, rows := row(0), len(columns[0].cells)
	if len(top) < 2 || rows < 3 || !isMonotonic(top) {
		return false
	}
	if corner := columns[0]; corner.cells[0] == "" && corner.body().isUnique() {
		return true
	}
	if countsUp(top) && top[0] == "0" {
		return !countsUp(row(1))
	}
	alone := func(is func(cells []string) bool) bool {
		for i := 1; i < rows; i++ {
			if is(row(i)) {
				return false
			}
		}
		return is(top)
	}
	return len(top) >= minEvidence && alone(isMonotonic) || len(top) >= 4 && rows >= minEvidence && alone(areWhole)
}

func isMonotonic(cells []string) bool {
	var previous float64
	rises, falls := true, true
	for j, text := range cells {
		v, err := sheet.Notation(0).Parse(text)
		if err != nil {
			return false
		}
		rises, falls = rises && (j == 0 || v > previous), falls && (j == 0 || v < previous)
		previous = v
	}
	return rises || falls
}

func (l *layout) detectNotation(reader *sheet.Reader) {
	indices := make([]int, len(l.features))
	for i, c := range l.features {
		indices[i] = c.index
	}
	var doubtful bool
	if l.notation, doubtful = reader.Notation(indices); doubtful {
		l.warnings = append(l.warnings, "the point in numbers such as 1.234 is read as a decimal point: if it sets off thousands, save without it")
	}
}

// skips tells whether a row is no data: a comment, labels, or the header,
// which joined files repeat.
func (l *layout) skips(row sheet.Row) bool {
	if row.Line == l.header.Line || row.Line == l.labelRow.Line || isComment(row) {
		return true
	}
	return slices.Equal(row.Cells, l.header.Cells) && slices.ContainsFunc(row.Cells, isText)
}

// number parses a row's cell in a column.
func (l *layout) number(row sheet.Row, c *column) (float64, error) {
	v, err := l.notation.Parse(cell(row, c.index))
	if err != nil {
		return 0, cmp.Or(checkText(row, c.index), fmt.Errorf("row %d, %v %w", row.Line, c, err))
	}
	return v, nil
}
