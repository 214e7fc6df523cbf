package npy

import (
	"bufio"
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
	out := bufio.NewWriterSize(w, 1<<16)
	if err := writeHeader(out, "["+strings.Join(types, ", ")+"]", fmt.Sprintf("(%d,)", length)); err != nil {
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
