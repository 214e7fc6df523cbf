package split

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// tracker follows the leading singular vectors of the point by one step of
// subspace iteration at a time. When few exceed the threshold, that is far cheaper than
// the full eigenproblem.
type tracker[F kernel.Float] struct {
	// block holds orthonormal rows, or none while too many would be needed.
	block              kernel.Matrix[F]
	along, image, gram kernel.Matrix[F]
	eigen              linalg.EigenWork[F]
}

// blockFor returns how many vectors to follow when k exceed the threshold, or 0 if that would save no time.
func blockFor(k, r int) int {
	if size := k + k/4 + 24; 8*size <= 3*r {
		return size
	}
	return 0
}

// improve returns approximate eigenpairs of the point's Gram matrix, or none
// if those above floor no longer fit in the block.
func (t *tracker[F]) improve(point kernel.Matrix[F], floor float64) (values []float64, vectors kernel.Matrix[F], err error) {
	size, r := t.block.Rows, t.block.Cols
	kernel.Gemm(t.along.Resize(point.Rows, size), 1, point, t.block.T(), 0)
	kernel.Gemm(t.image.Resize(size, r), 1, t.along.T(), point, 0)
	// The shift keeps the rows independent where the point has no rank left.
	t.image.EachRow(func(i int, row []F) {
		kernel.AddScaled(row, row, F(floor/20), t.block.Row(i))
		kernel.Scale(row, F(1/math.Sqrt(kernel.Dot(row, row))), row)
	})
	if values, vectors, err = t.pairs(t.image); err != nil || values[size-1] < 1e-3 {
		t.block.Resize(0, r)
		return nil, vectors, err
	}
	vectors.EachRow(func(i int, row []F) { kernel.Scale(row, F(1/math.Sqrt(values[i])), row) })
	kernel.Gemm(t.block, 1, vectors, t.image, 0)

	kernel.Gemm(t.along, 1, point, t.block.T(), 0)
	if values, vectors, err = t.pairs(t.along.T()); err != nil || linalg.CountAbove(values, floor) > size-8 {
		t.block.Resize(0, r)
		return nil, vectors, err
	}
	kernel.Gemm(t.image, 1, vectors, t.block, 0)
	t.block, t.image = t.image, t.block
	return values, t.block, nil
}

// pairs returns the eigenpairs of rows·rowsᵀ.
func (t *tracker[F]) pairs(rows kernel.Matrix[F]) ([]float64, kernel.Matrix[F], error) {
	kernel.GemmPart(kernel.Lower, t.gram.Resize(rows.Rows, rows.Rows), 1, rows, rows.T(), 0)
	return linalg.Diagonalise(&t.eigen, t.gram, linalg.Above(math.Inf(-1)))
}
