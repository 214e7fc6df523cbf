package separate

import (
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// DefaultThreshold is how many deviations of its noise make an error foreground.
const DefaultThreshold = 3

const (
	// leastNoise is the deviation added to all noise, as a share of the pictures' range.
	leastNoise = 0.02
	// Neighbours vote on a cell with a Gaussian of this many cells, and on a pixel with pixelVote.
	cellVote, pixelVote = 0.7, 0.4
	// A vote lies between 0 and 2. A majority makes foreground, and a quarter keeps a cell out of a fit.
	majority, quarter = 1, 0.5
	// maskedWeight decides a fit only where everything is masked.
	maskedWeight = 1e-4
)

// meanSquares returns the mean square over the channels of each of area places.
func meanSquares(values []float32, area int) []float32 {
	squares, part := make([]float32, area), make([]float32, area)
	for c := 0; c < len(values); c += area {
		kernel.Multiply(part, values[c:c+area], values[c:c+area])
		kernel.AddScaled(squares, squares, float32(area)/float32(len(values)), part)
	}
	return squares
}

func median(values []float32) float32 {
	wide := make([]float64, len(values))
	kernel.Convert(wide, values)
	return float32(linalg.Median(wide))
}

// noisiness is how many times its usual variance a picture's errors have, or 1.
func noisiness(squares, variances []float32) float32 {
	ratios, above := make([]float32, len(squares)), 0
	for p, square := range squares {
		if ratios[p] = square / variances[p]; ratios[p] > 1 {
			above++
		}
	}
	if 2*above < len(ratios) {
		return 1
	}
	return max(1, median(ratios))
}

// votes tells how much of each place's surroundings has squared errors above limit times their variance.
func votes(squares, variances []float32, limit float32, width int, blur float64) []float32 {
	own := make([]float32, len(squares))
	for p, square := range squares {
		own[p] = square / (limit * variances[p])
	}
	kernel.Clamp(own, own, 2*majority)
	return plane.Blur(own, width, blur)
}

func (g *grid) cellVotes(squares, variances []float32) []float32 {
	return votes(squares, variances, DefaultThreshold*DefaultThreshold*noisiness(squares, variances), g.cells.X, cellVote)
}

// weigh sets the weight of each cell in a fit: 1, unless it is in or beside the foreground.
func (g *grid) weigh(weights, squares, variances []float32) {
	for p, vote := range g.cellVotes(squares, variances) {
		if weights[p] = 1; vote > quarter {
			weights[p] = maskedWeight
		}
	}
}

// project sets the coefficients that explain x best by the rows of a basis, under the weights of its cells.
func project(coefficients, x, weights []float32, basis matrix) {
	gram, products, weighted := mat.NewSymDense(basis.Rows, nil), mat.NewVecDense(basis.Rows, nil), make([]float32, len(x))
	for a := range basis.Rows {
		for c := 0; c < len(x); c += len(weights) {
			kernel.Multiply(weighted[c:c+len(weights)], basis.Row(a)[c:c+len(weights)], weights)
		}
		for b := range a + 1 {
			gram.SetSym(a, b, kernel.Dot(weighted, basis.Row(b)))
		}
		products.SetVec(a, kernel.Dot(weighted, x))
	}
	kernel.Convert(coefficients, linalg.Product(inverse(gram), products).RawMatrix().Data)
}

// inverse inverts a Gram matrix, which may be singular: it first adds a little to its diagonal.
func inverse(gram *mat.SymDense) *mat.SymDense {
	for a := range gram.SymmetricDim() {
		gram.SetSym(a, a, gram.At(a, a)*(1+1e-6)+1e-30)
	}
	var factors mat.Cholesky
	inverted := mat.NewSymDense(gram.SymmetricDim(), nil)
	if factors.Factorize(gram) {
		_ = factors.InverseTo(inverted) // only warns of the condition number
	}
	return inverted
}

// subtract sets residual to x less a combination of the rows of a basis.
func subtract(residual, x, coefficients []float32, basis matrix) {
	copy(residual, x)
	for a, c := range coefficients {
		kernel.AddScaled(residual, residual, -c, basis.Row(a))
	}
}
