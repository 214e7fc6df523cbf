package split

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Tracker follows the leading singular vectors of a changing matrix by one step of
// subspace iteration at a time. When few exceed the threshold, that is far cheaper than
// the full eigenproblem. The zero value never tracks.
type Tracker[F kernel.Float] struct {
	// Work is the memory of the full eigenproblem.
	Work   linalg.EigenWork[F]
	wanted bool
	// block holds orthonormal rows, or none while too many would be needed.
	block                       kernel.Matrix[F]
	along, image, gram, inverse kernel.Matrix[F]
	eigen                       linalg.EigenWork[F]
}

// Track turns tracking on. If rank is not 0, the first step assumes that the
// leading vectors lie near the first rank of the cols coordinates.
func (t *Tracker[F]) Track(rank, cols int) {
	if t.wanted = true; rank > 0 {
		t.block.Resize(blockFor(rank, cols), cols).EachRow(func(i int, row []F) { row[i] = 1 })
	}
}

// IsTracking tells whether Improve has vectors to start from.
func (t *Tracker[F]) IsTracking() bool { return t.block.Rows > 0 }

// Diagonalise returns a symmetric matrix's eigenvalues, and at least the vectors
// of those above floor. If they are few, tracking goes on from them.
func (t *Tracker[F]) Diagonalise(a kernel.Matrix[F], floor float64) ([]float64, kernel.Matrix[F], error) {
	follow := 0
	values, vectors, err := linalg.Diagonalise(&t.Work, a, func(values []float64) int {
		k := linalg.CountAbove(values, floor)
		if t.wanted {
			follow = blockFor(k, a.Rows)
		}
		return max(k, follow)
	})
	kernel.Copy(t.block.Resize(follow, a.Rows), vectors)
	return values, vectors, err
}

// blockFor returns how many vectors to follow when k exceed the threshold, or 0 if that would save no time.
func blockFor(k, r int) int {
	if size := k + k/10 + 16; 8*size <= 3*r {
		return size
	}
	return 0
}

// Improve returns approximate eigenpairs of the point's Gram matrix, or none if
// it is not tracking, or those above floor no longer fit in the block.
func (t *Tracker[F]) Improve(point kernel.Matrix[F], floor float64) (values []float64, vectors kernel.Matrix[F], err error) {
	size, r := t.block.Rows, t.block.Cols
	if size == 0 {
		return nil, vectors, nil
	}
	kernel.Gemm(t.along.Resize(point.Rows, size), 1, point, t.block.T(), 0)
	kernel.Gemm(t.image.Resize(size, r), 1, t.along.T(), point, 0)
	// The shift keeps the rows independent where the point has no rank left.
	t.image.EachRow(func(i int, row []F) {
		kernel.AddScaled(row, row, F(floor/20), t.block.Row(i))
		kernel.Scale(row, F(1/math.Sqrt(kernel.Dot(row, row))), row)
	})
	if !t.orthonormalise() {
		t.block.Resize(0, r)
		return nil, vectors, nil
	}

	kernel.Gemm(t.along, 1, point, t.block.T(), 0)
	kernel.GemmPart(kernel.Lower, t.gram, 1, t.along.T(), t.along, 0)
	values, vectors, err = linalg.Diagonalise(&t.eigen, t.gram, linalg.Above(math.Inf(-1)))
	if err != nil || linalg.CountAbove(values, floor) > size-8 {
		t.block.Resize(0, r)
		return nil, vectors, err
	}
	kernel.Gemm(t.image, 1, vectors, t.block, 0)
	t.block, t.image = t.image, t.block
	return values, t.block, nil
}

// orthonormalise sets block to L⁻¹·image, where LLᵀ is the Gram matrix of the
// image's unit rows. It fails if one of them is nearly in the span of those before it.
func (t *Tracker[F]) orthonormalise() bool {
	size := t.image.Rows
	kernel.GemmPart(kernel.Lower, t.gram.Resize(size, size), 1, t.image, t.image.T(), 0)
	clear(t.inverse.Resize(size, size).Data)
	for i := range size {
		row, inverse := t.gram.Row(i), t.inverse.Row(i)
		for j := range i {
			row[j] = (row[j] - F(kernel.Dot(row[:j], t.gram.Row(j)))) / t.gram.Row(j)[j]
			kernel.AddScaled(inverse[:j+1], inverse, -row[j], t.inverse.Row(j))
		}
		left := float64(row[i]) - kernel.Dot(row[:i], row)
		if !(left > 1e-2) {
			return false
		}
		row[i], inverse[i] = F(math.Sqrt(left)), 1
		kernel.Scale(inverse, 1/row[i], inverse)
	}
	kernel.Gemm(t.block, 1, t.inverse, t.image, 0)
	return true
}
