package checks

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

// Vectors checks the size and the sign of samples, which a subspace ignores.
type Vectors struct {
	// Direction is the samples' mean direction, of length 1 or 0.
	Direction []float64 `json:"direction"`
	Opposite  float64   `json:"opposite"`
	LogLength Usual     `json:"log_length"`
}

// LearnVectors learns from the columns of x. A size or sign that a tenth of
// them share is usual.
func LearnVectors(x *mat.Dense) *Vectors {
	d, n := x.Dims()
	v, inverses, logs := &Vectors{Direction: make([]float64, d)}, make([]float64, n), make([]float64, n)
	for j, length := range linalg.ColumnNorms(x) {
		if logs[j] = logOf(length); length > 0x1p-1000 {
			inverses[j] = 1 / length
		}
	}
	for i := range d {
		v.Direction[i] = floats.Dot(x.RawRowView(i), inverses)
	}
	if length := linalg.Norm(v.Direction); length > 0 {
		floats.Scale(1/length, v.Direction)
	}
	cosines := v.along(x)
	floats.Mul(cosines, inverses)
	v.Opposite, v.LogLength = oppositeLimit(cosines), learnUsual(logs, 0.1)
	return v
}

func (v *Vectors) along(x *mat.Dense) []float64 {
	products := make([]float64, x.RawMatrix().Cols)
	for i, weight := range v.Direction {
		floats.AddScaled(products, weight, x.RawRowView(i))
	}
	return products
}

// Judge checks each column of x, which has as many rows as Direction.
func (v *Vectors) Judge(x *mat.Dense) []Finding {
	products := v.along(x)
	findings := make([]Finding, len(products))
	for j, length := range linalg.ColumnNorms(x) {
		if length > 0 {
			findings[j].add(products[j]/length/v.Opposite, OppositeSign, "")
			findings[j].add(v.LogLength.excess(logOf(length), settings.leastChange), TooSmall, TooLarge)
		}
	}
	return findings
}
