package affinity

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const (
	// exactLimit is the most samples for which Abs and Angular weigh every
	// pair.
	exactLimit = 4096

	landmarkCount = 512
	rowsPerChunk  = 128
)

// Abs returns the published affinity |Z| + |Zᵀ| (Liu, Lin and Yu 2010).
// Beyond 4096 samples, it and [Angular] join samples through 512 landmarks.
func Abs(ctx context.Context, z mat.Matrix) (Operator, error) {
	similar, err := magnitudes(z)
	if err != nil {
		return nil, err
	}
	if sparse, ok := z.(*core.Sparse); ok {
		return sparseMagnitudes(sparse), nil
	}
	return allPairs(ctx, z, similar, math.Abs)
}

// Angular returns the fourth power of the cosines between the rows of U√Σ,
// where Z = UΣVᵀ (Liu et al. 2013). Unlike [Abs], it ignores how long samples are.
func Angular(ctx context.Context, z mat.Matrix) (Operator, error) {
	similar, err := cosines(z)
	if err != nil {
		return nil, err
	}
	return allPairs(ctx, z, similar, fourthPower)
}

func sparseMagnitudes(z *core.Sparse) Graph {
	directed := make([][]Edge, len(z.Columns))
	for j, column := range z.Columns {
		for k, i := range column.Index {
			directed[j] = append(directed[j], Edge{int32(i), float32(math.Abs(column.Values[k]))})
		}
	}
	return undirected(directed)
}

func allPairs(ctx context.Context, z mat.Matrix, similar similarity, weight func(float64) float64) (Operator, error) {
	_, n := z.Dims()
	// Dense coefficients take n × n memory already.
	_, dense := z.(*mat.Dense)
	cols := linalg.Span(0, n)
	if n > exactLimit && !dense {
		cols = landmarks(n, landmarkCount)
	}
	weights := mat.NewDense(n, len(cols), nil)
	compare := similar(cols)
	err := work.Each(ctx, (n+rowsPerChunk-1)/rowsPerChunk, func(chunk int) error {
		rows := linalg.Span(chunk*rowsPerChunk, min(n, (chunk+1)*rowsPerChunk))
		block := compare(rows)
		for k, i := range rows {
			row := weights.RawRowView(i)
			for j, v := range block.RawRowView(k) {
				row[j] = weight(v)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(cols) == n {
		return full{weights}, nil
	}
	return throughLandmarks(weights), nil
}

// landmarks draws up to count of n samples, the same ones on every run.
func landmarks(n, count int) []int {
	drawn := work.Rand(0, "landmarks", 0).Perm(n)[:min(n, count)]
	slices.Sort(drawn)
	return drawn
}

// anchored is the affinity FFᵀ: the weight of stepping from a sample to a
// landmark and on to another sample (Liu, He and Chang 2010).
type anchored struct{ factor *mat.Dense }

// throughLandmarks overwrites weights, which has a column per landmark.
func throughLandmarks(weights *mat.Dense) anchored {
	n, count := weights.Dims()
	scale := make([]float64, count)
	for i := range n {
		floats.Add(scale, weights.RawRowView(i))
	}
	for j, degree := range scale {
		if degree > 0 {
			scale[j] = 1 / math.Sqrt(degree)
		}
	}
	for i := range n {
		floats.Mul(weights.RawRowView(i), scale)
	}
	return anchored{weights}
}

func (a anchored) Size() int { return a.factor.RawMatrix().Rows }

func (a anchored) Info() Info { return Info{Landmarks: a.factor.RawMatrix().Cols} }

func (a anchored) Mul(dst, x *mat.Dense) {
	linalg.SetProduct(dst, a.factor, linalg.Product(a.factor.T(), x))
}

func (a anchored) Block(rows, cols []int) *mat.Dense {
	return linalg.Product(linalg.SelectRows(a.factor, rows), linalg.SelectRows(a.factor, cols).T())
}
