package dataset

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/param"
)

// readLabelFile reads the labels of a matrix that has one of sides as its
// number of samples.
func readLabelFile(path string, sides []int) (list *labelList, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		if !isArrayFile(path) {
			if list, err = readLabelText(file, sides); err == nil && list.labels == nil {
				err = errors.New("no column holds labels: give one label a row, or rows of id,label")
			}
			return err
		}
		vs, err := readVariables(path, file)
		if err != nil {
			return err
		}
		if len(vs) != 1 {
			vs = vs.where(func(a *array.Array) bool { return isLabelVariable(field(a)) })
		}
		if len(vs) != 1 {
			return param.Usagef("the labels must be the file's only variable, or the only one named like labels, y or gnd: save them so")
		}
		list, err = labelsOf(vs[0], sides)
		return err
	})
	if err != nil {
		return nil, err
	}
	list.origin, list.file = path, path
	return list, nil
}

// readLabelText reads a column or a row of labels, or a table of IDs and labels.
func readLabelText(file *io.SectionReader, sides []int) (*labelList, error) {
	rows, err := readRows(file)
	if err != nil {
		return nil, err
	}
	if labels := fromOneHotRows(rows); labels != nil {
		return &labelList{labels: labels}, nil
	}
	var cells []string
	for _, row := range rows {
		if width := len(trimEmpty(row.Cells)); width > 1 && len(rows) > 1 {
			return listFromRows(rows, "")
		}
		cells = append(cells, trimEmpty(row.Cells)...)
	}
	first, rest := cells[0], cells[1:]
	lone := !slices.Contains(rest, first) && !sheet.LooksNumeric(first)
	named := isStrictLabelName(first) || !slices.ContainsFunc(rest, isText)
	if lone && (named || !slices.Contains(sides, len(cells)) && slices.Contains(sides, len(rest))) {
		cells = rest // the first was a header
	}
	list := &labelList{}
	for _, cell := range cells {
		list.labels = append(list.labels, normalizeLabel(cell))
	}
	return list, nil
}

func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// attachLabelFile labels a set from the file at path, if one is named.
func attachLabelFile(set *Set, path string, n int) error {
	if path == "" {
		return nil
	}
	list, err := readLabelFile(path, []int{n})
	if err != nil {
		return err
	}
	return list.attach(set, n)
}

// fromOneHotRows numbers the classes of one-hot rows from 1, or returns nil. The first may be a header.
func fromOneHotRows(rows []sheet.Row) (labels []string) {
	for i, row := range rows {
		hot := slices.IndexFunc(row.Cells, func(text string) bool { return normalizeLabel(text) == "1" })
		zeros := count(row.Cells, func(text string) bool { return normalizeLabel(text) == "0" })
		switch {
		case hot >= 0 && zeros > 0 && zeros == len(row.Cells)-1 && len(rows) > 3:
			labels = append(labels, strconv.Itoa(hot+1))
		case i > 0 || !slices.ContainsFunc(row.Cells, isText):
			return nil
		}
	}
	return labels
}
