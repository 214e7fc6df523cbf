package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/floats"
)

// onEveryKernel runs a test with this processor's assembly, without AVX-512, and without any.
func onEveryKernel(t *testing.T, test func(*testing.T)) {
	t.Run("native", test)
	defer func(tile, vector, wide bool) { tileSIMD, vectorSIMD, wideSIMD = tile, vector, wide }(tileSIMD, vectorSIMD, wideSIMD)
	if wideSIMD {
		wideSIMD = false
		t.Run("AVX2", test)
	}
	tileSIMD, vectorSIMD = false, false
	t.Run("portable", test)
}

func TestAVX512ChangesNoProduct(t *testing.T) {
	if !wideSIMD {
		t.Skip("the processor lacks AVX-512")
	}
	defer func() { wideSIMD = true }()
	random := rand.New(rand.NewPCG(5, 6))
	a, b := randomMatrix[float32](random, 37, 301, false), randomMatrix[float32](random, 301, 115, false)
	var results [2][]float32
	for i := range results {
		wideSIMD = i == 0
		mapped := NewMatrix[float32](a.Rows, b.Cols)
		NewAffine(Clone[float32](b.T()), false).Apply(mapped, a, false)
		results[i] = append(mapped.Data, Product(a, b).Data...)
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("the products differ")
	}
}

func randomVector[F Float](random *rand.Rand, n int) []F {
	x := make([]F, n)
	for i := range x {
		x[i] = F(2*random.Float64() - 1)
	}
	return x
}

// randomMatrix has a padded stride, and no entry after its last.
func randomMatrix[F Float](random *rand.Rand, rows, cols int, transposed bool) Matrix[F] {
	if transposed {
		return randomMatrix[F](random, cols, rows, false).T()
	}
	stride := max(1, cols+random.IntN(4))
	return Matrix[F]{Rows: rows, Cols: cols, Stride: stride, Data: randomVector[F](random, max(0, (rows-1)*stride+cols))}
}

func widened[F Float](x []F) []float64 {
	wide := make([]float64, len(x))
	for i, v := range x {
		wide[i] = float64(v)
	}
	return wide
}

func rounding[F Float]() float64 { return map[int]float64{4: 1e-6, 8: 1e-14}[SizeOf[F]()] }

func checkProducts[F Float](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	shapes := [][3]int{{1, 1, 1}, {6, 8, 4}, {5, 3, 0}, {131, 140, 70}, {13, 290, 515}, {2030, 9, 5}, {7, 2035, 600}, {2020, 2021, 1}}
	for range 150 {
		shapes = append(shapes, [3]int{1 + random.IntN(40), 1 + random.IntN(40), 1 + random.IntN(40)})
	}
	flag := map[bool]blas.Transpose{false: blas.NoTrans, true: blas.Trans}
	for index, shape := range shapes {
		m, n, k := shape[0], shape[1], shape[2]
		for variant := range 4 {
			if m*n > 1e6 && variant%3 == 0 {
				continue
			}
			a, b := randomMatrix[F](random, m, k, variant&1 > 0), randomMatrix[F](random, k, n, variant&2 > 0)
			c, part := randomMatrix[F](random, m, n, false), Part((index+variant)%3)
			alpha, beta := F(1-3*random.IntN(2)), F(random.IntN(3))/2
			before, want := widened(c.Data), widened(c.Data)
			gonum.Implementation{}.Dgemm(flag[a.transposed], flag[b.transposed], m, n, k, float64(alpha),
				append(widened(a.Data), make([]float64, 64)...), a.Stride, append(widened(b.Data), make([]float64, 64)...), b.Stride, float64(beta), want, c.Stride)
			for place := range want {
				if i, j := place/c.Stride, place%c.Stride; part == Upper && j < i || part == Lower && j > i {
					want[place] = before[place]
				} else if beta == 0 && j < n {
					c.Data[place] = F(math.NaN())
				}
			}
			GemmPart(part, c, alpha, a, b, beta)
			allowed := rounding[F]() * float64(k+1)
			for place, got := range c.Data {
				if !(math.Abs(float64(got)-want[place]) <= allowed) {
					t.Fatalf("shape %v, variant %d, part %d, beta %v: entry %d is %v, want %v", shape, variant, part, beta, place, got, want[place])
				}
			}
		}
	}
}

func TestProductsMatchGonum(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		checkProducts[float64](t)
		checkProducts[float32](t)
	})
}

func TestPackedProductsMatchGemm(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(9, 10))
		var packed Packed[float32]
		for trial := range 60 {
			m, n, k, add := 1+random.IntN(20), 1+random.IntN(150), 1+random.IntN(1100), trial%2
			a, b := randomMatrix[float32](random, m, k, false), randomMatrix[float32](random, k, n, trial%3 == 0)
			got := randomMatrix[float32](random, m, n, false)
			want := got
			want.Data = slices.Clone(got.Data)
			Gemm(want, 1, a, b, float32(add))
			packed.Pack(b)
			MultiplyPacked(got, a, &packed, add == 1)
			if !floats.EqualApprox(widened(got.Data), widened(want.Data), 1e-4) {
				t.Fatalf("%d × %d × %d differs", m, n, k)
			}
		}
	})
}

func TestActivationsMatchTheirDefinitions(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(11, 12))
		for n := 1; n < 200; n++ {
			x := randomVector[float32](random, n)
			Scale(x, []float32{1, 8, 1e4}[n%3], x)
			activated, terms := slices.Clone(x), slices.Clone(x)
			GELU(activated)
			sum, exponents := SoftmaxTerms(terms), widened(x)
			floats.Scale(math.Ln2, exponents)
			for i, v := range widened(x) {
				if want := v * math.Erfc(-v/math.Sqrt2) / 2; !(math.Abs(float64(activated[i])-want) < 3e-7*max(1, v)) {
					t.Fatalf("GELU(%v) = %v, want %v", v, activated[i], want)
				}
				if got, want := float64(terms[i])/sum, math.Exp(exponents[i]-floats.LogSumExp(exponents)); !(math.Abs(got-want) < 2e-6*want+1e-17) {
					t.Fatalf("the softmax of entry %d of %d is %v, want %v", i, n, got, want)
				}
			}
		}
	})
}

func TestProductIgnoresThreadCount(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	random := rand.New(rand.NewPCG(3, 4))
	a, b := randomMatrix[float64](random, 203, 611, true), randomMatrix[float64](random, 611, 157, false)
	var results [][]float64
	for _, threads := range []int{1, 7} {
		runtime.GOMAXPROCS(threads)
		c := NewMatrix[float64](203, 157)
		Gemm(c, 1, a, b, 0)
		results = append(results, c.Data)
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("1 and 7 threads give different products")
	}
}

func TestShortDataNeverReachesAssembly(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a matrix one entry short was accepted")
		}
	}()
	a := NewMatrix[float64](12, 16)
	a.Data = a.Data[:len(a.Data)-1]
	Gemm(NewMatrix[float64](12, 16), 1, a, NewMatrix[float64](16, 16), 0)
}

func checkVectors[F Float](t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for n := range 75 {
		x, y, dst := randomVector[F](random, n), randomVector[F](random, n), make([]F, n)
		near := func(name string, got, want float64) {
			if !(math.Abs(got-want) <= rounding[F]()*float64(n)) {
				t.Fatalf("%s of %d entries gives %v, want %v", name, n, got, want)
			}
		}
		entries := func(name string, want func(x, y float64) float64) {
			for i := range dst {
				near(name, float64(dst[i]), want(float64(x[i]), float64(y[i])))
			}
		}
		sum := func(name string, got float64, term func(x, y float64) float64) {
			var want float64
			for i := range x {
				want += term(float64(x[i]), float64(y[i]))
			}
			near(name, got, want)
		}
		Scale(dst, 3, x)
		entries("Scale", func(x, _ float64) float64 { return 3 * x })
		AddScaled(dst, y, -2, x)
		entries("AddScaled", func(x, y float64) float64 { return y - 2*x })
		Multiply(dst, x, y)
		entries("Multiply", func(x, y float64) float64 { return x * y })
		DivideShifted(dst, x, y, 1, 3.5)
		entries("DivideShifted", func(x, y float64) float64 { return x / (y + 2.5) })
		copy(dst, y)
		Rotate(slices.Clone(x), dst, 0.5, 2)
		entries("Rotate", func(x, y float64) float64 { return y/2 - 2*x })
		copy(dst, x)
		Rotate(dst, slices.Clone(y), 0.5, 2)
		entries("Rotate", func(x, y float64) float64 { return x/2 + 2*y })
		Clamp(dst, x, 0.25)
		entries("Clamp", func(x, _ float64) float64 { return max(-0.25, min(0.25, x)) })
		Multiply(dst, x, x)
		Sqrt(dst)
		entries("Sqrt", func(x, _ float64) float64 { return math.Abs(x) })
		sum("SumAbs", SumAbs(x), func(x, _ float64) float64 { return math.Abs(x) })
		sum("Dot", Dot(x, y), func(x, y float64) float64 { return x * y })
		first, second, third := PoleSums(x, y, 1, 3.5)
		for power, got := range []float64{first, second, third} {
			sum("PoleSums", got, func(x, y float64) float64 { return x * x / math.Pow(y+2.5, float64(power+1)) })
		}
	}
}

func TestVectorRoutines(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		checkVectors[float64](t)
		checkVectors[float32](t)
	})
}

func TestUpdateAndMultiplyMatchesGonum(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		const n = 32
		random := rand.New(rand.NewPCG(7, 8))
		a := randomMatrix[float64](random, n, n, false)
		for i := range n {
			for j := range i {
				a.Row(j)[i] = a.Row(i)[j]
			}
		}
		v, w, u := randomVector[float64](random, n), randomVector[float64](random, n), randomVector[float64](random, n)
		updated, want, got := slices.Clone(a.Data), make([]float64, n), make([]float64, n)
		gonum.Implementation{}.Dsyr2(blas.Lower, n, -1, v, 1, w, 1, updated, a.Stride)
		gonum.Implementation{}.Dsymv(blas.Lower, n, 1, updated, a.Stride, u, 1, 0, want, 1)
		UpdateAndMultiply(a, 0, 16, v, w, u, got)
		UpdateAndMultiply(a, 16, n, v, w, u, got)
		for i := range n {
			if math.Abs(got[i]-want[i]) > 1e-13 || math.Abs(a.Row(i)[i/2]-updated[i*a.Stride+i/2]) > 1e-14 {
				t.Fatalf("row %d differs", i)
			}
		}
	})
}

func benchmarkProducts[F Float](b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, shape := range [][3]int{{32, 32, 32}, {400, 400, 400}, {1024, 1024, 1024}, {1813, 400, 400}, {400, 400, 1813}, {20000, 16, 400}} {
		for variant, name := range []string{"NN", "TN", "NT"} {
			m, n, k := shape[0], shape[1], shape[2]
			b.Run(fmt.Sprintf("%dx%dx%d/%s", m, n, k, name), func(b *testing.B) {
				left, right := randomMatrix[F](random, m, k, variant == 1), randomMatrix[F](random, k, n, variant == 2)
				c := NewMatrix[F](m, n)
				for b.Loop() {
					Gemm(c, 1, left, right, 0)
				}
				b.ReportMetric(2*float64(m*n*k*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}

func BenchmarkFloat64(b *testing.B) { benchmarkProducts[float64](b) }
func BenchmarkFloat32(b *testing.B) { benchmarkProducts[float32](b) }
