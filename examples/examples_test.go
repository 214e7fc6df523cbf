package examples_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/plugins"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// load returns a registry that holds the plugin in a folder.
func load(t testing.TB, folder string) *plugins.Registry {
	t.Helper()
	plugin, err := plugins.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	registry := plugins.NewRegistry()
	if problems := bind.LoadPlugin(t.Context(), registry, plugin); problems != nil {
		t.Fatal(problems)
	}
	return registry
}

func fit(t testing.TB, registry *plugins.Registry, choice string, x *mat.Dense) *core.Fit {
	t.Helper()
	method, chosen, err := registry.Methods.Choose(choice, nil)
	if err != nil {
		t.Fatal(err)
	}
	fitted, err := method.Fit(t.Context(), x, chosen.Options)
	if err != nil {
		t.Fatal(err)
	}
	return fitted
}

// ridge solves (XᵀX + λI) z = Xᵀb with gonum alone.
func ridge(t *testing.T, x, b mat.Matrix, lambda float64) *mat.Dense {
	var normal, right, z mat.Dense
	normal.Mul(x.T(), x)
	for i := range normal.RawMatrix().Rows {
		normal.Set(i, i, normal.At(i, i)+lambda)
	}
	right.Mul(x.T(), b)
	if err := z.Solve(&normal, &right); err != nil {
		t.Fatal(err)
	}
	return &z
}

func TestLSRIsRidgeRegression(t *testing.T) {
	registry := load(t, "plugins/lsr")
	for _, x := range []*mat.Dense{linalg.Gaussian(5, 9, 1), linalg.Gaussian(9, 5, 2)} {
		plain, hollow := ridge(t, x, x, 0.7), ridge(t, x, x, 0.7)
		for j := range hollow.RawMatrix().Cols {
			others := mat.DenseCopyOf(x)
			others.SetCol(j, make([]float64, others.RawMatrix().Rows))
			hollow.SetCol(j, ridge(t, others, x.ColView(j), 0.7).RawMatrix().Data)
		}
		for choice, z := range map[string]*mat.Dense{"lsr:lambda=0.7": plain, "lsr:lambda=0.7,zero-diagonal=true": hollow} {
			got, e := fit(t, registry, choice, x), mat.DenseCopyOf(x)
			linalg.AddProduct(e, -1, x, z)
			objective := math.Pow(e.Norm(2), 2) + 0.7*math.Pow(z.Norm(2), 2)
			if !mat.EqualApprox(got.Coefficients, z, 1e-10) || !mat.EqualApprox(got.Residual, e, 1e-10) || math.Abs(got.Objective-objective) > 1e-10 {
				t.Errorf("%s differs from the normal equations: objective %v, want %v", choice, got.Objective, objective)
			}
		}
	}
}

// Without an error term the least ‖Z‖* + ‖L‖* is the rank of X, since
// Z = VVᵀ attains it and X = XZ + LX puts the sum of the traces there.
func TestLatentLRRAttainsTheRank(t *testing.T) {
	const rank = 4
	registry := load(t, "plugins/latlrr")
	x := linalg.Product(linalg.Gaussian(30, rank, 1), linalg.Gaussian(rank, 50, 2))
	got := fit(t, registry, "latlrr:lambda=100,tol=1e-8", x)
	if !got.Converged || math.Abs(got.Objective-rank) > 1e-3 || got.Residual.Norm(2) > 1e-6 {
		t.Errorf("objective %v and ‖E‖ = %v", got.Objective, got.Residual.Norm(2))
	}

	// A spike costs a whole rank to explain, and here less as an error.
	spiked := mat.DenseCopyOf(x)
	spiked.Set(3, 7, x.At(3, 7)+5)
	got = fit(t, registry, "latlrr:lambda=0.05,tol=1e-8", spiked)
	if spike := got.Residual.At(3, 7); math.Abs(spike-5) > 0.05 || math.Abs(got.Objective-(rank+0.05*5)) > 0.02 {
		t.Errorf("the spike is %v and the objective %v", spike, got.Objective)
	}
}

func TestEdgesOfARamp(t *testing.T) {
	const side, across, down = 7, 0.1, 0.03
	ramp := features.NewImage(side, side, 1)
	for i := range ramp.Planes[0] {
		ramp.Planes[0][i] = across*float32(i%side) + down*float32(i/side)
	}
	got, err := load(t, "plugins/edges").Features().ExtractImages(t.Context(), features.Chain{Text: "edges:cells=2,cell=3"}, ramp)
	if err != nil {
		t.Fatal(err)
	}
	want := mat.NewDense(16, 1, nil)
	want.Apply(func(i, _ int, _ float64) float64 { return []float64{across, down, across + down, across - down}[i/4] }, want)
	if !mat.EqualApprox(got.X, want, 1e-6) {
		t.Errorf("got %v", mat.Formatted(got.X.T()))
	}
}
