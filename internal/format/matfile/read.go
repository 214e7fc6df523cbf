// Package matfile reads MATLAB's MAT-files of versions 4 to 7 and writes
// version 5, as laid out in MathWorks' "MAT-File Format".
package matfile

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/lrrlab/lrrlab/internal/numeric/array"
)

// The types of data elements.
const (
	miInt8       = 1
	miUint8      = 2
	miInt32      = 5
	miUint32     = 6
	miDouble     = 9
	miMatrix     = 14
	miCompressed = 15
	miUTF8       = 16
	miUTF16      = 17
	miUTF32      = 18
)

var numberTypes = [...]array.Type{
	miInt8: "i1", miUint8: "u1", 3: "i2", 4: "u2", miInt32: "i4", miUint32: "u4", 7: "f4", miDouble: "f8", 12: "i8", 13: "u8",
	miUTF8: "u1", miUTF16: "u2", miUTF32: "u4",
}

const headerSize = 128

// ErrHDF5 reports a version 7.3 file, which is HDF5 inside.
var ErrHDF5 = errors.New("MATLAB v7.3 (HDF5) files are not supported")

var errNotMAT = errors.New("this is not a MAT-file: in MATLAB or Octave, use save('data.mat', '-v7')")

// Read lists a file's variables, with structs and cells flattened into paths
// such as obj.X, runs(2).X and folds{3}. A cell of strings, or of single
// numbers, is one array. The arrays read their values from file.
func Read(file *io.SectionReader) ([]*array.Array, error) {
	header := make([]byte, headerSize)
	n, _ := file.ReadAt(header, 0) // a version 4 file can be shorter
	if n >= 4 && slices.Contains(header[:4], 0) {
		return readVersion4(file)
	}
	r := reader{order: binary.LittleEndian}
	switch string(header[126:]) {
	case "IM":
	case "MI":
		r.order = binary.BigEndian
	default:
		return nil, errNotMAT
	}
	if r.order.Uint16(header[124:]) == 0x0200 {
		return nil, ErrHDF5
	}
	var arrays []*array.Array
	for rest := tail(file, headerSize); rest.Size() > 0; {
		e, err := r.next(&rest)
		if err == nil && e.kind == miCompressed {
			e, err = r.inflate(e.data)
		}
		if err != nil {
			return nil, err
		}
		found, err := r.variable(e, "", 0)
		if err != nil {
			return nil, err
		}
		arrays = append(arrays, found...)
	}
	return arrays, nil
}

// reader walks the tagged elements of a version 5 file.
type reader struct {
	order binary.ByteOrder
	// visited counts the arrays, which maxArrays limits.
	visited int
}

type element struct {
	kind uint32
	data *io.SectionReader
}

// part cuts from the underlying reader, so that sections do not nest ever deeper.
func part(s *io.SectionReader, offset, size int64) *io.SectionReader {
	outer, base, _ := s.Outer()
	return io.NewSectionReader(outer, base+offset, size)
}

func tail(s *io.SectionReader, offset int64) *io.SectionReader {
	return part(s, offset, max(0, s.Size()-offset))
}

// next takes one element off the front of rest.
func (r *reader) next(rest **io.SectionReader) (element, error) {
	var tag [8]byte
	if err := array.Fill(tag[:], *rest, 0); err != nil {
		return element{}, err
	}
	kind, start, size := r.order.Uint32(tag[:]), int64(8), int64(r.order.Uint32(tag[4:]))
	if small := kind >> 16; small != 0 { // up to four bytes are stored in the tag
		kind, start, size = kind&0xffff, 4, int64(small)
	}
	end := start + size
	if end > (*rest).Size() {
		return element{}, array.ErrDamaged
	}
	if kind != miCompressed {
		end = (end + 7) &^ 7
	}
	e := element{kind, part(*rest, start, size)}
	*rest = tail(*rest, end)
	return e, nil
}

// inflate returns the one element that a compressed element holds.
func (r *reader) inflate(packed *io.SectionReader) (element, error) {
	open := func() (io.Reader, error) { return zlib.NewReader(tail(packed, 0)) }
	stream, err := open()
	if err != nil {
		return element{}, array.ErrDamaged
	}
	var tag [2]uint32
	if binary.Read(stream, r.order, &tag) != nil {
		return element{}, array.ErrDamaged
	}
	content, err := array.Inflated(open, packed.Size(), 8+int64(tag[1]))
	if err != nil {
		return element{}, err
	}
	return element{tag[0], tail(content, 8)}, nil
}

// numbers takes an element of numbers off the front of rest, as a vector.
func (r *reader) numbers(rest **io.SectionReader) (*array.Array, error) {
	e, err := r.next(rest)
	if err != nil {
		return nil, err
	}
	return r.vector(e)
}

func (r *reader) vector(e element) (*array.Array, error) {
	if int(e.kind) >= len(numberTypes) || numberTypes[e.kind] == "" {
		return nil, array.ErrDamaged
	}
	packed := array.Packed{Bytes: e.data, Type: numberTypes[e.kind], BigEndian: r.order == binary.BigEndian}
	return &array.Array{Shape: []int{int(e.data.Size()) / packed.Type.Size()}, Numbers: packed}, nil
}

// integers takes an element of between least and most integers off rest.
func (r *reader) integers(rest **io.SectionReader, least, most int) ([]int, error) {
	vector, err := r.numbers(rest)
	if err != nil {
		return nil, err
	}
	if vector.Len() < least || vector.Len() > most {
		return nil, array.ErrDamaged
	}
	values, err := vector.Floats()
	integers := make([]int, len(values))
	for i, v := range values {
		integers[i] = int(v)
	}
	return integers, err
}

// names takes an element of variable or field names off rest.
func (r *reader) names(rest **io.SectionReader) (string, error) {
	const longest = 1 << 20
	e, err := r.next(rest)
	if err != nil {
		return "", err
	}
	if e.data.Size() > longest {
		return "", array.ErrDamaged
	}
	text := make([]byte, e.data.Size())
	err = array.Fill(text, e.data, 0)
	return string(text), err
}
