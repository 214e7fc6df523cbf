package matfile

import (
	"encoding/binary"
	"io"
	"strings"

	"github.com/lrrlab/lrrlab/internal/numeric/array"
)

var version4Types = [...]array.Type{"f8", "f4", "i4", "i2", "u2", "u1"}

// readVersion4 reads a sequence of matrices, each after a header of five integers.
func readVersion4(rest *io.SectionReader) ([]*array.Array, error) {
	var arrays []*array.Array
	for rest.Size() > 0 && len(arrays) < maxArrays {
		a, err := nextVersion4(&rest)
		if err != nil {
			return nil, err
		}
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func nextVersion4(rest **io.SectionReader) (*array.Array, error) {
	var (
		raw    [20]byte
		header struct{ Format, Rows, Cols, Imaginary, NameSize uint32 }
		order  binary.ByteOrder = binary.LittleEndian
	)
	if err := array.Fill(raw[:], *rest, 0); err != nil {
		return nil, err
	}
	if order.Uint32(raw[:]) >= 1000 {
		order = binary.BigEndian
	}
	_, _ = binary.Decode(raw[:], order, &header) // the sizes agree
	// The format's decimal digits are the machine, 0, the type and the class.
	machine, precision, class := header.Format/100, int(header.Format/10%10), header.Format%10
	if (machine != 0 && machine != 10) || precision >= len(version4Types) || class > 2 || header.Imaginary > 1 || header.NameSize == 0 || header.NameSize > maxName {
		return nil, errNotMAT
	}
	shape := []int{int(header.Rows), int(header.Cols)}
	count, err := array.Count(shape)
	if err != nil {
		return nil, err
	}
	name := make([]byte, header.NameSize)
	start, size := int64(len(raw)+len(name)), int64(count*version4Types[precision].Size())
	end := start + size*int64(1+header.Imaginary)
	if end > (*rest).Size() || array.Fill(name, *rest, int64(len(raw))) != nil {
		return nil, array.ErrDamaged
	}
	stored := &array.Array{
		Name: strings.TrimRight(string(name), "\x00"), Shape: shape, ColumnMajor: true,
		Numbers: array.Packed{Bytes: part(*rest, start, size), Type: version4Types[precision], BigEndian: order == binary.BigEndian},
	}
	*rest = tail(*rest, end)

	a := &array.Array{Name: stored.Name, Shape: shape, ColumnMajor: true}
	switch {
	case header.Imaginary == 1 || class == 2 && header.Cols == 4:
		a.Unsupported = holdsComplex
	case class == 0:
		a = stored
	case class == 1:
		asText(a, stored, false)
	default:
		err = fromTriples(a, stored)
	}
	return a, err
}

// fromTriples reads a sparse matrix kept as rows of (i, j, value), the last of
// which gives its shape.
func fromTriples(a, triples *array.Array) error {
	n := triples.Shape[0]
	if n == 0 || triples.Shape[1] != 3 {
		return array.ErrDamaged
	}
	t, err := triples.Floats()
	if err != nil {
		return err
	}
	a.Shape = []int{int(t[n-1]), int(t[2*n-1])}
	if _, err := array.Count(a.Shape); err != nil {
		return err
	}
	a.Numbers = newSparse(func() (e entries, err error) {
		for k := 0; k < n-1 && err == nil; k++ {
			err = e.add(a.Shape, t[k]-1, t[n+k]-1, t[2*n+k])
		}
		return e, err
	})
	return nil
}
