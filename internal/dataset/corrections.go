package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// Purpose says which rows of a list a run is to learn from. Empty means all.
type Purpose string

// The purposes. A list without a column "verdict" serves either with all its rows.
const (
	// Good takes the rows whose verdict is "good".
	Good Purpose = "good"
	// Known takes the rows that have a label, unless their verdict is "bad".
	Known Purpose = "known"
)

// Examples are the rows of a list, such as the corrections.csv of a report.
type Examples struct {
	Entries []Entry
	// Matrix is the file whose samples the entries name, or empty if they are pictures.
	Matrix string
}

// ReadExamples reads a table of paths and, if it has any, labels, and keeps the rows
// that serve a purpose. The label column is a name, a number, NoLabels, or empty to find it.
func ReadExamples(file, labelColumn string, purpose Purpose) (Examples, error) {
	list, err := readList(file, labelColumn)
	if err != nil {
		return Examples{}, err
	}
	if list.verdicts == nil {
		purpose.clearNA(list.labels)
	}
	if list.verdicts == nil || purpose == "" {
		return Examples{Entries: list.entries()}, nil
	}
	var examples Examples
	for i, entry := range list.entries() {
		switch verdict := list.verdicts[i]; {
		case verdict != "good" && verdict != "bad" && verdict != "":
			return examples, param.Usagef("%s gives %s the verdict %q: write good or bad, or leave it empty", file, entry.Path, verdict)
		case purpose == Good && verdict == "good", purpose == Known && verdict != "bad" && entry.Label != "":
			entry.Label = disk.Unescape(entry.Label)
			examples.Entries = append(examples.Entries, entry)
		}
	}
	switch matrices := slices.Compact(slices.DeleteFunc(list.matrices, func(name string) bool { return name == "" })); {
	case examples.Entries == nil && purpose == Good:
		return examples, param.Usagef("no sample in %s has the verdict good", file)
	case examples.Entries == nil:
		return examples, param.Usagef("no sample in %s has a label: name some groups in the report, and export it again", file)
	case len(matrices) > 1:
		return examples, param.Usagef("%s names the samples of both %s and %s: keep those of one matrix", file, matrices[0], matrices[1])
	case len(matrices) == 1:
		if examples.Matrix = disk.Unescape(matrices[0]); !disk.Exists(examples.Matrix) {
			return examples, param.Usagef("%s is about the samples of %s, which is not there: put its new path in the column matrix", file, matrices[0])
		}
	}
	return examples, nil
}

// Correction is what a corrections.csv says of a sample.
type Correction struct {
	Entry
	Bad, Checked bool
}

// ReadCorrections reads the columns path or sample, label, verdict and checked.
// Without the last, every row that has a label or a verdict is checked.
func ReadCorrections(name string) (corrections []Correction, err error) {
	err = withFile(name, func(file *io.SectionReader) error {
		rows, err := readRows(file)
		if err != nil {
			return err
		}
		var columns map[string]int
		has := func(heading string) bool { return columns[heading] > 0 }
		seen := map[string]Correction{}
		for _, row := range rows {
			if !has("path") && !has("sample") || !has("label") && !has("verdict") {
				columns = map[string]int{}
				for j, heading := range row.Cells {
					columns[strings.ToLower(heading)] = j + 1
				}
				continue
			}
			c, err := correctionOf(append([]string{""}, row.Cells...), columns)
			if earlier, repeats := seen[c.Path]; err == nil && repeats && earlier != c {
				err = fmt.Errorf("%s is listed twice, and the rows differ: remove one", c.Path)
			} else if !repeats && c.Path != "" {
				corrections, seen[c.Path] = append(corrections, c), c
			}
			if err != nil {
				return param.Usagef("row %d: %v", row.Line, err)
			}
		}
		if corrections == nil {
			return param.Usagef("there are no corrections: a row of headings must have path or sample, and label or verdict, with the samples below it")
		}
		return nil
	})
	return corrections, err
}

// correctionOf takes cells and columns that count from 1, so that a missing column is empty.
func correctionOf(cells []string, columns map[string]int) (c Correction, err error) {
	get := func(heading string) string { return cell(sheet.Row{Cells: cells}, columns[heading]) }
	c.Path, c.Label = cmp.Or(get("path"), get("sample")), disk.Unescape(get("label"))
	verdict, checked := strings.ToLower(get("verdict")), strings.ToLower(get("checked"))
	c.Bad, c.Checked = verdict == "bad", (verdict != "" || c.Label != "") && (columns["checked"] == 0 || isOneOf(checked, "yes y true 1 x"))
	switch {
	case !utf8.ValidString(c.Path + get("label")):
		err = errors.New("it is not UTF-8 text: save the file as CSV UTF-8")
	case c.Path == "" && c.Checked:
		err = errors.New("it names no sample: fill that in, or remove the row")
	case verdict != "" && !isOneOf(verdict, "good bad"):
		err = fmt.Errorf("the verdict is %q: write good or bad, or leave it empty", verdict)
	case checked != "" && !isOneOf(checked, "yes y true 1 x no n false 0"):
		err = fmt.Errorf("checked is %q: write yes or no", checked)
	}
	return c, err
}

// correctionsKind tells from some rows whether they are corrections, and of a matrix.
func correctionsKind(head []sheet.Row) (found, ofMatrix bool) {
	for _, row := range head {
		has := func(name string) bool {
			return slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.EqualFold(cell, name) })
		}
		if ofMatrix = has("sample") && has("matrix"); has("verdict") && (ofMatrix || has("path") && has("checked")) {
			return true, ofMatrix
		}
	}
	return false, false
}

// IsMatrixCorrections tells a list that names samples of a matrix from a matrix itself.
func IsMatrixCorrections(name string) (is bool) {
	if !sheet.HasExtension(name) {
		return false
	}
	_ = withFile(name, func(file *io.SectionReader) error { // reading it reports any error
		reader, err := sheet.NewReader(file)
		if err == nil {
			_, is = correctionsKind(reader.Head)
		}
		return err
	})
	return is
}
