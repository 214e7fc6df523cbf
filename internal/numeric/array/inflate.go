package array

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/lrrlab/lrrlab/internal/system/memory"
)

// maxRatio is the most that DEFLATE can expand: 258 bytes from two bits.
const maxRatio = 1032

type inflated struct {
	start []byte
	whole func() ([]byte, error)
}

// Inflated gives random access to a DEFLATE stream of packed bytes that is
// declared to hold size. Reading a header expands only the start of it, and
// nothing beyond the declared size is ever expanded.
func Inflated(open func() (io.Reader, error), packed, size int64) (*io.SectionReader, error) {
	const headers = 1024
	if size < 0 || size/maxRatio > packed {
		return nil, ErrDamaged
	}
	expand := func(n int64) ([]byte, error) {
		if err := memory.Check(float64(n), "expanding a compressed variable", "save only the variables that are needed, or save as .npy"); err != nil {
			return nil, err
		}
		stream, err := open()
		if err != nil {
			return nil, ErrDamaged
		}
		data := make([]byte, n)
		if _, err := io.ReadFull(stream, data); err != nil {
			return nil, ErrDamaged
		}
		if n == size { // reading on verifies the checksum
			if _, err := io.CopyN(io.Discard, stream, 8); !errors.Is(err, io.EOF) {
				return nil, ErrDamaged
			}
		}
		return data, nil
	}
	start, err := expand(min(size, headers))
	if err != nil {
		return nil, err
	}
	whole := sync.OnceValues(func() ([]byte, error) { return expand(size) })
	return io.NewSectionReader(inflated{start, whole}, 0, size), nil
}

func (f inflated) ReadAt(dst []byte, offset int64) (int, error) {
	if offset+int64(len(dst)) <= int64(len(f.start)) {
		return copy(dst, f.start[offset:]), nil
	}
	whole, err := f.whole()
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(whole).ReadAt(dst, offset)
}
