package sheet

import (
	"encoding/csv"
	"io"
	"strings"
)

// Writer writes CSV in which text stays text when a spreadsheet opens it.
type Writer struct {
	csv *csv.Writer
	row []string
}

// NewWriter returns a Writer, which must be flushed.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Write writes one row.
func (w *Writer) Write(cells []string) error {
	w.row = w.row[:0]
	for _, cell := range cells {
		if isFormula(cell) {
			cell = "'" + cell
		}
		w.row = append(w.row, cell)
	}
	return w.csv.Write(w.row)
}

// Flush writes what is buffered.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Write writes rows with a Writer.
func Write(w io.Writer, rows [][]string) error {
	out := NewWriter(w)
	for _, row := range rows {
		if err := out.Write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

// isFormula tells whether a spreadsheet could evaluate the cell. It looks past
// apostrophes, so that adding one can always be undone.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' ")
	if cell == "" || !strings.ContainsAny(cell[:1], "=+-@\t\r") {
		return false
	}
	_, isNumber := parsePlain(cell)
	return !isNumber
}

func unescape(cell string) string {
	if text, escaped := strings.CutPrefix(cell, "'"); escaped && isFormula(text) {
		return text
	}
	return cell
}
