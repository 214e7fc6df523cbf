package lrr

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const (
	// maxDepth is the most earlier points that a step combines.
	maxDepth   = 4
	relaxation = 1.3
)

// anderson accelerates the iteration T ← T + relaxation·residual: it steps from the
// affine combination of recent points that has the shortest residual (Anderson 1965).
// Lists start with the newest, and matrices are allocated when first needed.
type anderson[F kernel.Float] struct {
	rows, cols, depth int
	residuals, moves  []kernel.Matrix[F]
	// stored counts the residuals before the newest that still apply.
	stored   int
	products [maxDepth + 1][maxDepth + 1]float64
}

// nextResidual returns the memory for the next residual.
func (a *anderson[F]) nextResidual() kernel.Matrix[F] {
	if len(a.residuals) == 0 {
		a.residuals = a.recycle(nil, 1)
	}
	return a.residuals[0]
}

// recent returns the newest residual and the stored ones.
func (a *anderson[F]) recent() []kernel.Matrix[F] { return a.residuals[:1+a.stored] }

func (a *anderson[F]) reset() { a.stored = 0 }

// recycle puts a free matrix at the front of a list that needs length of them.
func (a *anderson[F]) recycle(list []kernel.Matrix[F], length int) []kernel.Matrix[F] {
	if len(list) < length {
		return slices.Insert(list, 0, kernel.NewMatrix[F](a.rows, a.cols))
	}
	oldest := list[len(list)-1]
	return slices.Insert(list[:len(list)-1], 0, oldest)
}

// advance moves the point, given the inner products of its residual with the recent ones.
func (a *anderson[F]) advance(point kernel.Matrix[F], products [maxDepth + 1]float64) {
	// A plain step never lengthens the residual. If a combined one did, take the plain step instead.
	if a.stored > 1 && products[0] > a.products[0][0] {
		kernel.AddScaled(point.Data, point.Data, -1, a.moves[0].Data)
		kernel.AddScaled(point.Data, point.Data, relaxation, a.residuals[1].Data)
		a.reset()
		return
	}
	for i := a.stored; i > 0; i-- {
		copy(a.products[i][1:], a.products[i-1][:a.stored])
		a.products[i][0] = products[i]
	}
	a.products[0] = products

	weights, residuals, moves := a.weights(), a.recent(), slices.Clone(a.moves[:a.stored])
	a.stored = min(a.depth, a.stored+1)
	a.moves = a.recycle(a.moves, a.stored)
	work.Chunks(len(point.Data), 1<<15, func(start, end int) {
		var strip [1024]F // small enough to stay in cache
		for from := start; from < end; from += len(strip) {
			move := strip[:min(len(strip), end-from)]
			clear(move)
			older := 1.0 // the weight of the points before this one
			for age, weight := range weights {
				kernel.AddScaled(move, move, F(relaxation*weight), residuals[age].Data[from:])
				if older -= weight; age < len(moves) {
					kernel.AddScaled(move, move, F(-older), moves[age].Data[from:])
				}
			}
			kernel.AddScaled(point.Data[from:][:len(move)], point.Data[from:], 1, move)
			copy(a.moves[0].Data[from:], move)
		}
	})
	a.residuals = a.recycle(a.residuals, a.stored+1)
}

// weights returns the weights, summing to 1, of the shortest combination of residuals.
func (a *anderson[F]) weights() []float64 {
	n := 1 + a.stored
	products, weights := mat.NewSymDense(n, nil), mat.NewVecDense(n, slices.Repeat([]float64{1}, n))
	for i := range n {
		for j := range i + 1 {
			products.SetSym(i, j, a.products[i][j])
		}
		// When the residuals are nearly equal, this ridge gives the plain step.
		if i > 0 {
			products.SetSym(i, i, a.products[i][i]*(1+1e-6))
		}
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(products) || cholesky.SolveVecTo(weights, weights) != nil {
		return append([]float64{1}, make([]float64, n-1)...)
	}
	weights.ScaleVec(1/mat.Sum(weights), weights)
	return weights.RawVector().Data
}
