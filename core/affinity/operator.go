// Package affinity turns a fit's coefficients into the weights that join its
// samples: the published [Abs], the sharper [Angular], and [Neighbours], which
// keeps only each sample's strongest edges.
//
// An affinity is an [Operator], not an n × n matrix, so that its time and
// memory can grow linearly with the number of samples.
package affinity

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Operator is a symmetric matrix of non-negative weights between samples.
type Operator interface {
	// Size returns the number of samples, n.
	Size() int
	// Mul overwrites dst with the product of the affinity and x. Both are n × b.
	Mul(dst, x *mat.Dense)
	// Block returns the weights between two non-empty lists of samples.
	Block(rows, cols []int) *mat.Dense
}

// Info tells how an affinity was built. The zero value stands for one that
// weighs every pair of samples.
type Info struct {
	// Neighbours is the number that each sample chose, if the affinity is a
	// sparse graph.
	Neighbours int
	// Closeness, unless nil, is each sample's cosine with its nearest neighbour.
	Closeness []float64
	// Landmarks, unless 0, is the number of samples that all were compared with.
	Landmarks int
}

// Describe returns the result of w's optional method Info, or the zero Info.
func Describe(w Operator) Info {
	if described, ok := w.(interface{ Info() Info }); ok {
		return described.Info()
	}
	return Info{}
}

// Degrees returns the total weight of each sample.
func Degrees(w Operator) []float64 {
	n := w.Size()
	ones, degrees := make([]float64, n), make([]float64, n)
	for i := range ones {
		ones[i] = 1
	}
	w.Mul(mat.NewDense(n, 1, degrees), mat.NewDense(n, 1, ones))
	return degrees
}

// FromMatrix returns the affinity (W + Wᵀ)/2 of weights computed elsewhere.
func FromMatrix(w mat.Matrix) (Operator, error) {
	rows, cols := w.Dims()
	if rows != cols || rows == 0 {
		return nil, fmt.Errorf("an affinity is %d × %d: it must be square, with a row and a column per sample", rows, cols)
	}
	mean := mat.NewDense(rows, rows, nil)
	for i := range rows {
		for j := range rows {
			v := w.At(i, j)
			if v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, errors.New("an affinity holds a negative, NaN or infinite weight: weights must be finite and at least 0")
			}
			mean.Set(i, j, v/2+w.At(j, i)/2)
		}
	}
	return full{mean}, nil
}

// full holds every weight.
type full struct{ weights *mat.Dense }

func (f full) Size() int             { return f.weights.RawMatrix().Rows }
func (f full) Mul(dst, x *mat.Dense) { linalg.SetProduct(dst, f.weights, x) }

func (f full) Block(rows, cols []int) *mat.Dense { return tabulate(rows, cols, f.weights.At) }

// Subset restricts an affinity to the samples keep, a non-empty list without
// repeats: sample i of the result is sample keep[i] of w. It uses w's own
// method Subset, if there is one.
func Subset(w Operator, keep []int) Operator {
	if len(keep) == w.Size() && slices.IsSorted(keep) {
		return w
	}
	if own, ok := w.(interface{ Subset(keep []int) Operator }); ok {
		return own.Subset(keep)
	}
	return subset{w, keep}
}

type subset struct {
	whole Operator
	keep  []int
}

func (s subset) Size() int { return len(s.keep) }

func (s subset) Mul(dst, x *mat.Dense) {
	_, width := x.Dims()
	padded := mat.NewDense(s.whole.Size(), width, nil)
	for i, sample := range s.keep {
		padded.SetRow(sample, x.RawRowView(i))
	}
	product := mat.NewDense(s.whole.Size(), width, nil)
	s.whole.Mul(product, padded)
	for i, sample := range s.keep {
		dst.SetRow(i, product.RawRowView(sample))
	}
}

func (s subset) Block(rows, cols []int) *mat.Dense {
	return s.whole.Block(s.original(rows), s.original(cols))
}

func (s subset) original(samples []int) []int {
	mapped := make([]int, len(samples))
	for i, sample := range samples {
		mapped[i] = s.keep[sample]
	}
	return mapped
}

func tabulate(rows, cols []int, weight func(i, j int) float64) *mat.Dense {
	block := mat.NewDense(len(rows), len(cols), nil)
	for a, i := range rows {
		for b, j := range cols {
			block.Set(a, b, weight(i, j))
		}
	}
	return block
}
