package features

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
	"github.com/lrrlab/lrrlab/param"
)

func center() Transform {
	return Transform{
		Name:       "center",
		Summary:    "subtract from each sample its own mean",
		keepsShape: true,
		Apply: func(_ context.Context, x *mat.Dense, _ param.Values, _ Arrays) (*mat.Dense, error) {
			features, samples := x.Dims()
			// Measured from its first value, a constant sample comes out as
			// exact zeros instead of rounding errors that unit would magnify.
			first, means := slices.Clone(x.RawRowView(0)), make([]float64, samples)
			for i := range features {
				floats.Sub(x.RawRowView(i), first)
				floats.AddScaled(means, 1/float64(features), x.RawRowView(i))
			}
			linalg.EachRow(x, func(_ int, row []float64) { floats.Sub(row, means) })
			return x, nil
		},
	}
}

func unit() Transform {
	return Transform{
		Name:       "unit",
		Summary:    "scale each sample to unit length",
		keepsShape: true,
		Apply: func(_ context.Context, x *mat.Dense, _ param.Values, _ Arrays) (*mat.Dense, error) {
			lengths := linalg.ColumnNorms(x)
			for j, length := range lengths {
				lengths[j] = cmp.Or(length, 1)
			}
			linalg.EachRow(x, func(_ int, row []float64) { floats.Div(row, lengths) })
			return x, nil
		},
	}
}

func standardize() Transform {
	return Transform{
		Name:       "standardize",
		Summary:    "give each feature mean 0 and deviation 1 over the samples, for mixed units",
		keepsShape: true,
		Learn: func(_ context.Context, x *mat.Dense, _ param.Values) (Arrays, error) {
			features, samples := x.Dims()
			means, deviations := featureMeans(x), make([]float64, features)
			linalg.EachRow(x, func(i int, row []float64) {
				centered := slices.Clone(row)
				floats.AddConst(-means[i], centered)
				deviations[i] = floats.Norm(centered, 2) / math.Sqrt(float64(samples))
				if deviations[i] <= 16*linalg.Epsilon*math.Abs(means[i]) {
					deviations[i] = cmp.Or(math.Abs(means[i]), 1)
				}
			})
			return Arrays{"mean": means, "deviation": deviations}, nil
		},
		Apply: func(_ context.Context, x *mat.Dense, _ param.Values, learned Arrays) (*mat.Dense, error) {
			means, deviations := learned["mean"], learned["deviation"]
			if features, _ := x.Dims(); len(means) != features || len(deviations) != features {
				return nil, errLearned
			}
			linalg.EachRow(x, func(i int, row []float64) {
				for j, v := range row {
					row[j] = (v - means[i]) / deviations[i]
				}
			})
			return x, nil
		},
	}
}

// featureMeans is exact for a constant feature.
func featureMeans(x *mat.Dense) []float64 {
	means := make([]float64, x.RawMatrix().Rows)
	linalg.EachRow(x, func(i int, row []float64) {
		var sum float64
		for _, v := range row {
			sum += v - row[0]
		}
		means[i] = row[0] + sum/float64(len(row))
	})
	return means
}

func dimsSpec(help string) param.Spec { return count("dims", "100", 1, 1<<20, help) }

func pca() Transform {
	return Transform{
		Name:    "pca",
		Summary: "keep the principal components",
		Params: param.Specs{
			dimsSpec("components to keep, or fewer if the data's rank is lower"),
			{Name: "center", Type: param.Boolean, Default: "true", Help: "subtract the mean sample first; false keeps subspaces through the origin"},
		},
		Learn: learnComponents,
		Apply: func(_ context.Context, x *mat.Dense, _ param.Values, learned Arrays) (*mat.Dense, error) {
			features, _ := x.Dims()
			means, components := learned["mean"], learned["components"]
			if len(means) != features || len(components) == 0 || len(components)%features != 0 {
				return nil, errLearned
			}
			return linalg.Product(mat.NewDense(len(components)/features, features, components), lessMeans(x, means)), nil
		},
	}
}

func lessMeans(x *mat.Dense, means []float64) *mat.Dense {
	linalg.EachRow(x, func(i int, row []float64) { floats.AddConst(-means[i], row) })
	return x
}

func learnComponents(_ context.Context, x *mat.Dense, p param.Values) (Arrays, error) {
	means := make([]float64, x.RawMatrix().Rows)
	if p.Bool("center") {
		means = featureMeans(x)
		x = lessMeans(mat.DenseCopyOf(x), means)
	}
	factors, err := linalg.PartialSVD(x, linalg.SVDSettings{Rank: p.Int("dims")})
	if err != nil {
		return nil, err
	}
	if len(factors.Values) == 0 {
		return nil, errors.New("all samples are the same, so they have no principal components")
	}
	components := linalg.Transposed(factors.Left)
	// An SVD leaves each sign open; make the largest loading positive.
	linalg.EachRow(components, func(_ int, row []float64) {
		if -floats.Min(row) > floats.Max(row) {
			floats.Scale(-1, row)
		}
	})
	return Arrays{"mean": means, "components": components.RawMatrix().Data}, nil
}

// random follows Achlioptas, "Database-friendly random projections" (2003).
// Its matrix is drawn again from the seed, and so is never stored.
func random() Transform {
	return Transform{
		Name:    "random",
		Summary: "project on random directions, which nearly keeps distances and subspaces",
		Params: param.Specs{
			dimsSpec("directions; samples with no more features than this are left as they are"),
			count("seed", "1", 0, 1<<32, "picks the directions"),
		},
		Apply: func(_ context.Context, x *mat.Dense, p param.Values, _ Arrays) (*mat.Dense, error) {
			features, samples := x.Dims()
			dims := p.Int("dims")
			if dims >= features {
				return x, nil
			}
			const chunk = 1024
			projected := mat.NewDense(dims, samples, nil)
			for from := 0; from < features; from += chunk {
				to := min(features, from+chunk)
				signs := randomSigns(dims, to-from, work.Rand(uint64(p.Float("seed")), "random projection", from))
				linalg.AddProduct(projected, 1/math.Sqrt(float64(dims)), signs, x.Slice(from, to, 0, samples))
			}
			return projected, nil
		},
	}
}

func randomSigns(rows, cols int, source *rand.Rand) *mat.Dense {
	signs := make([]float64, rows*cols)
	for word := range slices.Chunk(signs, 64) {
		bits := source.Uint64()
		for i := range word {
			word[i] = float64(int(bits>>i&1)*2 - 1)
		}
	}
	return mat.NewDense(rows, cols, signs)
}
