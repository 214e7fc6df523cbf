package matrix

import (
	"fmt"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// gap stands for the rows or columns that Format leaves out.
const gap = -1

// shown returns all of n offsets, or the first and last few around a gap.
func shown(n, few int) []int {
	if n <= 2*few+2 {
		return linalg.Span(0, n)
	}
	return append(append(linalg.Span(0, few), gap), linalg.Span(n-few, n)...)
}

// Format shows the shape and the entries, or the corners of a large matrix.
func Format(m *mat.Dense) string {
	height, width := m.Dims()
	rows, cols := shown(height, 5), shown(width, 3)
	lines := make([]string, len(rows))
	for _, j := range cols {
		cells, widest := make([]string, len(rows)), 0
		for k, i := range rows {
			cells[k] = "..."
			if i != gap && j != gap {
				cells[k] = formatEntry(m.At(i, j))
			}
			widest = max(widest, len(cells[k]))
		}
		for k, cell := range cells {
			lines[k] += fmt.Sprintf("  %*s", widest, cell)
		}
	}
	return Shape(m) + " matrix\n" + strings.Join(lines, "\n")
}

// formatEntry keeps whole numbers whole, since they are counts or labels.
func formatEntry(v float64) string {
	if v > -1e9 && v < 1e9 && v == float64(int(v)) {
		return strconv.Itoa(int(v))
	}
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(v, 'g', 5, 64)), "+")
}

// Shape reads "2 × 3".
func Shape(m mat.Matrix) string {
	rows, cols := m.Dims()
	return fmt.Sprintf("%d × %d", rows, cols)
}
