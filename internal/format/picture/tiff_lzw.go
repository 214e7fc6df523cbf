package picture

import (
	"encoding/binary"
	"errors"
	"slices"
)

var errLZW = errors.New("its LZW data is corrupt")

// unLZW decompresses up to size bytes of TIFF's LZW. Every string in the table
// is already in the output, so a code is a plain copy from there; that is
// twice as fast as golang.org/x/image/tiff/lzw, which walks a chain.
func unLZW(data []byte, size int) ([]byte, error) {
	const (
		clearCode = 256
		endCode   = 257
		firstCode = 258
		// A short string is copied as one word, which may write this far past its end.
		spill = 8
	)
	// The string of a code runs from starts[code] to starts[code+1], inclusive.
	var starts [4097]int
	in, bit := slices.Concat(data, make([]byte, spill)), 0
	out := make([]byte, min(size, 8*len(data))+spill)
	at, next, width := 0, firstCode, 9
	for at < size && bit+width <= 8*len(data) {
		code := int(binary.BigEndian.Uint32(in[bit>>3:]) << (bit & 7) >> (32 - width))
		bit += width
		switch {
		case code == clearCode:
			next, width = firstCode, 9
			continue
		case code == endCode:
			return out[:at], nil
		case code >= next:
			return nil, errLZW
		}
		if next < len(starts) {
			starts[next] = at
			if next++; next == 1<<width && width < 12 {
				width++
			}
		}
		from, length := 0, 1
		if code >= firstCode {
			from, length = starts[code], starts[code+1]-starts[code]+1
		}
		if at+length+spill > len(out) {
			out = slices.Grow(out, length+spill)
			out = out[:cap(out)]
		}
		switch {
		case code < clearCode:
			out[at] = byte(code)
		case length <= spill && from+length <= at:
			binary.LittleEndian.PutUint64(out[at:], binary.LittleEndian.Uint64(out[from:]))
		default: // The last byte may be the first one that is written here.
			copy(out[at:], out[from:from+length-1])
			out[at+length-1] = out[from+length-1]
		}
		at += length
	}
	return out[:at], nil
}
