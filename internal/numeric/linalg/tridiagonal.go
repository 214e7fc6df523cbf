package linalg

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// reduction takes a symmetric matrix, scaled to entries of about 1, to
// tridiagonal form by Householder reflections I − uuᵀ, from its last row up.
// Each step applies the last reflection and prepares the next in a single pass.
type reduction[F kernel.Float] struct {
	lower      kernel.Matrix[F]
	reflectors kernel.Matrix[F] // row m is the u that cleared row m: zero from entry m on
	partial    kernel.Matrix[F] // each thread's share of a product
}

func (r *reduction[F]) tridiagonalise(n int) (diagonal, offDiagonal []float64) {
	side := r.lower.Rows
	diagonal, offDiagonal = make([]float64, n), make([]float64, n)
	clear(r.reflectors.Resize(n, side).Data)
	// The update −vwᵀ − wvᵀ is still to be applied.
	v, w, next := make([]F, side), make([]F, side), make([]F, side)
	for m := n - 1; m >= 0; m-- {
		row := r.lower.Row(m)[:m+1]
		kernel.AddScaled(row, row, -v[m], w)
		kernel.AddScaled(row, row, -w[m], v)
		if diagonal[m] = float64(row[m]); m == 0 {
			break
		}
		u := r.reflectors.Row(m)
		offDiagonal[m-1] = reflector(u[:m], row[:m])
		r.updateAndMultiply(wholeBlocks(m), v, w, u, next)
		clear(next[m:])
		kernel.AddScaled(next[:m], next, F(-kernel.Dot(u[:m], next)/2), u)
		v, w, next = u, next, w
	}
	return diagonal, offDiagonal
}

// negligible is far below rounding beside 1, yet its cube is within F's range.
func negligible[F kernel.Float]() float64 {
	return kernel.Epsilon[F]() * math.Sqrt(kernel.Epsilon[F]())
}

// reflector sets u so that (I − uuᵀ)x is zero but for its last entry, and
// returns that entry. It leaves u zero if x is negligible.
func reflector[F kernel.Float](u, x []F) float64 {
	last, length := float64(x[len(x)-1]), math.Sqrt(kernel.Dot(x, x))
	if length < negligible[F]() {
		return 0
	}
	target, factor := -math.Copysign(length, last), 1/math.Sqrt(length*(length+math.Abs(last)))
	kernel.Scale(u, F(factor), x)
	u[len(u)-1] = F(factor * (last - target))
	return target
}

// updateAndMultiply applies the pending update to the leading rows, and sets y to those rows times u.
func (r *reduction[F]) updateAndMultiply(rows int, v, w, u, y []F) {
	const bytesPerThread = 512 << 10 // what one core's cache would hold
	clear(y)
	shares := min(16, rows*rows/2*kernel.SizeOf[F]()/bytesPerThread) &^ 1
	if shares == 0 {
		kernel.UpdateAndMultiply(r.lower, 0, rows, v, w, u, y)
		return
	}
	partial := r.partial.Resize(shares, rows)
	bound := func(share int) int {
		return wholeBlocks(int(float64(rows) * math.Sqrt(float64(share)/float64(shares))))
	}
	work.For(shares, func(i int) {
		clear(partial.Row(i))
		kernel.UpdateAndMultiply(r.lower, bound(i), bound(i+1), v, w, u, partial.Row(i))
	})
	for i := range shares {
		kernel.AddScaled(y[:rows], y, 1, partial.Row(i))
	}
}

// backTransform turns rows that are eigenvectors of the tridiagonal matrix into those of
// the original. A block U of reflections acts at once as I − UᵀTU, where T is
// the inverse of I plus the strict upper triangle of UUᵀ (Puglisi 1992).
func (r *reduction[F]) backTransform(vectors kernel.Matrix[F]) {
	const block = 32
	if vectors.Rows == 0 {
		return
	}
	n := vectors.Cols
	weighted := r.lower // TU reuses the memory of the reduced matrix
	work.Chunks(n, block, func(from, to int) {
		u, tu := r.reflectors.Slice(from, to, 0, to), weighted.Slice(from, to, 0, to)
		overlap := kernel.Product(u, u.T())
		for i := u.Rows - 1; i >= 0; i-- {
			row := tu.Row(i)
			copy(row, u.Row(i))
			for j := i + 1; j < u.Rows; j++ {
				kernel.AddScaled(row, row, -overlap.Row(i)[j], tu.Row(j))
			}
		}
	})
	// An even number of batches, each small enough to stay in cache.
	batches := 2 * (1 + vectors.Rows/300)
	work.Chunks(vectors.Rows, max(48, (vectors.Rows+batches-1)/batches), func(top, bottom int) {
		along := kernel.NewMatrix[F](bottom-top, block)
		for from := 0; from < n; from += block {
			to := min(n, from+block)
			batch, weights := vectors.Slice(top, bottom, 0, to), along.Slice(0, bottom-top, 0, to-from)
			kernel.Gemm(weights, 1, batch, r.reflectors.Slice(from, to, 0, to).T(), 0)
			kernel.Gemm(batch, -1, weights, weighted.Slice(from, to, 0, to), 1)
		}
	})
}
