package examples_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

const (
	almInLua = "alm:lambda=0.2,tol=1e-8"
	almInGo  = "lrr:solver=alm,lambda=0.2,tol=1e-8"
)

// subspaces returns d × n noisy samples, a tenth of them outliers. Their
// largest entry is 1, so that the Go solver does not rescale them.
func subspaces(t testing.TB, d, n int) *mat.Dense {
	t.Helper()
	data, err := synth.Subspaces(synth.Settings{
		Features: d, Subspaces: 3, Dimension: 3, PerSubspace: 3 * n / 10, Outliers: n / 10, Noise: 0.05, Seed: 1,
	})
	if err != nil {
		t.Fatal(err)
	}
	data.X.Scale(1/linalg.MaxAbs(data.X), data.X)
	return data.X
}

func TestALMInLuaTakesTheStepsOfGo(t *testing.T) {
	registry, x := load(t, "plugins/alm"), subspaces(t, 20, 60)
	got, want := fit(t, registry, almInLua, x), fit(t, registry, almInGo, x)
	if !got.Converged || got.Iterations != want.Iterations || !mat.EqualApprox(got.Coefficients, want.Coefficients, 1e-7) {
		t.Errorf("Lua took %d iterations to %v, and Go %d to %v", got.Iterations, got.Objective, want.Iterations, want.Objective)
	}
	if certified := fit(t, registry, "lrr:lambda=0.2,tol=1e-9", x); math.Abs(got.Objective/certified.Objective-1) > 1e-4 {
		t.Errorf("the objective is %v, and the optimum %v", got.Objective, certified.Objective)
	}
}

// BenchmarkALM reports the time of ALM in Lua over that of ALM in Go.
func BenchmarkALM(b *testing.B) {
	registry := load(b, "plugins/alm")
	for _, size := range [][2]int{{20, 60}, {50, 4000}, {2000, 100}, {200, 1000}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			x, spent := subspaces(b, size[0], size[1]), map[string]time.Duration{}
			for b.Loop() {
				for _, choice := range []string{almInLua, almInGo} {
					start := time.Now()
					fit(b, registry, choice, x)
					spent[choice] += time.Since(start)
				}
			}
			b.ReportMetric(spent[almInGo].Seconds()/float64(b.N), "go-s")
			b.ReportMetric(float64(spent[almInLua])/float64(spent[almInGo]), "lua/go")
		})
	}
}
