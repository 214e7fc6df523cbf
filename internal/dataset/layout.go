package dataset

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
)

// layout says what the columns of a text table are.
type layout struct {
	reader  *sheet.Reader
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

// newLayout finds the header. Without options, which only a table of samples
// has, a first row of numbers is not compared with the others.
func newLayout(file io.Reader, options *Options) (*layout, error) {
	reader, err := sheet.NewReader(file)
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(slices.Clone(reader.Head), isComment)
	if len(rows) == 0 {
		return nil, errNoRows
	}
	l := &layout{reader: reader}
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
	headed := isHeadedByText(l.columns) || hasEmptyCorner(l.columns)
	if options != nil {
		headed, err = findHeader(l.columns, headed, reader, *options)
	}
	if err != nil {
		return nil, err
	}
	if headed {
		l.header = first
		takeHeader(l.columns)
		if 2*count(first.Cells, sheet.LooksNumeric) > len(first.Cells) {
			l.notes = append(l.notes, fmt.Sprintf("the numbers in row %d are the header", first.Line))
		}
	}
	if setKeys(l.columns); len(l.columns[0].cells) == 0 {
		return nil, errNoRows
	}
	return l, nil
}

func (l *layout) detectNotation() {
	var doubtful bool
	if l.notation, doubtful = l.reader.Notation(indicesOf(l.features)); doubtful {
		l.warnings = append(l.warnings, "the point in numbers such as 1.234 is read as a decimal point: if it sets off thousands, save without it")
	}
}

// skips tells whether a row is no data: a comment, labels, or the header,
// which joined files repeat.
func (l *layout) skips(row sheet.Row) bool {
	if row.Line == l.header.Line || row.Line == l.labelRow.Line || isComment(row) {
		return true
	}
	// A short row of numbers may be a sample by chance.
	return slices.Equal(row.Cells, l.header.Cells) && (len(row.Cells) >= 4 || slices.ContainsFunc(row.Cells, isText))
}

// number parses a row's cell in a column.
func (l *layout) number(row sheet.Row, c *column) (float64, error) {
	v, err := l.notation.Parse(cell(row, c.index))
	if err != nil {
		return 0, cmp.Or(checkText(row, c.index), fmt.Errorf("row %d, %v %w", row.Line, c, err))
	}
	return v, nil
}
