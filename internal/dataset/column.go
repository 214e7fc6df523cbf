package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// column holds the first cells of a column of a text table.
type column struct {
	index int
	// name is the heading, and key is the name made unique.
	name, key string
	cells     []string
	// ofMatrix marks a feature that is not a column of a text table. It has no cells.
	ofMatrix bool
	// dropped and kept say that the options leave it out, or make it a feature.
	dropped, kept bool
}

func cell(row sheet.Row, index int) string {
	if index < len(row.Cells) {
		return row.Cells[index]
	}
	return ""
}

// columnsOf gathers the first rows by column. The table is as wide as the
// first row or most rows, whichever is wider.
func columnsOf(rows []sheet.Row) []*column {
	const mostCells, leastRows = 100_000, 8
	widths := make([]int, len(rows))
	for i, row := range rows {
		widths[i] = len(row.Cells)
	}
	slices.Sort(widths)
	columns := make([]*column, max(len(rows[0].Cells), widths[(len(rows)-1)/2]))
	rows = rows[:min(len(rows), max(leastRows, mostCells/len(columns)))]
	for j := range columns {
		columns[j] = &column{index: j, cells: make([]string, len(rows))}
		for i, row := range rows {
			columns[j].cells[i] = cell(row, j)
		}
	}
	return columns
}

// takeHeader makes the first cell of each column its name.
func takeHeader(columns []*column) {
	for _, c := range columns {
		c.name, c.cells = c.cells[0], c.cells[1:]
	}
	// numpy.savetxt writes its header as a comment.
	columns[0].name = strings.TrimLeft(columns[0].name, "#% ")
}

func filter(columns []*column, keep func(*column) bool) []*column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return !keep(c) })
}

func (c *column) String() string {
	noun := "column"
	if c.ofMatrix {
		noun = "feature"
	}
	if c.name == "" {
		return fmt.Sprintf("%s %d", noun, c.index+1)
	}
	return fmt.Sprintf("%s %d (%.40q)", noun, c.index+1, c.name)
}

func indicesOf(columns []*column) []int {
	indices := make([]int, len(columns))
	for i, c := range columns {
		indices[i] = c.index
	}
	return indices
}

func describeColumns(columns []*column) string {
	descriptions := make([]string, len(columns))
	for i, c := range columns {
		descriptions[i] = c.String()
	}
	return disk.SomeOf(descriptions)
}

func count(cells []string, is func(string) bool) (n int) {
	for _, text := range cells {
		if is(text) {
			n++
		}
	}
	return n
}

func (c *column) isEmpty() bool {
	return !slices.ContainsFunc(c.cells, func(text string) bool { return text != "" })
}

// isNumeric needs only a tenth of the cells to be numbers, so that a feature's
// faulty cells are reported. A column of text would be left out without an error.
func (c *column) isNumeric() bool {
	numbers := 0
	for _, text := range c.cells {
		if sheet.LooksNumeric(text) {
			if numbers++; 10*numbers >= len(c.cells) {
				return true
			}
		}
	}
	return !c.isEmpty() && 10*numbers >= count(c.cells, isText)
}

var withUnit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+−]?\d*([.,]\d+\pZ?|\d\pZ)[\pL°][\pL/²³]{0,5}$`)
})

// hasUnits recognizes measurements such as 1.5 mm. A few values, such as doses, may be labels instead.
func (c *column) hasUnits() bool {
	return 2*count(c.cells, withUnit().MatchString) > len(c.cells) && 3*distinct(c.cells) > len(c.cells)
}

func (c *column) holdsPaths() bool { return 2*count(c.cells, isPath) >= max(1, len(c.cells)) }

func (c *column) isWhole() bool { return areWhole(c.cells) }

func areWhole(cells []string) bool {
	return !slices.ContainsFunc(cells, func(text string) bool {
		return !sheet.IsMissing(text) && !isDigits(strings.TrimPrefix(normalizeLabel(text), "-"))
	})
}

func (c *column) isUnique() bool { return distinct(c.cells) == len(c.cells) }

// minEvidence is how many cells it takes for a pattern, such as no repeats, not to be chance.
const minEvidence = 12

func (c *column) neverRepeats() bool { return len(c.cells) >= minEvidence && c.isUnique() }

// isSerial tells whether a column holds whole numbers that look like IDs, or have no heading and never repeat.
func (c *column) isSerial() bool {
	return c.isWhole() && c.neverRepeats() && (c.name == "" || isIdentifier(numbers(c.cells, 0)))
}

// numbers parses cells, or returns nil if one is not a number.
func numbers(cells []string, notation sheet.Notation) []float64 {
	values := make([]float64, len(cells))
	for i, text := range cells {
		var err error
		if values[i], err = notation.Parse(text); err != nil {
			return nil
		}
	}
	return values
}

func (c *column) isCounter() bool { return countsUp(c.cells) }

// countsUp tells whether cells count up by one from 0 or 1.
func countsUp(cells []string) bool {
	const enough = 3
	if len(cells) < enough {
		return false
	}
	start := slices.Index([]string{"0", "1"}, normalizeLabel(cells[0]))
	for i, text := range cells {
		if start < 0 || normalizeLabel(text) != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// isComment tells whether a row is a comment that starts with #, and neither a
// header nor a sample with such a name.
func isComment(row sheet.Row) bool {
	first := row.Cells[0]
	return (first == "#" || strings.HasPrefix(first, "# ")) && len(trimEmpty(row.Cells)) == 1
}

// isTotal tells whether a row starts with a word such as Total or Mean.
func isTotal(row sheet.Row) bool {
	first := row.Cells[0]
	return len(first) >= 3 && len(first) <= 12 && first[0] > '9' &&
		isOneOf(strings.ToLower(strings.NewReplacer(" ", "", ":", "").Replace(first)), "total totals subtotal grandtotal sum mean average")
}

func checkWidth(row sheet.Row, width int) error {
	if cells := len(trimEmpty(row.Cells)); cells > width {
		return fmt.Errorf("row %d has %d cells where the table has %d columns: remove the extra ones, or quote a cell that holds the separator", row.Line, cells, width)
	}
	return nil
}
