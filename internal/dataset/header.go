package dataset

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// findHeader tells whether the first row of a table of samples is a header, given
// whether its text shows that. Where its numbers leave that open, it asks.
func findHeader(columns []*column, byText bool, reader *sheet.Reader, options Options) (bool, error) {
	if options.Header != "" || byText {
		return options.Header != NoHeader, nil
	}
	numeric := filter(columns, func(c *column) bool { return sheet.LooksNumeric(c.cells[0]) })
	notation, _ := reader.Notation(indicesOf(numeric))
	isHeader, doubtful := isHeadedByNumbers(numeric, notation)
	if !isHeader && options.Columns != nil {
		headed := make([]*column, len(columns))
		for i, c := range columns {
			headed[i] = &column{key: c.cells[0]}
		}
		_, err := joinColumns(headed, options.Columns)
		isHeader = err == nil
	}
	if doubtful && !isHeader {
		return false, param.Usagef("the numbers in the first row are unlike those below: give --header yes if they are headings, or --header no if they are a sample")
	}
	return isHeader, nil
}

// lacksIDHeading recognizes R's write.table, whose header is one cell short
// because the column of row names has no heading.
func lacksIDHeading(rows []sheet.Row) bool {
	header, width := rows[0].Cells, 0
	var names []string
	for _, row := range rows[1:] {
		if len(row.Cells) <= len(header) {
			return false
		}
		names, width = append(names, row.Cells[0]), max(width, len(trimEmpty(row.Cells)))
	}
	numbered := sheet.LooksNumeric(header[0]) && distinct(names) == len(names) &&
		(slices.ContainsFunc(names, isText) || areWhole(names) && areWhole(header) && distinct(header) == len(header))
	return width == len(header)+1 && (numbered || 2*count(header, isText) > len(header))
}

// body is a column without its first cell, which may be its heading.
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

// hasEmptyCorner recognizes an empty cell above row names, as pandas and R write it.
func hasEmptyCorner(columns []*column) bool {
	names := columns[0].body()
	return columns[0].cells[0] == "" && len(names.cells) > 1 && names.isUnique() && (!names.isNumeric() || names.isWhole())
}

// isHeadedByNumbers compares the numbers of the first row, such as wavelengths,
// years or gene IDs, with the other rows. They may be headings if they all differ,
// and only they are in order, are whole, or lie far from the rest. One such sign
// among few cells may also be an unusual sample, and is doubtful.
func isHeadedByNumbers(columns []*column, notation sheet.Notation) (isHeader, doubtful bool) {
	if len(columns) < 2 || len(columns[0].cells) < 3 {
		return false, false
	}
	cells := make([]string, len(columns))
	row := func(i int) []float64 {
		for j, c := range columns {
			cells[j] = c.cells[i]
		}
		return numbers(cells, notation)
	}
	inOrder := func(values []float64) bool { return isSorted(values) && distinct(values) == len(values) }
	top, rows := row(0), len(columns[0].cells)
	if !inOrder(top) && !areWholeNumbers(top) || distinct(top) < len(top) {
		return false, false
	}
	if countsUp(cells) && top[0] == 0 { // the default headings of pandas
		return !slices.Equal(row(1), top), false
	}
	onlyOrdered, onlyWhole := inOrder(top), areWholeNumbers(top)
	for i := 1; i < rows && (onlyOrdered || onlyWhole); i++ {
		values := row(i)
		onlyOrdered, onlyWhole = onlyOrdered && !inOrder(values), onlyWhole && !areWholeNumbers(values)
	}
	var fractional, far int
	for j, c := range columns {
		if below := numbers(c.cells[1:], notation); below != nil {
			low, high := floats.Min(below), floats.Max(below)
			if max(top[j]-high, low-top[j]) > high-low {
				far++
			}
			if !areWholeNumbers(below) {
				fractional++
			}
		}
	}
	apart := rows > 4 && 2*far > len(top)
	onlyWhole = onlyWhole && 2*fractional > len(top)
	isHeader = onlyOrdered && len(top) >= minEvidence || onlyWhole && len(top) >= 4 && (apart || inOrder(top) && rows >= minEvidence)
	return isHeader, apart || onlyWhole && len(top) >= 3
}
