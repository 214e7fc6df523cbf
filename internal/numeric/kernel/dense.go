package kernel

import (
	"math"
	"slices"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// RowChunks runs do in parallel on ranges of m's rows, each large enough for a thread.
func (m Matrix[F]) RowChunks(do func(from, to int)) { work.Chunks(m.Rows, m.ChunkRows(), do) }

// ChunkRows returns the number of rows in each of RowChunks' ranges.
func (m Matrix[F]) ChunkRows() int {
	const chunkEntries = 1 << 15
	return 1 + chunkEntries/max(1, m.Cols)
}

// EachRow calls do on every row of m, in parallel if m is large.
func (m Matrix[F]) EachRow(do func(i int, row []F)) {
	m.RowChunks(func(from, to int) {
		for i := from; i < to; i++ {
			do(i, m.Row(i))
		}
	})
}

// Resize gives m a new shape and arbitrary content, reusing its memory if it can.
func (m *Matrix[F]) Resize(rows, cols int) Matrix[F] {
	if cap(m.Data) < rows*cols {
		m.Data = make([]F, rows*cols)
	}
	*m = Matrix[F]{Rows: rows, Cols: cols, Stride: cols, Data: m.Data[:rows*cols]}
	return *m
}

// Convert copies src, in either precision, to dst.
func Convert[To, From Float](dst []To, src []From) {
	if same, ok := any(src).([]To); ok {
		copy(dst, same)
		return
	}
	for i, v := range src[:len(dst)] {
		dst[i] = To(v)
	}
}

// Copy copies src, which may be a transposed view, to dst.
func Copy[To, From Float](dst Matrix[To], src Matrix[From]) {
	if !src.transposed {
		dst.EachRow(func(i int, row []To) { Convert(row, src.Row(i)) })
		return
	}
	const band = 8 // rows of src that stay in cache, whatever their stride
	work.Chunks(dst.Rows, max(64, dst.ChunkRows()), func(from, to int) {
		for left := 0; left < dst.Cols; left += band {
			for i := from; i < to; i++ {
				column, strip := src.Data[left*src.Stride+i:], dst.Row(i)[left:min(dst.Cols, left+band)]
				for j := range strip {
					strip[j] = To(column[j*src.Stride])
				}
			}
		}
	})
}

// Clone returns a copy of m in the precision To.
func Clone[To, From Float](m Matrix[From]) Matrix[To] {
	clone := NewMatrix[To](m.Rows, m.Cols)
	Copy(clone, m)
	return clone
}

// Product returns a·b.
func Product[F Float](a, b Matrix[F]) Matrix[F] {
	c := NewMatrix[F](a.Rows, b.Cols)
	Gemm(c, 1, a, b, 0)
	return c
}

// SymmetricProduct sets c to a·b, known to be symmetric, in half of Gemm's time.
func SymmetricProduct[F Float](c, a, b Matrix[F]) {
	GemmPart(Lower, c, 1, a, b, 0)
	c.Mirror()
}

// Mirror copies the lower triangle of m to the upper.
func (m Matrix[F]) Mirror() {
	m.EachRow(func(i int, row []F) {
		for j := i + 1; j < len(row); j++ {
			row[j] = m.Data[j*m.Stride+i]
		}
	})
}

// MaxAbs returns the largest magnitude in m, or NaN if m holds one.
func (m Matrix[F]) MaxAbs() float64 {
	if m.transposed {
		m = m.T()
	}
	// Without the sign bit, floats sort as their bits do, and NaN sorts last.
	maxima := make([]uint64, 1+m.Rows/m.ChunkRows())
	m.RowChunks(func(from, to int) {
		var largest uint64
		for i := from; i < to; i++ {
			for _, v := range m.Row(i) {
				largest = max(largest, math.Float64bits(float64(v))<<1)
			}
		}
		maxima[from/m.ChunkRows()] = largest
	})
	return math.Float64frombits(slices.Max(maxima) >> 1)
}
