package npy

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"
)

// Field is one named column of numbers or, without those, of strings.
type Field struct {
	Name    string
	Numbers []float64
	Text    []string
}

// WriteRecords writes fields that all have the given length as a structured
// array, of float64 and of Unicode strings as wide as the longest.
func WriteRecords(w io.Writer, length int, fields []Field) error {
	return writeFields(w, length, fields, false)
}

// WriteArchive writes an .npz file with a matrix X, whose little-endian float32
// fill writes row by row, and an array of strings for each text.
func WriteArchive(w io.Writer, rows, cols int, texts []Field, fill func(io.Writer) error) error {
	archive := zip.NewWriter(w)
	file, err := archive.CreateHeader(&zip.FileHeader{Name: "X.npy", Method: zip.Store})
	if err != nil {
		return err
	}
	if err := cmp.Or(writeHeader(file, "'<f4'", fmt.Sprintf("(%d, %d)", rows, cols)), fill(file)); err != nil {
		return err
	}
	for _, text := range texts {
		if file, err = archive.Create(text.Name + ".npy"); err != nil {
			return err
		}
		if err := writeFields(file, rows, []Field{text}, true); err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeFields with plain writes one field of strings as an ordinary array.
func writeFields(w io.Writer, length int, fields []Field, plain bool) error {
	types, widths := make([]string, len(fields)), make([]int, len(fields))
	for j, field := range fields {
		code := "<f8"
		if field.Numbers == nil {
			widths[j] = 1
			for _, text := range field.Text {
				widths[j] = max(widths[j], utf8.RuneCountInString(text))
			}
			code = fmt.Sprint("<U", widths[j])
		}
		// Python reads Go's ASCII escapes as Go does.
		types[j] = fmt.Sprintf("(%+q, '%s')", field.Name, code)
	}
	out, descr := bufio.NewWriterSize(w, 1<<16), "["+strings.Join(types, ", ")+"]"
	if plain {
		descr = fmt.Sprintf("'<U%d'", widths[0])
	}
	if err := writeHeader(out, descr, fmt.Sprintf("(%d,)", length)); err != nil {
		return err
	}
	var record []byte
	for i := range length {
		record = record[:0]
		for j, field := range fields {
			if field.Numbers != nil {
				record = binary.LittleEndian.AppendUint64(record, math.Float64bits(field.Numbers[i]))
				continue
			}
			end := len(record) + 4*widths[j]
			for _, r := range field.Text[i] {
				record = binary.LittleEndian.AppendUint32(record, uint32(r))
			}
			record = append(record, make([]byte, end-len(record))...)
		}
		if _, err := out.Write(record); err != nil {
			return err
		}
	}
	return out.Flush()
}
