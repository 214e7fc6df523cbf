package defects

import (
	"math"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

// components turn patches to their principal axes, and scale them to a total variance of 1.
type components struct {
	Mean array `json:"mean"`
	// Axes are columns, by descending variance.
	Axes array `json:"axes"`
}

func learnComponents(pictures []matrix) (components, error) {
	sample := kernel.Clone[float64](evenRows(pictures, settings.sampledPatches))
	mean := center(sample)
	eigen, err := linalg.SymEigen(linalg.Gram(linalg.Dense(sample).T()))
	if err != nil {
		return components{}, err
	}
	// Flat pictures vary by their rounding errors alone.
	spread := max(linalg.Norm(sample.Data)/math.Sqrt(float64(sample.Rows)), 1e3*plane.Rounding*linalg.Norm(mean.Data))
	if spread > 0 {
		eigen.Vectors.Scale(1/spread, eigen.Vectors)
	}
	return components{array{Matrix: kernel.Clone[float32](mean)}, array{Matrix: kernel.Clone[float32](linalg.View(eigen.Vectors))}}, nil
}

func (c components) dimensions() int { return min(c.Axes.Cols, settings.mostDimensions) }

// of overwrites patches. The last of the dimensions is the length of all that do not fit.
func (c components) of(patches matrix) matrix {
	subtract(patches, c.Mean.Data)
	turned, last := kernel.Product(patches, c.Axes.Matrix), c.dimensions()-1
	if last == turned.Cols-1 {
		return turned
	}
	for i := range turned.Rows {
		rest := turned.Row(i)[last:]
		rest[0] = float32(math.Sqrt(kernel.Dot(rest, rest)))
	}
	return kernel.Clone[float32](turned.Slice(0, turned.Rows, 0, last+1))
}

// evenRows copies up to count rows of matrices of one shape.
func evenRows(all []matrix, count int) matrix {
	each := all[0].Rows
	sample := kernel.NewMatrix[float32](min(count, each*len(all)), all[0].Cols)
	for i := range sample.Rows {
		// A prime step visits all places, where an even one would keep to a few columns of the grid.
		const step = 1000003
		row := int64(i) * step % int64(each*len(all))
		copy(sample.Row(i), all[row/int64(each)].Row(int(row%int64(each))))
	}
	return sample
}

// center subtracts the mean row of x, and returns it.
func center[F kernel.Float](x kernel.Matrix[F]) kernel.Matrix[F] {
	mean := kernel.NewMatrix[F](1, x.Cols)
	for i := range x.Rows {
		kernel.AddScaled(mean.Data, mean.Data, 1/F(x.Rows), x.Row(i))
	}
	subtract(x, mean.Data)
	return mean
}

func subtract[F kernel.Float](x kernel.Matrix[F], row []F) {
	for i := range x.Rows {
		kernel.AddScaled(x.Row(i), x.Row(i), -1, row)
	}
}
