package dataset

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// Entry is a row of a list of pictures.
type Entry struct {
	// Path is as the list gives it, with forward slashes.
	Path  string
	Label string
}

func (list *labelList) entries() []Entry {
	entries := make([]Entry, len(list.ids))
	for i, id := range list.ids {
		entries[i].Path = strings.ReplaceAll(id, `\`, "/")
		if list.labels != nil {
			entries[i].Label = list.labels[i]
		}
	}
	return entries
}

// JoinLabels returns the label that a list of paths and labels gives each of
// the named pictures, or "". It joins by path, never by position. The list may
// add or omit leading folders and omit extensions, where that is unambiguous.
func JoinLabels(file string, names []string, purpose Purpose) (labels, warnings []string, err error) {
	if isArrayFile(file) {
		return nil, nil, param.Usagef("%s cannot label pictures, whose labels join by path: give a CSV of path,label", file)
	}
	list, err := readList(file, "")
	if err != nil {
		return nil, nil, err
	}
	if list.labels == nil {
		return nil, nil, param.Usagef("%s has no pair of columns for paths and labels, and a picture's label joins by path: give a CSV of path,label", file)
	}
	purpose.clearNA(list.labels)
	labels, warnings, err = list.join(names)
	return labels, append(warnings, labelWarnings(labels)...), err
}

func readList(name, labelColumn string) (list *labelList, err error) {
	err = withFile(name, func(file *io.SectionReader) error {
		rows, err := readRows(file)
		if err == nil {
			list, err = listFromRows(rows, labelColumn)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	list.origin = name
	return list, nil
}

var errNoRows = errors.New("it is empty, with no rows of data: check the file")

func readRows(file *io.SectionReader) ([]sheet.Row, error) {
	if err := checkAsText(file); err != nil {
		return nil, err
	}
	rows, err := sheet.Read(file)
	rows = slices.DeleteFunc(rows, isComment)
	if err == nil && len(rows) == 0 {
		err = errNoRows
	}
	return rows, err
}

func checkText(row sheet.Row, column int) error {
	if text := cell(row, column); !utf8.ValidString(text) {
		return fmt.Errorf("row %d, column %d (%.40q) is not UTF-8 text: save the file as CSV UTF-8", row.Line, column+1, text)
	}
	return nil
}

func listFromRows(rows []sheet.Row, labelColumn string) (*labelList, error) {
	columns := columnsOf(rows)
	id := slices.IndexFunc(columns, (*column).holdsPaths)
	first := rows[0]
	isHeader := slices.ContainsFunc(columns, func(c *column) bool {
		top := cell(first, c.index)
		return !slices.Contains(c.cells[1:], top) && !isPath(top) && (isIDName(top) || isLabelVariable(top))
	})
	if id >= 0 {
		isHeader = !isPath(cell(first, id))
	} else if len(rows) > 1 && !isHeader {
		isHeader = first.Cells[0] == "" || slices.ContainsFunc(columns, func(c *column) bool { return isText(c.cells[0]) && !slices.ContainsFunc(c.cells[1:], isText) })
	}
	if isHeader {
		takeHeader(columns)
		rows = rows[1:]
	}
	if id < 0 {
		id = slices.IndexFunc(columns, func(c *column) bool { return isIDName(c.name) && !isLabelName(c.name) })
	}
	if id < 0 {
		id = max(0, slices.IndexFunc(columns, func(c *column) bool { return !isStrictLabelName(c.name) }))
	}
	named := func(name string) int {
		return slices.IndexFunc(columns, func(c *column) bool { return strings.EqualFold(c.name, name) })
	}
	verdict, checked, matrix := named("verdict"), named("checked"), -1
	if verdict >= 0 && named("sample") >= 0 && named("matrix") >= 0 {
		id, matrix = named("sample"), named("matrix")
	}
	if verdict >= 0 && named("label") >= 0 && labelColumn == "" {
		labelColumn = columns[named("label")].name // even if it is empty
	} else if verdict >= 0 && labelColumn == "" && !slices.ContainsFunc(columns, func(c *column) bool { return !slices.Contains([]int{id, verdict, checked, matrix}, c.index) }) {
		labelColumn = NoLabels
	}
	label, err := listLabelColumn(columns, id, labelColumn)
	if err != nil {
		return nil, err
	}
	list := &labelList{}
	for _, row := range rows {
		if isHeader && slices.Equal(row.Cells, first.Cells) || isTotal(row) {
			continue
		}
		if err := errors.Join(checkWidth(row, len(columns)), checkText(row, id)); err != nil {
			return nil, err
		}
		if cell(row, id) == "" {
			return nil, fmt.Errorf("row %d, column %d has no path or ID: fill it in or remove the row", row.Line, id+1)
		}
		list.ids = append(list.ids, cell(row, id))
		if verdict >= 0 {
			list.verdicts = append(list.verdicts, strings.ToLower(cell(row, verdict)))
		}
		if checked >= 0 {
			list.checked = append(list.checked, strings.ToLower(cell(row, checked)))
		}
		if matrix >= 0 {
			list.matrices = append(list.matrices, cell(row, matrix))
		}
		if label != nil {
			if err := checkText(row, label.index); err != nil {
				return nil, err
			}
			list.labels = append(list.labels, normalizeLabel(cell(row, label.index)))
		}
	}
	if len(list.ids) == 0 {
		return nil, errNoRows
	}
	return list, nil
}

func listLabelColumn(columns []*column, id int, choice string) (*column, error) {
	switch choice {
	case NoLabels:
		return nil, nil
	case "":
	default:
		return findColumn(columns, choice)
	}
	others := filter(columns, func(c *column) bool { return c.index != id && !c.isEmpty() })
	for _, candidates := range [][]*column{
		filter(others, func(c *column) bool { return strings.EqualFold(c.name, "label") }),
		filter(others, func(c *column) bool { return isLabelVariable(c.name) }),
		others,
		filter(others, func(c *column) bool { return !c.isCounter() && !isIDName(c.name) }),
		filter(others, func(c *column) bool {
			return !c.isCounter() && !isIDName(c.name) && !isSplitName(c.name) && !isBatchName(c.name)
		}),
	} {
		if len(candidates) == 1 {
			return candidates[0], nil
		}
	}
	if len(others) == 0 {
		return nil, nil
	}
	return nil, param.Usagef("any of %s could hold the labels: head the right one \"label\"", describeColumns(others))
}

// isPath tells whether a cell ends in a file extension, with or without a page (a.tif#3).
func isPath(cell string) bool {
	ext := path.Ext(withoutPage(cell))
	return len(ext) >= 4 && len(ext) <= 5 && unicode.IsLetter(rune(ext[1])) && !sheet.LooksNumeric(cell) &&
		!strings.ContainsFunc(ext[1:], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) &&
		!isOneOf(strings.ToLower(ext[1:]), "name path file")
}

// withoutPage also drops the number of an object (a.tif#3@2).
func withoutPage(name string) string { return withoutNumber(withoutObject(name), '#') }

func withoutObject(name string) string { return withoutNumber(name, '@') }

func withoutNumber(name string, mark byte) string {
	if at := strings.LastIndexByte(name, mark); at > 0 && isDigits(name[at+1:]) {
		return name[:at]
	}
	return name
}

// isPictureList tells a list of pictures from a table of features that names
// its samples by their files: a list has no features, or a few beside files
// that exist.
func isPictureList(name string) (isList bool) {
	const fewFeatures = 4
	_ = withFile(name, func(file *io.SectionReader) error { // Read reports any error
		reader, err := sheet.NewReader(file)
		if err != nil || len(reader.Head) == 0 {
			return err
		}
		if found, ofMatrix := correctionsKind(reader.Head); found {
			isList = !ofMatrix
			return nil
		}
		columns := columnsOf(reader.Head)
		paths := filter(columns, (*column).holdsPaths)
		if len(paths) == 0 {
			return nil
		}
		features := len(filter(columns, func(c *column) bool { return c.isNumeric() && !isLabelVariable(c.cells[0]) }))
		isList = features <= 1 || features <= fewFeatures && slices.ContainsFunc(paths[0].cells, func(listed string) bool {
			if listed = withoutPage(strings.ReplaceAll(listed, `\`, "/")); !filepath.IsAbs(listed) {
				listed = filepath.Join(filepath.Dir(name), listed)
			}
			info, err := os.Stat(listed)
			return err == nil && !info.IsDir()
		})
		return nil
	})
	return isList
}

func cleanPath(name string) string {
	return path.Clean(norm.NFC.String(strings.ReplaceAll(name, `\`, "/")))
}
