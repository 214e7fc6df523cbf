package npy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// Write writes a matrix as an .npy file of float64.
func Write(w io.Writer, m *mat.Dense) error {
	rows, cols := m.Dims()
	out := bufio.NewWriterSize(w, 1<<16)
	if err := writeHeader(out, "'<f8'", fmt.Sprintf("(%d, %d)", rows, cols)); err != nil {
		return err
	}
	row := make([]byte, 8*cols)
	for i := range rows {
		for j, value := range m.RawRowView(i) {
			binary.LittleEndian.PutUint64(row[8*j:], math.Float64bits(value))
		}
		if _, err := out.Write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}

func writeHeader(w io.Writer, descr, shape string) error {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descr, shape)
	// NumPy aligns the values to 64 bytes, for memory mapping.
	header += strings.Repeat(" ", 63-(len(magic)+4+len(header))%64) + "\n"
	if len(header) > math.MaxUint16 {
		return errors.New("there are too many columns to name in an .npy file: write .csv, or a plain matrix")
	}
	lead := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(header)))
	_, err := w.Write(append(lead, header...))
	return err
}
