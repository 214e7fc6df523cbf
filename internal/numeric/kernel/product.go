package kernel

import "github.com/lrrlab/lrrlab/internal/system/work"

// A product is summed in tiles of C that fit in registers. A tile's rows of A
// stay in the first-level cache while a block of B streams from the second.
const (
	// TileRows is the height of a tile.
	TileRows = 6

	tileBytes = 64  // of one row of a tile
	wideTiles = 4   // that AVX-512 sums side by side
	maxDepth  = 256 // terms that a tile sums at a time
	taskRows  = 16 * TileRows
	taskTiles = 16      // tiles across one task
	maxSide   = 2016    // rows or columns packed at a time: whole tiles either way
	slabBytes = 4 << 20 // packed entries held at a time
	// Below this many multiplications, waking a thread costs more than it saves.
	threadedWork = 1 << 20
)

// Part says which entries of a product are wanted.
type Part int

// The parts of a matrix. Both triangles include the diagonal.
const (
	Full Part = iota
	Upper
	Lower
)

// span narrows the columns [from, to) to those of the part in the given row.
func (p Part) span(row, from, to int) (int, int) {
	switch p {
	case Upper:
		return min(to, max(from, row)), to
	case Lower:
		return from, max(from, min(to, row+1))
	}
	return from, to
}

// Gemm sets c to alpha·a·b + beta·c. With beta 0, c is not read. The factors
// may be transposed views; c may not, and must not overlap them.
func Gemm[F Float](c Matrix[F], alpha F, a, b Matrix[F], beta F) {
	GemmPart(Full, c, alpha, a, b, beta)
}

// GemmPart is Gemm on one part of c, leaving the rest as it is.
func GemmPart[F Float](part Part, c Matrix[F], alpha F, a, b Matrix[F], beta F) {
	if a.Rows != c.Rows || b.Cols != c.Cols || a.Cols != b.Rows || c.transposed {
		panic("kernel: the shapes of a product do not match")
	}
	a.mustFit()
	b.mustFit()
	c.mustFit()
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	empty := alpha == 0 || a.Cols == 0
	if beta != 1 && (beta != 0 || empty) {
		scale(part, c, beta)
	}
	if empty {
		return
	}

	// Equal depths avoid a short last step. They depend on the shape alone, so
	// the order of a sum does too.
	depth := ceilDiv(a.Cols, ceilDiv(a.Cols, maxDepth))
	height := c.Rows
	if a.transposed {
		height = maxSide
	}
	for top := 0; top < c.Rows; top += height {
		for left := 0; left < c.Cols; left += maxSide {
			bottom, right := min(c.Rows, top+height), min(c.Cols, left+maxSide)
			if part == Upper && top >= right || part == Lower && left >= bottom {
				continue
			}
			block := product[F]{
				part: part, diagonal: top - left, alpha: alpha, add: beta != 0, depth: depth,
				c: c.Slice(top, bottom, left, right),
			}
			block.run(a.Slice(top, bottom, 0, a.Cols), b.Slice(0, b.Rows, left, right))
		}
	}
}

func scale[F Float](part Part, c Matrix[F], factor F) {
	for i := range c.Rows {
		from, to := part.span(i, 0, c.Cols)
		if row := c.Row(i)[from:to]; factor == 0 {
			clear(row)
		} else {
			Scale(row, factor, row)
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// product is one block of c, and the range of terms (a slab) that is being summed.
type product[F Float] struct {
	c        Matrix[F]
	part     Part
	diagonal int // the column at which row 0 meets the whole matrix's diagonal
	alpha    F
	add      bool // to c, rather than overwrite it
	depth    int

	// The first direct rows of a are read in place, and the rest from packedA.
	a                Matrix[F]
	direct           int
	packedA, packedB panels[F]
}

func (p *product[F]) run(a, b Matrix[F]) {
	rows, cols, terms := p.c.Rows, p.c.Cols, a.Cols
	width := tileBytes / SizeOf[F]()
	if !a.transposed {
		p.direct = rows - rows%TileRows
	}
	sideA, sideB := ceilDiv(rows-p.direct, TileRows)*TileRows, ceilDiv(cols, width)*width
	slab := min(terms, p.depth*max(1, slabBytes/(SizeOf[F]()*p.depth*(sideA+sideB))))
	buffer, release := scratch[F](slab * (sideA + sideB))
	defer release()

	loop, height, across := inline, taskRows, ceilDiv(cols, taskTiles*width)
	if rows*sideB*slab >= threadedWork {
		loop = work.For
		for height > 2*TileRows && ceilDiv(rows, height)*across < 16 {
			height /= 2
		}
	}
	span := ceilDiv(sideB/width, across) * width
	for from := 0; from < terms; from += slab {
		to := min(terms, from+slab)
		p.a = a.Slice(0, rows, from, to)
		p.packedB = panels[F]{b.Slice(from, to, 0, cols), width, buffer[:slab*sideB]}
		p.packedA = panels[F]{a.Slice(p.direct, rows, from, to).T(), TileRows, buffer[slab*sideB:]}
		piecesA := p.packedA.pieces()
		loop(piecesA+p.packedB.pieces(), func(i int) {
			if i < piecesA {
				p.packedA.pack(i)
			} else {
				p.packedB.pack(i - piecesA)
			}
		})
		loop(ceilDiv(rows, height)*across, func(i int) {
			top, left := i/across*height, i%across*span
			p.task(top, min(rows, top+height), left, min(cols, left+span))
		})
		p.add = true
	}
}

func inline(n int, do func(i int)) {
	for i := range n {
		do(i)
	}
}

// task sums the slab into rows [top, bottom) and columns [left, right) of c.
func (p *product[F]) task(top, bottom, left, right int) {
	width := p.packedB.width
	for from := 0; from < p.a.Cols; from += p.depth {
		t := tile[F]{depth: min(p.depth, p.a.Cols-from), alpha: p.alpha, add: p.add || from > 0, panelStep: p.packedB.source.Rows * width}
		for i := top; i < bottom; i += TileRows {
			if i < p.direct {
				t.a, t.rowStep, t.termStep = p.a.Data[i*p.a.Stride+from:], p.a.Stride, 1
			} else {
				t.a, t.rowStep, t.termStep = p.packedA.at(from, i-p.direct), 1, TileRows
			}
			// The part's first and last rows bound those between them.
			firstFrom, firstTo := p.part.span(i+p.diagonal, left, right)
			lastFrom, lastTo := p.part.span(i+TileRows-1+p.diagonal, left, right)
			for j := firstFrom - firstFrom%width; j < lastTo && firstFrom < lastTo; j += t.count * width {
				t.b, t.count = p.packedB.at(from, j), 1
				if i+TileRows <= bottom && j >= lastFrom && j+width <= firstTo {
					if wideSIMD {
						t.count = min(wideTiles, (firstTo-j)/width)
					}
					t.sum(p.c.Data[i*p.c.Stride+j:], p.c.Stride)
				} else {
					p.edge(&t, i, j)
				}
			}
		}
	}
}

// edge sums a tile that lies partly outside c or its part, through a buffer.
func (p *product[F]) edge(t *tile[F], top, left int) {
	var whole [TileRows * tileBytes / 4]F
	width := p.packedB.width
	rows, right := min(TileRows, p.c.Rows-top), min(p.c.Cols, left+width)
	for i := 0; t.add && i < rows; i++ {
		from, to := p.part.span(top+i+p.diagonal, left, right)
		copy(whole[i*width+from-left:], p.c.Row(top + i)[from:to])
	}
	t.sum(whole[:], width)
	for i := range rows {
		from, to := p.part.span(top+i+p.diagonal, left, right)
		copy(p.c.Row(top + i)[from:to], whole[i*width+from-left:])
	}
}

// tile is the product of TileRows rows of a with count panels of b.
type tile[F Float] struct {
	a, b              []F
	rowStep, termStep int // in a
	count, panelStep  int // in b
	depth             int
	alpha             F
	add               bool
}

// sum writes or adds the tile to c.
func (t *tile[F]) sum(c []F, stride int) {
	size := SizeOf[F]()
	if wideSIMD {
		sumTiles(size, t.depth, address(t.a), t.rowStep*size, t.termStep*size, address(t.b), address(c), stride*size, float64(t.alpha), t.add, t.count, t.panelStep*size)
		return
	}
	if tileSIMD {
		sumTile(size, t.depth, address(t.a), t.rowStep*size, t.termStep*size, address(t.b), address(c), stride*size, float64(t.alpha), t.add)
		return
	}
	width := tileBytes / size
	for i := 0; i < TileRows; i += 2 {
		for j := 0; j < width; j += 4 {
			for k, sum := range sumTwoByFour(t.depth, t.a[i*t.rowStep:], t.rowStep, t.termStep, t.b[j:], width) {
				if entry := &c[(i+k/4)*stride+j+k%4]; t.add {
					*entry += t.alpha * sum
				} else {
					*entry = t.alpha * sum
				}
			}
		}
	}
}

// sumTwoByFour computes 2 × 4 entries of a tile, whose sums fit in scalar registers.
func sumTwoByFour[F Float](depth int, a []F, rowStep, termStep int, b []F, width int) [8]F {
	var s0, s1, s2, s3, s4, s5, s6, s7 F
	for k := range depth {
		upper, lower, row := a[k*termStep], a[k*termStep+rowStep], b[k*width:k*width+4]
		s0, s4 = s0+upper*row[0], s4+lower*row[0]
		s1, s5 = s1+upper*row[1], s5+lower*row[1]
		s2, s6 = s2+upper*row[2], s6+lower*row[2]
		s3, s7 = s3+upper*row[3], s7+lower*row[3]
	}
	return [8]F{s0, s1, s2, s3, s4, s5, s6, s7}
}
