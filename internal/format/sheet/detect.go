package sheet

import (
	"errors"
	"slices"
	"strings"
)

const (
	delimiterRows = 40
	// HeadRows is the most rows from which the layout is detected.
	HeadRows = 1000
)

var errEnough = errors.New("enough rows")

// appendRows appends the block's rows until there are n, or all of them if n is
// negative. With an error it returns the rows before it.
func (b *Block) appendRows(rows []Row, n int) ([]Row, error) {
	err := b.Each(func(row Row) error {
		if rows = append(rows, Row{row.Line, slices.Clone(row.Cells)}); len(rows) == n {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return rows, err
}

// detect sets the delimiter and finds where the table starts.
func (r *Reader) detect(first *Block) (err error) {
	if len(first.text) > 5 && strings.EqualFold(first.text[:4], "sep=") && strings.ContainsRune(",;|\t", rune(first.text[4])) {
		r.Delimiter, first.from = rune(first.text[4]), 2 // Excel's line that names the separator
	} else {
		r.Delimiter = findDelimiter(*first)
	}
	first.delimiter = r.Delimiter
	if r.Head, err = first.appendRows(nil, HeadRows); err != nil {
		return err
	}
	width, _ := usualWidth(r.Head, filled)
	for len(r.Head) > 1 && isTitle(r.Head[0].Cells, r.Head[len(r.Head)-1].Cells, width) {
		r.Head, r.Titles = r.Head[1:], r.Titles+1
		first.from = r.Head[0].Line
	}
	r.from = first.from
	return nil
}

// findDelimiter picks the one that gives the most rows of one width. A tie
// goes to the rarer character, so 1,5;2,5 is two numbers.
func findDelimiter(b Block) rune {
	best, most := ',', 0
	for _, b.delimiter = range "\t;|, " {
		if !strings.ContainsRune(b.text, b.delimiter) {
			continue
		}
		rows, _ := b.appendRows(nil, delimiterRows)
		width, count := usualWidth(rows, func(cells []string) int { return len(cells) })
		if width < 2 || count <= most {
			continue
		}
		if b.delimiter != ' ' || most == 0 && isMostlyNumbers(rows[len(rows)-1].Cells) {
			best, most = b.delimiter, count
		}
	}
	return best
}

// isMostlyNumbers accepts numbers with a name and a label, but not a phrase such as "class 1".
func isMostlyNumbers(cells []string) bool {
	texts := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return !isText(cell) }))
	return texts <= min(2, len(cells)/4)
}

// usualWidth returns the commonest width and how many rows have it. A tie goes
// to the later rows, since titles come first.
func usualWidth(rows []Row, measure func([]string) int) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		w := measure(row.Cells)
		if counts[w]++; counts[w] >= count {
			width, count = w, counts[w]
		}
	}
	return width, count
}

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// isTitle tells whether a leading row starts with text and has too few cells to be
// the header of a table of that width. Empty columns on the left are ignored.
func isTitle(cells, body []string, width int) bool {
	for cells[0] == "" && body[0] == "" {
		cells, body = cells[1:], body[1:]
	}
	return isText(cells[0]) && 2*filled(cells) <= width
}

func isText(cell string) bool { return cell != "" && !LooksNumeric(cell) }
