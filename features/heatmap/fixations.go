package heatmap

import (
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
)

var errNoFixations = errors.New("there are no fixations")

func readFixations(source string) (names []string, fixations [][]image.Point, err error) {
	file, err := os.Open(source)
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	defer file.Close()
	rows, err := sheet.Read(file)
	if err != nil {
		return nil, nil, err
	}
	columns, rows, err := fixationColumns(rows)
	if err != nil {
		return nil, nil, err
	}
	places, farthest := map[string]int{}, 0.0
	for _, row := range rows {
		if len(row.Cells) <= slices.Max(columns) {
			return nil, nil, fmt.Errorf("line %d lacks a file, an x or a y", row.Line)
		}
		name, x, y := row.Cells[columns[0]], row.Cells[columns[1]], row.Cells[columns[2]]
		if sheet.IsMissing(x) || sheet.IsMissing(y) {
			continue // the tracker lost the eye
		}
		var at [2]int
		for k, cell := range []string{x, y} {
			v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
			if err != nil || !(math.Abs(v) < math.MaxInt32) {
				return nil, nil, fmt.Errorf("line %d: %q is not a position in pixels", row.Line, cell)
			}
			at[k], farthest = int(math.Floor(v)), max(farthest, v)
		}
		if _, known := places[name]; !known {
			places[name] = len(names)
			names, fixations = append(names, name), append(fixations, nil)
		}
		fixations[places[name]] = append(fixations[places[name]], image.Pt(at[0], at[1]))
	}
	if names == nil {
		return nil, nil, errNoFixations
	}
	if farthest < 2 {
		return nil, nil, errors.New("no fixation lies 2 pixels or more from the corner: give x and y in pixels, not as fractions")
	}
	return names, fixations, nil
}

// fixationColumns finds the file, x and y, and drops the header if there is one.
func fixationColumns(rows []sheet.Row) (columns []int, body []sheet.Row, err error) {
	if len(rows) == 0 {
		return nil, nil, errNoFixations
	}
	header := rows[0].Cells
	if len(header) == 3 && sheet.LooksNumeric(header[1]) && sheet.LooksNumeric(header[2]) {
		return []int{0, 1, 2}, rows, nil
	}
	for _, titles := range [][]string{{"file", "filename", "image", "picture", "sample", "name", "path"}, {"x"}, {"y"}} {
		column := -1
		for k := 0; k < len(titles) && column < 0; k++ {
			column = slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(cell, titles[k]) })
		}
		if column < 0 {
			return nil, nil, fmt.Errorf("no column is headed %s: fixations need the columns file, x and y", titles[0])
		}
		columns = append(columns, column)
	}
	return columns, rows[1:], nil
}
