package affinity_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/affinity"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func ExampleAbs() {
	w, err := affinity.Abs(context.Background(), mat.NewDense(2, 2, []float64{1, -2, 0.5, 0}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(w.Block([]int{0, 1}, []int{0, 1})))
	// Output:
	// ⎡  2  2.5⎤
	// ⎣2.5    0⎦
}

func factored(t testing.TB, n, rank int) *core.Factored {
	t.Helper()
	left, errLeft := linalg.SVD(linalg.Gaussian(n, rank, 1))
	right, errRight := linalg.SVD(linalg.Gaussian(n, rank, 2))
	if err := errors.Join(errLeft, errRight); err != nil {
		t.Fatal(err)
	}
	return &core.Factored{Rows: n, Cols: n, Left: left.Left, Right: right.Left, Values: left.Values}
}

// blockDiagonal is VVᵀ for samples that take turns among three independent subspaces.
func blockDiagonal(t testing.TB, n int) *core.Factored {
	t.Helper()
	x := linalg.Gaussian(n, 12, 3)
	x.Apply(func(i, j int, v float64) float64 {
		if i%3 != j%3 {
			return 0
		}
		return v
	}, x)
	svd, err := linalg.SVD(x)
	if err != nil {
		t.Fatal(err)
	}
	for k := range svd.Values {
		svd.Values[k] = 1
	}
	return &core.Factored{Rows: n, Cols: n, Left: svd.Left, Right: svd.Left, Values: svd.Values}
}

func sparse(z *mat.Dense) *core.Sparse {
	rows, cols := z.Dims()
	s := &core.Sparse{Rows: rows}
	for j := range cols {
		s.Columns = append(s.Columns, core.SparseColumn{Index: linalg.Span(0, rows), Values: mat.Col(nil, j, z)})
	}
	return s
}

func whole(w affinity.Operator) *mat.Dense {
	return w.Block(linalg.Span(0, w.Size()), linalg.Span(0, w.Size()))
}

var builders = map[string]func(context.Context, mat.Matrix) (affinity.Operator, error){
	"abs":     affinity.Abs,
	"angular": affinity.Angular,
	"neighbours": func(ctx context.Context, z mat.Matrix) (affinity.Operator, error) {
		return affinity.Neighbours(ctx, z, 0)
	},
}

func build(t testing.TB, name string, z mat.Matrix) affinity.Operator {
	t.Helper()
	w, err := builders[name](t.Context(), z)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestFormulasHoldForEveryKindOfCoefficients(t *testing.T) {
	const n = 150
	z := factored(t, n, 6)
	dense := z.Dense()
	inner := (&core.Factored{Rows: n, Cols: n, Left: z.Left, Right: z.Left, Values: z.Values}).Dense()
	for name, formula := range map[string]func(i, j int, _ float64) float64{
		"abs": func(i, j int, _ float64) float64 { return math.Abs(dense.At(i, j)) + math.Abs(dense.At(j, i)) },
		"angular": func(i, j int, _ float64) float64 {
			return math.Pow(inner.At(i, j)/math.Sqrt(inner.At(i, i)*inner.At(j, j)), 4)
		},
	} {
		var want mat.Dense
		want.Apply(formula, dense)
		for _, kind := range []mat.Matrix{z, dense, sparse(dense)} {
			if !mat.EqualApprox(whole(build(t, name, kind)), &want, 1e-6) {
				t.Errorf("%s of %T differs from its formula", name, kind)
			}
		}
	}
}

func TestProductsAndSubsetsAgreeWithBlocks(t *testing.T) {
	z, keep := factored(t, 40, 5), []int{31, 2, 17, 5, 8, 39, 20}
	for name := range builders {
		for _, kind := range []mat.Matrix{z, sparse(z.Dense())} {
			w := build(t, name, kind)
			part := affinity.Subset(w, keep)
			if !mat.Equal(whole(part), w.Block(keep, keep)) {
				t.Errorf("%s of %T: the subset is not the block", name, kind)
			}
			for _, operator := range []affinity.Operator{w, part} {
				weights, x := whole(operator), linalg.Gaussian(operator.Size(), 3, 4)
				product := linalg.Gaussian(operator.Size(), 3, 5)
				operator.Mul(product, x)
				if !mat.EqualApprox(product, linalg.Product(weights, x), 1e-12) || !mat.EqualApprox(weights, weights.T(), 1e-5) || mat.Min(weights) < 0 {
					t.Errorf("%s of %T is not one symmetric, non-negative matrix", name, kind)
				}
			}
		}
	}
}

func TestIndependentSubspacesStayApartThroughLandmarks(t *testing.T) {
	const n = 4400
	z := blockDiagonal(t, n)
	members, reached := mat.NewDense(n, 3, nil), mat.NewDense(n, 3, nil)
	for i := range n {
		members.Set(i, i%3, 1)
	}
	for name := range builders {
		w := build(t, name, z)
		if affinity.Describe(w).Landmarks == 0 && name != "neighbours" {
			t.Errorf("%s weighs all pairs of %d samples", name, n)
		}
		w.Mul(reached, members)
		for i := range n {
			if row := reached.RawRowView(i); row[(i+1)%3]+row[(i+2)%3] >= 1e-6*row[i%3] {
				t.Fatalf("%s joins sample %d to the subspaces by %v", name, i, row)
			}
		}
	}
}

func TestNeighboursAreWhitenedByVariationWithinGroups(t *testing.T) {
	// Four groups differ a little in the first four features, and all vary much in the last eight.
	const n = 120
	x := linalg.Gaussian(n, 13, 6)
	x.Apply(func(i, j int, v float64) float64 {
		switch {
		case j == i%4:
			return 1.5
		case j < 4:
			return 0
		case j == 4:
			return 10
		}
		return v
	}, x)
	for i := range n {
		floats.Scale(1/floats.Norm(x.RawRowView(i), 2), x.RawRowView(i))
	}
	w, err := affinity.Neighbours(t.Context(), linalg.Gram(x), 20)
	if err != nil {
		t.Fatal(err)
	}
	weights := whole(w)
	var stray float64
	for i := range n {
		for j, weight := range weights.RawRowView(i) {
			if i%4 != j%4 {
				stray += weight / mat.Sum(weights)
			}
		}
	}
	if stray > 0.03 { // By the plain angles it is 0.18.
		t.Errorf("%.3f of the weight joins different groups", stray)
	}
}

func TestTheNeighbourCountFollowsTheGroupSize(t *testing.T) {
	const n, width = 240, 100
	for _, size := range []int{4, 10, 24} {
		x, centres := linalg.Gaussian(n, width, 7), linalg.Gaussian(n, width, 8)
		x.Apply(func(i, j int, v float64) float64 { return centres.At(i/size, j) + v/2 }, x)
		if count := affinity.Describe(build(t, "neighbours", linalg.Gram(x))).Neighbours; count < size-1 || count > size*5/4 {
			t.Errorf("%d neighbours for groups of %d", count, size)
		}
	}
}

func TestRefusals(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, builder := range builders {
		if _, err := builder(t.Context(), &core.Factored{Rows: 4, Cols: 4}); err == nil || !strings.Contains(err.Error(), "raise lambda") {
			t.Errorf("%s of Z = 0: %v", name, err)
		}
		if _, err := builder(cancelled, factored(t, 9, 2)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s when cancelled: %v", name, err)
		}
	}
	for _, w := range []*mat.Dense{mat.NewDense(1, 2, nil), mat.NewDense(1, 1, []float64{-1}), mat.NewDense(1, 1, []float64{math.NaN()})} {
		if _, err := affinity.FromMatrix(w); err == nil {
			t.Errorf("FromMatrix took %v", w.RawMatrix().Data)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, shape := range [][2]int{{200, 50}, {2000, 200}, {20_000, 200}} {
		z := factored(b, shape[0], shape[1])
		for _, name := range []string{"abs", "angular", "neighbours"} {
			b.Run(fmt.Sprintf("%s/%dx%d", name, shape[0], shape[1]), func(b *testing.B) {
				for b.Loop() {
					build(b, name, z)
				}
			})
		}
	}
}
