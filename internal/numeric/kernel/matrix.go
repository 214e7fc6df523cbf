// Package kernel holds the inner loops of the linear algebra, in float32 and
// float64: a packed, threaded matrix product, vector routines and the
// activations of a transformer. They use AVX2 or NEON where the processor has
// it, and plain Go elsewhere. On one machine a result is the same, bit for bit,
// on any number of threads.
package kernel

//go:generate go -C generate run . -out ../simd_amd64.s -stubs ../simd_amd64.go -pkg kernel

import "unsafe"

// Float is either precision.
type Float interface{ float32 | float64 }

// Matrix is a view of Rows × Cols entries. Entry (i, j) is Data[i*Stride+j],
// or Data[j*Stride+i] in the view that T returns.
type Matrix[F Float] struct {
	Rows, Cols, Stride int
	Data               []F
	transposed         bool
}

// NewMatrix returns a matrix of zeros.
func NewMatrix[F Float](rows, cols int) Matrix[F] {
	return Matrix[F]{Rows: rows, Cols: cols, Stride: cols, Data: make([]F, rows*cols)}
}

// T returns the transpose, sharing m's entries.
func (m Matrix[F]) T() Matrix[F] {
	m.Rows, m.Cols, m.transposed = m.Cols, m.Rows, !m.transposed
	return m
}

// IsTransposed tells whether m's columns, not its rows, are contiguous.
func (m Matrix[F]) IsTransposed() bool { return m.transposed }

// Top returns the view of m's first rows.
func (m Matrix[F]) Top(rows int) Matrix[F] { return m.Slice(0, rows, 0, m.Cols) }

// Row returns row i of a matrix that is not transposed.
func (m Matrix[F]) Row(i int) []F { return m.Data[i*m.Stride:][:m.Cols] }

// Slice returns the view of rows [top, bottom) and columns [left, right).
func (m Matrix[F]) Slice(top, bottom, left, right int) Matrix[F] {
	if m.transposed {
		return m.T().Slice(left, right, top, bottom).T()
	}
	view := Matrix[F]{Rows: bottom - top, Cols: right - left, Stride: m.Stride}
	if view.Rows > 0 && view.Cols > 0 {
		view.Data = m.Data[top*m.Stride+left:]
	}
	return view
}

// mustFit panics unless Data holds every entry: the assembly checks no bounds.
func (m Matrix[F]) mustFit() {
	if m.transposed {
		m = m.T()
	}
	if m.Rows < 0 || m.Cols < 0 || m.Rows*m.Cols > 0 && (m.Stride < m.Cols || len(m.Data) < (m.Rows-1)*m.Stride+m.Cols) {
		panic("kernel: a matrix does not fit its data")
	}
}

// Epsilon returns the spacing of F's values at 1.
func Epsilon[F Float]() float64 {
	if SizeOf[F]() == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// SizeOf returns the bytes in one F.
func SizeOf[F Float]() int { return int(unsafe.Sizeof(F(0))) }

func address[F Float](x []F) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(x))) }
