package array

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
	"unsafe"
)

// Type is a type of number in NumPy's notation: its kind, then its size in bytes.
type Type string

// Valid tells whether Packed can decode the type.
func (t Type) Valid() bool {
	return slices.Contains([]Type{"f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "b1"}, t)
}

// Size returns the bytes in a number of a valid type.
func (t Type) Size() int { return int(t[1] - '0') }

// Packed is a Source of contiguous numbers.
type Packed struct {
	Bytes     io.ReaderAt
	Type      Type
	BigEndian bool
}

// ReadAt implements Source. The bytes are read into dst itself and widened there.
func (p Packed) ReadAt(dst []float64, at int) error {
	size := p.Type.Size()
	raw := view[byte](dst, len(dst)*size)
	if err := Fill(raw, p.Bytes, int64(at)*int64(size)); err != nil {
		return err
	}
	if nativeBig := binary.NativeEndian.Uint16([]byte{0, 1}) == 1; p.BigEndian != nativeBig {
		for number := range slices.Chunk(raw, size) {
			slices.Reverse(number)
		}
	}
	switch p.Type {
	case "f4":
		widen[float32](dst)
	case "f2":
		widen[uint16](dst)
		for i, bits := range dst {
			dst[i] = Half(int(bits))
		}
	case "i8":
		widen[int64](dst)
	case "i4":
		widen[int32](dst)
	case "i2":
		widen[int16](dst)
	case "i1":
		widen[int8](dst)
	case "u8":
		widen[uint64](dst)
	case "u4":
		widen[uint32](dst)
	case "u2":
		widen[uint16](dst)
	case "u1", "b1":
		widen[uint8](dst)
	}
	return nil
}

type narrow interface {
	float32 | int64 | int32 | int16 | int8 | uint64 | uint32 | uint16 | uint8
}

// view returns the start of values' memory as n numbers of another type.
func view[T narrow](values []float64, n int) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(values))), n)
}

// widen goes backwards, so that no number is overwritten before it is read.
func widen[T narrow](values []float64) {
	stored := view[T](values, len(values))
	for i := len(values) - 1; i >= 0; i-- {
		values[i] = float64(stored[i])
	}
}

// Half decodes an IEEE 754 binary16.
func Half(bits int) float64 {
	sign, exponent, fraction := 1-2*(bits>>15), bits>>10&31, bits&1023
	switch {
	case exponent == 0:
		return float64(sign*fraction) / (1 << 24)
	case exponent < 31:
		return float64(sign*(1024+fraction)<<exponent) / (1 << 25)
	case fraction == 0:
		return math.Inf(sign)
	}
	return math.NaN()
}

// Fill reads all of dst from an offset; too few bytes are ErrDamaged.
func Fill(dst []byte, r io.ReaderAt, offset int64) error {
	n, err := r.ReadAt(dst, offset)
	switch {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return ErrDamaged
	}
	return err
}
