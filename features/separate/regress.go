package separate

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// lightBlur is the share of a picture's side over which its light is smooth.
const lightBlur = 0.06

// regress finds the basis that explains the unmasked cells best by the coefficients.
func (f *fit) regress() {
	f.orthogonalize()
	ownCell := linalg.Span(0, f.area())
	sums := kernel.NewMatrix[float32](f.coefficients.Cols, f.x.Cols)
	f.addProducts(sums, 0, kernel.Clone[float32](f.x), ownCell)
	f.invertNormals(kernel.NewMatrix[float32](sums.Rows, f.area()))
	if sums.Rows > 1 {
		f.basis = kernel.Clone[float32](sums)
		f.solve(f.basis, ownCell)
		f.invertNormals(f.lights())
	}
	f.solve(sums, ownCell)
	f.basis = sums
}

// lights returns each direction as a smooth multiple of the first, as a change
// of light is. A cell counts by how well its unmasked pictures determine it.
func (f *fit) lights() matrix {
	rank, area, blur := f.basis.Rows, f.area(), lightBlur*math.Sqrt(float64(f.area()))
	lights, first := kernel.NewMatrix[float32](rank, area), f.basis.Row(0)
	work.For(rank-1, func(a int) {
		a++
		products, squares, direction := make([]float32, area), make([]float32, area), f.basis.Row(a)
		for p := range area {
			known := float32(1 / (f.inverses.Row(p)[a*rank+a] * float64(f.x.Rows)))
			for j := p; j < len(first); j += area {
				products[p] += known * known * first[j] * direction[j]
				squares[p] += known * known * first[j] * first[j]
			}
		}
		products = plane.Blur(products, f.cells.X, blur)
		for p, square := range plane.Blur(squares, f.cells.X, blur) {
			if square > 0 {
				lights.Row(a)[p] = products[p] / square
			}
		}
	})
	return lights
}

// orthogonalize keeps the span of the leading columns of coefficients, and gives each a mean square of 1.
func (f *fit) orthogonalize() {
	columns := kernel.Clone[float64](f.coefficients.T())
	n := float64(columns.Cols)
	for a := range columns.Rows {
		column := columns.Row(a)
		for b := range a {
			kernel.AddScaled(column, column, -kernel.Dot(column, columns.Row(b))/n, columns.Row(b))
		}
		if length := linalg.Norm(column); length > 0 {
			kernel.Scale(column, math.Sqrt(n)/length, column)
		}
	}
	f.coefficients = kernel.Clone[float32](columns.T())
}

// addProducts adds the pictures from first on to the right sides of the normal
// equations, and overwrites them. cellOf gives the cell of each of their places.
func (f *fit) addProducts(sums matrix, first int, pictures matrix, cellOf []int) {
	work.For(pictures.Rows, func(k int) {
		weights := f.weights.Row(first + k)
		for c := range f.channels {
			pix := pictures.Row(k)[c*len(cellOf):]
			for p, cell := range cellOf {
				pix[p] *= weights[cell]
			}
		}
	})
	kernel.Gemm(sums, 1, f.coefficients.Slice(first, first+pictures.Rows, 0, sums.Rows).T(), pictures, 1)
}

// solve turns the right sides of the normal equations into the basis.
func (f *fit) solve(sums matrix, cellOf []int) {
	rank := sums.Rows
	work.Chunks(sums.Cols, 4096, func(from, to int) {
		side := make([]float64, rank)
		for j := from; j < to; j++ {
			for a := range side {
				side[a] = float64(sums.Data[a*sums.Stride+j])
			}
			inverse := f.inverses.Row(cellOf[j%len(cellOf)])
			for a := range side {
				var sum float64
				for b, v := range side {
					sum += inverse[a*rank+b] * v
				}
				sums.Data[a*sums.Stride+j] = float32(sum)
			}
		}
	})
}

// invertNormals sets inverses. The more a cell is masked, the more a penalty
// keeps each direction to the first one times its light.
func (f *fit) invertNormals(lights matrix) {
	rank := f.coefficients.Cols
	pairs := kernel.NewMatrix[float64](f.x.Rows, rank*rank+1)
	for t := range pairs.Rows {
		c, row := f.coefficients.Row(t), pairs.Row(t)
		for i := range rank * rank {
			row[i] = float64(c[i/rank]) * float64(c[i%rank])
		}
		row[rank*rank] = 1 / float64(pairs.Rows)
	}
	normals := kernel.Product(kernel.Clone[float64](f.weights).T(), pairs)
	normals.EachRow(func(p int, row []float64) {
		masked := max(0, 1-row[rank*rank])
		for a := 1; a < rank; a++ {
			light := float64(lights.Row(a)[p])
			row[0], row[a*rank+a] = row[0]+masked*light*light, row[a*rank+a]+masked
			row[a], row[a*rank] = row[a]-masked*light, row[a*rank]-masked*light
		}
		mat.NewDense(rank, rank, row[:rank*rank]).Copy(inverse(mat.NewSymDense(rank, row[:rank*rank])))
	})
	f.inverses = normals
}
