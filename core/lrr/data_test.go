package lrr

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

// The optima are those of independent solvers in NumPy; LRR's agree with inexact ALM.
func TestKnownOptimaOfFaces(t *testing.T) {
	rounding := map[string]float64{"lrr": 2e-7, "lrr-psd": 3e-6} // of the figures below
	for _, c := range []struct {
		file, variable   string
		lambda, lrr, psd float64
		rank             int
	}{
		{"yale-caltech-X.npy", "", 0.2, 288.0777, 290.44, 242},
		{"yaleb10.mat", "obj.X", 0.18, 232.6743, 232.871, 135},
	} {
		x := must(dataset.ReadMatrix(t.Context(), testenv.Data(t, "matrices/"+c.file), c.variable))
		for name, want := range map[string]float64{"lrr": c.lrr, "lrr-psd": c.psd} {
			fit := must(solvers[name](t.Context(), x, Settings{Lambda: c.lambda}))
			z, factors := must(fit.Z()), must(fit.Factors())
			nuclear := floats.Sum(must(linalg.SVDAbove(z, 1e-9)).Values)
			objective := nuclear + c.lambda*floats.Sum(linalg.ColumnNorms(fit.Residual))
			infeasible := distance(x, sum(term{1, linalg.Product(x, z)}, term{1, fit.Residual}))
			if !fit.Converged || math.Abs(objective/want-1) > fit.Gap+rounding[name] || infeasible > 1e-6 {
				t.Errorf("%s on %s: objective %v at gap %g, want %v; X − XZ − E is %g", name, c.file, objective, fit.Gap, want, infeasible)
			}
			if name == "lrr" && factors.Rank() != c.rank {
				t.Errorf("%s: rank %d, want %d", c.file, factors.Rank(), c.rank)
			}
			if name == "lrr-psd" && (!mat.Equal(z, z.T()) || floats.Min(must(linalg.SymEigenvalues(z))) < -1e-12) {
				t.Errorf("%s: Z is not symmetric PSD", c.file)
			}
		}
	}
}

func TestPSDConvergesOnEveryMotionSequence(t *testing.T) {
	lambdas := []float64{4}
	if testenv.IsFull() {
		lambdas = []float64{4, 40, 400}
	}
	files := must(dataset.FindTracks(testenv.Data(t, "hopkins155")))
	if len(files) < 155 {
		t.Fatalf("only %d sequences", len(files))
	}
	for _, lambda := range lambdas {
		most := 0
		for _, file := range files {
			tracks := must(dataset.ReadTracks(t.Context(), file, dataset.Options{})).X
			_, n := tracks.Dims()
			var x mat.Dense
			x.Stack(tracks, mat.NewDense(1, n, slices.Repeat([]float64{1}, n)))
			fit := must(SolvePSD(t.Context(), &x, Settings{Lambda: lambda}))
			if most = max(most, fit.Iterations); !fit.Converged {
				t.Errorf("%s at %g: gap %g", file, lambda, fit.Gap)
			}
		}
		t.Logf("λ = %g: at most %d iterations", lambda, most)
	}
}

// benchmarkData has 10 noisy subspaces, and a tenth of outliers.
func benchmarkData(features, samples int) *mat.Dense {
	dimension := max(1, min(features, samples)/40)
	data := must(synth.Subspaces(synth.Settings{
		Features: features, Subspaces: 10, Dimension: dimension, PerSubspace: samples * 9 / 100,
		Outliers: samples / 10, Noise: 0.2,
	}))
	return data.X
}

func benchmark(b *testing.B, solve solver, features, samples int) {
	x := benchmarkData(features, samples)
	lambda := 5 * math.Sqrt(float64(samples)) / floats.Sum(linalg.ColumnNorms(x))
	runtime.GC()
	for b.Loop() {
		fit := must(solve(b.Context(), x, Settings{Lambda: lambda}))
		b.ReportMetric(float64(fit.Iterations), "iterations")
		b.ReportMetric(float64(must(fit.Factors()).Rank()), "rank")
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, shape := range [][2]int{{24, 300}, {60, 400}, {400, 2000}, {2000, 600}, {100, 20_000}} {
		for _, name := range []string{"lrr", "lrr-psd"} {
			b.Run(fmt.Sprintf("%s/%dx%d", name, shape[0], shape[1]), func(b *testing.B) { benchmark(b, solvers[name], shape[0], shape[1]) })
		}
	}
}

func BenchmarkScale(b *testing.B) {
	for _, shape := range [][2]int{{400, 10_000}, {400, 100_000}, {2000, 2000}} {
		b.Run(fmt.Sprintf("%dx%d", shape[0], shape[1]), func(b *testing.B) { benchmark(b, Solve, shape[0], shape[1]) })
	}
}
