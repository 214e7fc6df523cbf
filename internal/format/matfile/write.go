package matfile

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"regexp"
	"unicode/utf16"

	"gonum.org/v1/gonum/mat"
)

// Variable is a matrix to write or, without one, a column cell of strings.
type Variable struct {
	Name   string
	Matrix *mat.Dense
	Text   []string
}

// Write writes variables as an uncompressed version 5 file. Equal variables
// give equal bytes: the header has no date.
func Write(w io.Writer, variables ...Variable) error {
	out := bufio.NewWriterSize(w, 1<<16)
	_, _ = fmt.Fprintf(out, "%-124s\x00\x01IM", "MATLAB 5.0 MAT-file, written by lrrlab") // Flush reports errors
	legal := regexp.MustCompile(`^[A-Za-z]\w{0,62}$`)
	for _, v := range variables {
		write := writeMatrix
		if v.Matrix == nil {
			write = writeText
		}
		if !legal.MatchString(v.Name) {
			return fmt.Errorf("%q cannot name a MATLAB variable: use a letter, then up to 62 letters, digits or underscores", v.Name)
		}
		if err := write(out, v); err != nil {
			return err
		}
	}
	return out.Flush()
}

func writeMatrix(w io.Writer, v Variable) error {
	rows, cols := v.Matrix.Dims()
	size := 8 * rows * cols
	lead := appendTag(arrayHeader(mxDouble, rows, cols, v.Name), miDouble, size)
	if len(lead)+size > math.MaxInt32 {
		return fmt.Errorf("%s is %d × %d and a .mat variable holds at most 2 GiB: write it as .npy", v.Name, rows, cols)
	}
	if _, err := w.Write(append(appendTag(nil, miMatrix, len(lead)+size), lead...)); err != nil {
		return err
	}
	const strip = 16 // columns gathered at once, to use whole cache lines
	buffer := make([]float64, min(strip, cols)*rows)
	for first := 0; first < cols; first += strip {
		width := min(strip, cols-first)
		for i := range rows {
			for j, value := range v.Matrix.RawRowView(i)[first:][:width] {
				buffer[j*rows+i] = value
			}
		}
		if err := binary.Write(w, binary.LittleEndian, buffer[:width*rows]); err != nil {
			return err
		}
	}
	return nil
}

func writeText(w io.Writer, v Variable) error {
	cell := arrayHeader(mxCell, len(v.Text), 1, v.Name)
	for _, text := range v.Text {
		units := utf16.Encode([]rune(text))
		encoded, _ := binary.Append(nil, binary.LittleEndian, units) // a slice of fixed-size values
		item := appendElement(arrayHeader(mxChar, min(1, len(units)), len(units), ""), miUTF16, encoded)
		cell = appendElement(cell, miMatrix, item)
	}
	_, err := w.Write(appendElement(nil, miMatrix, cell))
	return err
}

func arrayHeader(class, rows, cols int, name string) []byte {
	header := appendElement(nil, miUint32, appendTag(nil, class, 0))
	header = appendElement(header, miInt32, appendTag(nil, rows, cols))
	return appendElement(header, miInt8, []byte(name))
}

// appendTag appends two 32-bit words: in a tag, the type and the size.
func appendTag(b []byte, first, second int) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(b, uint32(first)), uint32(second))
}

func appendElement(b []byte, kind int, data []byte) []byte {
	b = append(appendTag(b, kind, len(data)), data...)
	return append(b, make([]byte, -len(data)&7)...)
}
