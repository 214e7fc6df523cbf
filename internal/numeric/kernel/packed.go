package kernel

// A product with a packed factor takes this many terms and panels at a time:
// 128 KiB, which stay in the second-level cache while all rows pass.
const (
	packedDepth  = 512
	packedPanels = 4
)

// Packed is a right-hand factor in the layout that products read. Packing it
// once saves that work in every product that uses it.
type Packed[F Float] struct{ panels panels[F] }

// Pack copies b, which may be a transposed view, reusing p's memory if it can.
func (p *Packed[F]) Pack(b Matrix[F]) {
	b.mustFit()
	width := tileBytes / SizeOf[F]()
	size := b.Rows * ceilDiv(b.Cols, width) * width
	if cap(p.panels.data) < size {
		p.panels.data = aligned[F](make([]float64, withSlack[F](size)), size)
	}
	p.panels = panels[F]{b, width, p.panels.data[:size]}
	inline(p.panels.pieces(), p.panels.pack)
	p.panels.source.Data = nil
}

// Cols returns the number of columns that were packed.
func (p *Packed[F]) Cols() int { return p.panels.source.Cols }

// MultiplyPacked sets c to a·b, or adds that to c, on the caller's goroutine.
// Neither c nor a may be a transposed view. It is fastest if their rows are a
// multiple of TileRows.
func MultiplyPacked[F Float](c, a Matrix[F], b *Packed[F], add bool) {
	if a.Rows != c.Rows || b.Cols() != c.Cols || a.Cols != b.panels.source.Rows || a.Cols == 0 || c.transposed || a.transposed {
		panic("kernel: the shapes of a product do not match")
	}
	a.mustFit()
	c.mustFit()
	p := product[F]{
		c: c, alpha: 1, add: add, depth: ceilDiv(a.Cols, ceilDiv(a.Cols, packedDepth)),
		a: a, direct: c.Rows - c.Rows%TileRows, packedB: b.panels,
	}
	if p.direct < c.Rows {
		buffer, release := scratch[F](a.Cols * TileRows)
		defer release()
		p.packedA = panels[F]{a.Slice(p.direct, a.Rows, 0, a.Cols).T(), TileRows, buffer}
		inline(p.packedA.pieces(), p.packedA.pack)
	}
	span := packedPanels * b.panels.width
	for left := 0; left < c.Cols; left += span {
		p.task(0, c.Rows, left, min(c.Cols, left+span))
	}
}
