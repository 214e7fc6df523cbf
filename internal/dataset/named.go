package dataset

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// ReadColumns returns the rows below a table's header, with only the required
// columns and then the labels, which may be missing. A title may give
// alternatives, as in "left|x".
func ReadColumns(name string, required []string, labels string) (picked []sheet.Row, err error) {
	err = withFile(name, func(file *io.SectionReader) error {
		rows, err := readRows(file)
		if err != nil {
			return err
		}
		header, places := rows[0].Cells, []int{}
		for k, titles := range append(slices.Clip(required), labels) {
			place := -1
			for title := range strings.SplitSeq(titles, "|") {
				if place < 0 {
					place = slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(cell, title) })
				}
			}
			if first, _, _ := strings.Cut(titles, "|"); place < 0 && k < len(required) {
				return param.Usagef("no column is headed %s: it has %s", first, disk.SomeOf(header))
			}
			places = append(places, place)
		}
		for _, row := range rows[1:] {
			if slices.Equal(row.Cells, header) || isTotal(row) {
				continue
			}
			cells := make([]string, len(places))
			for k, place := range places {
				if place < 0 {
					continue
				}
				if err := errors.Join(checkWidth(row, len(header)), checkText(row, place)); err != nil {
					return err
				}
				cells[k] = cell(row, place)
			}
			cells[len(required)] = normalizeLabel(cells[len(required)])
			picked = append(picked, sheet.Row{Line: row.Line, Cells: cells})
		}
		return nil
	})
	return picked, err
}
