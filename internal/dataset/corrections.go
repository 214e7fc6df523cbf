package dataset

import (
	"io"
	"slices"
	"strings"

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

// ReadCorrections reads a list with labels, verdicts or both. Without a column
// checked, every row that has either is checked.
func ReadCorrections(file string) ([]Correction, error) {
	list, err := readList(file, "")
	if err != nil {
		return nil, err
	}
	// Without headings, a column of verdicts would pass for labels.
	if list.verdicts == nil && !slices.ContainsFunc(list.labels, func(label string) bool { return !isOneOf(strings.ToLower(label), "good bad") }) {
		return nil, param.Usagef("%s has no corrections: head its columns path or sample, and label or verdict", file)
	}
	var corrections []Correction
	seen := map[string]Correction{}
	for i, entry := range list.entries() {
		verdict, checked := cell(sheet.Row{Cells: list.verdicts}, i), cell(sheet.Row{Cells: list.checked}, i)
		entry.Label = disk.Unescape(entry.Label)
		c := Correction{entry, verdict == "bad", verdict+entry.Label != "" && (list.checked == nil || isOneOf(checked, "yes y true 1 x"))}
		switch earlier, repeats := seen[c.Path]; {
		case verdict != "" && !isOneOf(verdict, "good bad"):
			return nil, param.Usagef("%s gives %s the verdict %q: write good or bad, or leave it empty", file, c.Path, verdict)
		case checked != "" && !isOneOf(checked, "yes y true 1 x no n false 0"):
			return nil, param.Usagef("%s has %q under checked for %s: write yes or no", file, checked, c.Path)
		case repeats && earlier != c:
			return nil, param.Usagef("%s lists %s twice, and the rows differ: remove one", file, c.Path)
		case !repeats:
			corrections, seen[c.Path] = append(corrections, c), c
		}
	}
	return corrections, nil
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
