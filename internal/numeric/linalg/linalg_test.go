package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

func distance(a, b mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(a, b)
	return MaxAbs(&difference)
}

func skew(columns *mat.Dense) float64 {
	_, k := columns.Dims()
	return distance(Gram(columns.T()), Identity(k))
}

// orthonormal returns random orthonormal columns, by gonum's QR.
func orthonormal(rows, cols int, seed uint64) *mat.Dense {
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(Gaussian(rows, cols, seed))
	qr.QTo(&q)
	return FirstColumns(&q, cols)
}

func sequence(n int, term func(i float64) float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = term(float64(i))
	}
	return values
}

func withSpectrum(values []float64) *mat.Dense {
	q := orthonormal(len(values), len(values), 1)
	return Product(ScaledColumns(q, values), q.T())
}

func tridiagonal(diagonal, offDiagonal []float64) *mat.Dense {
	a := ScaledColumns(Identity(len(diagonal)), diagonal)
	for i, v := range offDiagonal[:len(diagonal)-1] {
		a.Set(i, i+1, v)
		a.Set(i+1, i, v)
	}
	return a
}

func TestImportLeavesGonumAlone(t *testing.T) {
	if _, stock := blas64.Implementation().(gonum.Implementation); !stock {
		t.Fatalf("the BLAS is %T", blas64.Implementation())
	}
}

func TestKernelBLASMatchesGonum(t *testing.T) {
	a := Gaussian(40, 41, 1).RawMatrix().Data
	for _, triangle := range []blas.Uplo{blas.Upper, blas.Lower} {
		for _, transpose := range []blas.Transpose{blas.NoTrans, blas.Trans} {
			var results [2][]float64
			for i, library := range []blas.Float64{tunedBLAS{}, gonum.Implementation{}} {
				results[i] = Gaussian(40, 41, 2).RawMatrix().Data
				library.Dsyrk(triangle, transpose, 37, 19, 2, a, 41, 0.5, results[i], 39)
				library.Dgemm(transpose, blas.Trans, 17, 23, 31, -1, a, 41, a, 40, 1, results[i], 29)
			}
			if !floats.EqualApprox(results[0], results[1], 1e-13) {
				t.Errorf("%c, %c differs from gonum", triangle, transpose)
			}
		}
	}
}

func TestSymEigenMatchesGonum(t *testing.T) {
	for _, n := range []int{1, 2, 3, 5, 21, 33, 64, 131} {
		ones := sequence(n, func(float64) float64 { return 1 })
		for name, a := range map[string]*mat.Dense{
			"random":    withSpectrum(Gaussian(1, n, 2).RawRowView(0)),
			"zero":      mat.NewDense(n, n, nil),
			"identity":  Identity(n),
			"ones":      Gram(mat.NewDense(n, 1, ones)),
			"repeated":  withSpectrum(sequence(n, func(i float64) float64 { return math.Mod(i, 3) - 1 })),
			"clustered": withSpectrum(sequence(n, func(i float64) float64 { return 1 + i*1e-14 })),
			"graded":    withSpectrum(sequence(n, func(i float64) float64 { return math.Pow(0.5, i) })),
			"huge":      withSpectrum(sequence(n, func(i float64) float64 { return 1e300 * (i - 2) })),
			"tiny":      withSpectrum(sequence(n, func(i float64) float64 { return 1e-300 * (i + 1) })),
			"path":      tridiagonal(make([]float64, n), ones),
			"vanishing": tridiagonal(sequence(n, func(i float64) float64 { return math.Pow(1e-3, i) }), sequence(n, func(i float64) float64 { return math.Pow(1e-3, i) })),
			"glued Wilkinson": tridiagonal(sequence(n, func(i float64) float64 { return math.Abs(math.Mod(i, 21) - 10) }),
				sequence(n, func(i float64) float64 { return min(1, math.Mod(i+1, 21)+1e-9) })),
		} {
			got, err := SymEigen(a)
			var want mat.EigenSym
			unit := PowerOfTwoNear(MaxAbs(a)) // gonum panics at extreme scales
			scaled := floats.ScaleTo(make([]float64, n*n), 1/unit, a.RawMatrix().Data)
			if err != nil || !want.Factorize(mat.NewSymDense(n, scaled), false) {
				t.Fatal(name, n, err)
			}
			values := want.Values(nil)
			slices.Reverse(values)
			floats.Scale(unit, values)
			allowed := 5e-14 * floats.Norm(values, math.Inf(1))
			miss, residual := floats.Distance(got.Values, values, math.Inf(1)), distance(Product(a, got.Vectors), ScaledColumns(got.Vectors, got.Values))
			if !(miss <= allowed && residual <= allowed && skew(got.Vectors) < 2e-14) {
				t.Errorf("%s, n = %d: values off by %g, residual %g, skew %g", name, n, miss, residual, skew(got.Vectors))
			}
			if largest, err := LargestEigenvalue(&EigenWork[float64]{}, View(a)); err != nil || !(math.Abs(largest-values[0]) <= allowed) {
				t.Errorf("%s, n = %d: the largest value is %g, want %g (%v)", name, n, largest, values[0], err)
			}
			single := kernel.Clone[float32](View(mat.NewDense(n, n, scaled)))
			roughValues, rows, err := Diagonalise(&EigenWork[float32]{}, single, Above(math.Inf(-1)))
			floats.Scale(unit, roughValues)
			rough := Dense(kernel.Clone[float64](rows.T()))
			if residual := distance(Product(a, rough), ScaledColumns(rough, roughValues)); err != nil || !(residual <= 1e8*allowed && skew(rough) < 5e-6) {
				t.Errorf("%s, n = %d, in float32: residual %g, skew %g, %v", name, n, residual, skew(rough), err)
			}
			floor := got.Values[n/2]
			if top, _ := SymEigenAbove(a, floor); len(top.Values) != CountAbove(got.Values, floor) ||
				top.Values != nil && !mat.Equal(top.Vectors, FirstColumns(got.Vectors, len(top.Values))) {
				t.Errorf("%s, n = %d: the pairs above %g differ", name, n, floor)
			}
		}
	}
}

func TestSVDRecoversKnownFactors(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {1, 7}, {2, 2}, {9, 4}, {33, 33}, {45, 170}, {170, 45}} {
		rows, cols := shape[0], shape[1]
		k := min(rows, cols)
		for name, values := range map[string][]float64{
			"even":       sequence(k, func(i float64) float64 { return float64(k) - i }),
			"equal":      sequence(k, func(float64) float64 { return 3 }),
			"graded":     sequence(k, func(i float64) float64 { return math.Pow(1e-12, i/float64(k)) }),
			"steps":      sequence(k, func(i float64) float64 { return math.Pow(0.0105357, math.Floor(i/8)) }),
			"deficient":  sequence((k+1)/2, func(i float64) float64 { return math.Pow(0.5, i) }),
			"rank one":   {2},
			"huge scale": sequence(k, func(i float64) float64 { return 1e300 / (1 + i*i*i) }),
			"tiny scale": sequence(k, func(i float64) float64 { return 1e-290 / (1 + i*i*i) }),
		} {
			x := Product(ScaledColumns(orthonormal(rows, len(values), 1), values), orthonormal(cols, len(values), 2).T())
			got, err := SVD(x)
			if err != nil || len(got.Values) != len(values) {
				t.Errorf("%s %v: rank %d, want %d (%v)", name, shape, len(got.Values), len(values), err)
				continue
			}
			miss := floats.Distance(got.Values, values, math.Inf(1)) / values[0]
			residual := distance(x, Product(ScaledColumns(got.Left, got.Values), got.Right.T())) / values[0]
			if worst := max(skew(got.Left), skew(got.Right)); !(miss < 1e-13 && residual < 1e-13 && worst < 1e-11) {
				t.Errorf("%s %v: values off by %g, residual %g, skew %g", name, shape, miss, residual, worst)
			}
			floor := 0.3 * values[len(values)/2]
			above, _ := SVDAbove(x, floor)
			top, _ := PartialSVD(x, SVDSettings{Rank: 3})
			if !slices.Equal(above.Values, got.Values[:CountAbove(values, floor)]) || !slices.Equal(top.Values, got.Truncated(3).Values) {
				t.Errorf("%s %v: a partial SVD differs", name, shape)
			}
		}
	}
}

func TestZeroAndNonFiniteInput(t *testing.T) {
	a := mat.NewDense(3, 3, nil)
	if f, err := SVD(a); err != nil || f.Values != nil {
		t.Errorf("the SVD of zero is %v, %v", f, err)
	}
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		a.Set(1, 1, bad)
		_, svdErr := SVD(a)
		if _, err := SymEigen(a); !errors.Is(err, errNotFinite) || !errors.Is(svdErr, errNotFinite) {
			t.Errorf("%v gives %v and %v", bad, err, svdErr)
		}
	}
}

func TestNormsSurviveExtremeScales(t *testing.T) {
	a := mat.NewDense(2, 4, []float64{3e200, 3e-200, 0, 3, 4e200, 4e-200, 0, -4})
	for _, norms := range [][]float64{ColumnNorms(a), RowNorms(Transposed(a))} {
		for i, want := range []float64{5e200, 5e-200, 0, 5} {
			if !(math.Abs(norms[i]-want) <= 1e-15*want) {
				t.Errorf("norm %d is %v, want %v", i, norms[i], want)
			}
		}
	}
}

func TestLargeSVDIgnoresThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x := Gaussian(700, 750, 1)
	alone, _ := SVD(x)
	runtime.GOMAXPROCS(5)
	shared, _ := SVD(x)
	if !mat.Equal(alone.Left, shared.Left) || !mat.Equal(alone.Right, shared.Right) {
		t.Error("1 and 5 threads give different vectors")
	}
	if worst := skew(alone.Right); worst > 1e-11 {
		t.Errorf("skew %g", worst)
	}
}

func TestTopEigenFindsRepeatedAndClusteredValues(t *testing.T) {
	values := sequence(300, func(i float64) float64 { return min(1, 1.05-i/100) }) // six ones, down to −1.94
	a := withSpectrum(values)
	multiply := func(dst, block *mat.Dense) { dst.Mul(a, block) }
	for _, k := range []int{1, 9, 200} {
		top, converged, err := TopEigen(t.Context(), 300, k, multiply, TopSettings{})
		if err != nil || !converged || !floats.EqualApprox(top.Values, values[:k], 1e-10) ||
			distance(Product(a, top.Vectors), ScaledColumns(top.Vectors, top.Values)) > 1e-7 {
			t.Errorf("k = %d: %v, converged %v, %v", k, top.Values, converged, err)
		}
	}
	if _, converged, _ := TopEigen(t.Context(), 300, 9, multiply, TopSettings{MaxIterations: 2}); converged {
		t.Error("two products claim convergence")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := TopEigen(ctx, 300, 9, multiply, TopSettings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gives %v", err)
	}
}

func BenchmarkSymEigen(b *testing.B) {
	for _, n := range []int{24, 60, 400, 640, 1500} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			a, work := View(Gram(Gaussian(n, 2*n, 1))), &EigenWork[float64]{}
			for b.Loop() {
				if _, _, err := Diagonalise(work, a, Above(0)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkSVD(b *testing.B) {
	for _, shape := range [][2]int{{60, 300}, {400, 1813}, {2016, 640}, {64, 100_000}} {
		b.Run(fmt.Sprint(shape), func(b *testing.B) {
			x := Gaussian(shape[0], shape[1], 1)
			for b.Loop() {
				if _, err := SVD(x); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestSketchedSVDFindsTheLeadingFactors(t *testing.T) {
	values := sequence(90, func(i float64) float64 { return math.Pow(0.7, i) })
	x := Product(ScaledColumns(orthonormal(90, 90, 1), values), orthonormal(120, 90, 2).T())
	got, err := SketchedSVD(x, SVDSettings{Rank: 10})
	if err != nil || !floats.EqualApprox(got.Values, values[:10], 1e-9) || skew(got.Left) > 1e-11 ||
		distance(Product(x.T(), got.Left), ScaledColumns(got.Right, got.Values)) > 1e-12 {
		t.Errorf("values %v, %v", got.Values, err)
	}
}
