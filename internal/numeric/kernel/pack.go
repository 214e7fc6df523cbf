package kernel

import (
	"sync"
	"unsafe"
)

// panels is a copy of source cut into strips of width columns, each stored row
// after row and padded with zeros, so that a tile reads consecutive memory.
type panels[F Float] struct {
	source Matrix[F]
	width  int
	data   []F
}

// One thread packs a piece of this size at a time.
const (
	pieceRows   = 256
	piecePanels = 32
)

// at returns the panel that starts at the given column, from the given row on.
func (p *panels[F]) at(row, col int) []F { return p.data[col*p.source.Rows+row*p.width:] }

func (p *panels[F]) pieces() int {
	return ceilDiv(p.source.Rows, pieceRows) * ceilDiv(p.source.Cols, piecePanels*p.width)
}

func (p *panels[F]) pack(piece int) {
	down := ceilDiv(p.source.Rows, pieceRows)
	top, left := piece%down*pieceRows, piece/down*piecePanels*p.width
	bottom, right := min(p.source.Rows, top+pieceRows), min(p.source.Cols, left+piecePanels*p.width)
	if p.source.transposed {
		for j := left; j < right; j += p.width {
			p.interleave(top, bottom, j)
		}
		return
	}
	// A few rows at a time keep the reads in order, whatever the stride.
	const band = 8
	size, whole := SizeOf[F](), 0
	if vectorSIMD {
		whole = (right - left) / p.width
	}
	for i := top; i < bottom; i += band {
		rows := min(band, bottom-i)
		if whole > 0 {
			copyPanels(p.width*size, whole, rows, address(p.at(i, left)), p.source.Rows*p.width*size,
				address(p.source.Row(i)[left:]), p.source.Stride*size)
		}
		for j := left + whole*p.width; j < right; j += p.width {
			panel := p.at(i, j)
			for k := range rows {
				row := panel[k*p.width:][:p.width]
				clear(row[copy(row, p.source.Row(i + k)[j:]):])
			}
		}
	}
}

// interleave packs rows [top, bottom) of one panel from a transposed source.
func (p *panels[F]) interleave(top, bottom, left int) {
	stored, width, size := p.source.T(), p.width, SizeOf[F]()
	panel := p.at(top, left)[:(bottom-top)*width]
	lines, done := min(width, stored.Rows-left), 0
	if lines < width {
		clear(panel)
	} else if vectorSIMD && width*size == tileBytes && bottom-top >= 4 {
		done = (bottom - top) &^ 3
		transposePanel(size, done, address(panel), address(stored.Row(left)[top:]), stored.Stride*size)
	}
	for j := range lines {
		for i, v := range stored.Row(left + j)[top+done : bottom] {
			panel[(done+i)*width+j] = v
		}
	}
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// scratch returns n entries of any content from a pool, starting on a cache line.
func scratch[F Float](n int) (entries []F, release func()) {
	buffer := buffers.Get().(*[]float64)
	if need := withSlack[F](n); len(*buffer) < need {
		*buffer = make([]float64, need+need/4)
	}
	return aligned[F](*buffer, n), func() { buffers.Put(buffer) }
}

const cacheLine = 64

// withSlack returns the length of a buffer in which aligned can place n entries.
func withSlack[F Float](n int) int { return (n*SizeOf[F]()+cacheLine)/8 + 1 }

// aligned returns n entries of the buffer's memory that start on a cache line.
func aligned[F Float](buffer []float64, n int) []F {
	start := unsafe.Pointer(address(buffer))
	return unsafe.Slice((*F)(unsafe.Add(start, -uintptr(start)%cacheLine)), n)
}
