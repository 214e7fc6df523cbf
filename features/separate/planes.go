package separate

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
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

// medianOf returns the median of a value over about a thousand of the seen places. It leaves out NaN.
func medianOf(seen []float32, value func(p int) float32) float32 {
	const places = 1009
	values := make([]float64, 0, places)
	for i := range min(places, len(seen)) {
		// A large prime scatters the places over rows and columns.
		if p := i * 15485863 % len(seen); seen[p] > 0 {
			if v := float64(value(p)); !math.IsNaN(v) {
				values = append(values, v)
			}
		}
	}
	return float32(linalg.Median(values))
}

// quantiles returns a quantile of each column.
func quantiles(x matrix, share float64) []float32 {
	middle := make([]float32, x.Cols)
	work.Chunks(x.Cols, 256, func(from, to int) {
		column := make([]float64, x.Rows)
		for j := from; j < to; j++ {
			for t := range column {
				column[t] = float64(x.Row(t)[j])
			}
			middle[j] = float32(linalg.Quantile(column, share))
		}
	})
	return middle
}

// brightness returns the mean over the channels of each of area places.
func brightness(values []float32, area int) []float32 {
	means := make([]float32, area)
	for c := 0; c < len(values); c += area {
		kernel.AddScaled(means, means, float32(area)/float32(len(values)), values[c:c+area])
	}
	return means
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
