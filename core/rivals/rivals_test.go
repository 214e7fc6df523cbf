package rivals

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/synth"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

var methods = map[string]func(context.Context, *mat.Dense) (*core.Fit, error){
	"pca":    func(ctx context.Context, x *mat.Dense) (*core.Fit, error) { return PCA(ctx, x, 0) },
	"rpca1":  func(ctx context.Context, x *mat.Dense) (*core.Fit, error) { return RPCA1(ctx, x, RPCASettings{}) },
	"rpca21": func(ctx context.Context, x *mat.Dense) (*core.Fit, error) { return RPCA21(ctx, x, RPCASettings{}) },
	"ssc":    func(ctx context.Context, x *mat.Dense) (*core.Fit, error) { return SSC(ctx, x, SSCSettings{}) },
	"ensc": func(ctx context.Context, x *mat.Dense) (*core.Fit, error) {
		return ElasticNet(ctx, x, ElasticNetSettings{})
	},
	"linear": Linear,
	"gaussian": func(ctx context.Context, x *mat.Dense) (*core.Fit, error) {
		return Gaussian(ctx, x, GaussianSettings{})
	},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ripples is a matrix that NumPy builds from the same formula.
func ripples() *mat.Dense {
	x := mat.NewDense(12, 30, nil)
	x.Apply(func(i, j int, _ float64) float64 {
		return math.Sin(0.37*float64(i*i) + 0.11*float64(j*j) + float64(i*j))
	}, x)
	return x
}

func times(factor float64, x *mat.Dense) *mat.Dense {
	var scaled mat.Dense
	scaled.Scale(factor, x)
	return &scaled
}

func TestDefaultsIgnoreScale(t *testing.T) {
	x := must(synth.Subspaces(synth.Settings{Features: 20, Subspaces: 2, Dimension: 2, PerSubspace: 20, Outliers: 4, Noise: 0.05})).X
	for name, method := range methods {
		want := must(must(method(t.Context(), x)).Z())
		for _, factor := range []float64{255, 1e-170, 1e170} {
			if got := must(must(method(t.Context(), times(factor, x))).Z()); !mat.EqualApprox(got, want, 1e-7) {
				t.Errorf("%s: scaling by %g changes Z", name, factor)
			}
		}
	}
}

func TestAwkwardDataGivesFiniteFits(t *testing.T) {
	for shape, x := range map[string]*mat.Dense{
		"one feature":      mat.NewDense(1, 3, []float64{1, 2, -3}),
		"copies":           mat.NewDense(2, 3, []float64{1, 1, 1, 2, 2, 2}),
		"one among blanks": mat.NewDense(2, 3, []float64{0, 1, 0, 0, 2, 0}),
		"orthogonal":       mat.NewDense(3, 2, []float64{1, 0, 0, 1, 0, 0}),
		"a view":           ripples().Slice(1, 9, 2, 20).(*mat.Dense),
	} {
		before := mat.DenseCopyOf(x)
		for name, method := range methods {
			fit, err := method(t.Context(), x)
			if err != nil {
				t.Errorf("%s on %s: %v", name, shape, err)
			} else if !fit.Converged || fit.Method != name || !mat.Equal(x, before) || !linalg.IsFinite(must(fit.Z())) ||
				math.IsNaN(floats.Sum(fit.Scores)+fit.Objective+fit.Gap+fit.Lambda) {
				t.Errorf("%s on %s: %+v", name, shape, fit)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, method := range methods {
		if _, err := method(cancelled, ripples()); !errors.Is(err, context.Canceled) {
			t.Errorf("%s when cancelled: %v", name, err)
		}
		if _, err := method(t.Context(), mat.NewDense(1, 2, []float64{1, math.NaN()})); err == nil {
			t.Errorf("%s took NaN", name)
		}
	}
	cause := func(_ *core.Fit, err error) error { return err }
	many := mat.NewDense(1, 1<<20, nil)
	many.Set(0, 0, 1)
	for want, err := range map[string]error{
		"rank must be above 0":   cause(PCA(t.Context(), ripples(), -1)),
		"lambda must be above 0": cause(RPCA1(t.Context(), ripples(), RPCASettings{Lambda: math.NaN()})),
		"far too large or small": cause(SSC(t.Context(), ripples(), SSCSettings{Lambda: 1e300})),
		"landmarks=200":          cause(Gaussian(t.Context(), many, GaussianSettings{Landmarks: 1 << 20})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPCAMatchesNumPy(t *testing.T) {
	scores := must(PCA(t.Context(), ripples(), 4)).Scores
	if got := []float64{scores[0], scores[7], scores[29]}; !floats.EqualApprox(got, []float64{1.3191488800476254, 1.6063319394411002, 2.0347576440458}, 1e-10) {
		t.Errorf("distances %v", got)
	}
}

func TestPCAFindsTheRank(t *testing.T) {
	for _, noise := range []float64{0, 0.3} {
		data := must(synth.Subspaces(synth.Settings{Features: 60, Subspaces: 3, Dimension: 4, PerSubspace: 40, Noise: noise}))
		if rank := must(PCA(t.Context(), data.X, 0)).Coefficients.(*core.Factored).Rank(); rank != 12 {
			t.Errorf("at noise %v the rank is %d, want 12", noise, rank)
		}
	}
}

func TestPCADoesNotHideOutliersByDefault(t *testing.T) {
	data := must(synth.Subspaces(synth.Settings{Features: 60, Subspaces: 3, Dimension: 4, PerSubspace: 40, Outliers: 5, Noise: 0.02}))
	if scores := must(PCA(t.Context(), data.X, 0)).Scores; floats.Min(scores[120:]) <= floats.Max(scores[:120]) {
		t.Errorf("the outliers score %v", scores[120:])
	}
}

func TestKernelsMatchTheirFormulas(t *testing.T) {
	x := ripples()
	gram := linalg.Gram(x.T())
	if got := must(must(Linear(t.Context(), x)).Z()); !mat.EqualApprox(got, times(1/must(linalg.SpectralNorm(gram)), gram), 1e-12) {
		t.Error("the linear kernel is not XᵀX over its norm")
	}
	plane := linalg.Gaussian(2, 300, 1)
	for _, c := range []struct {
		x         *mat.Dense
		landmarks int
		tol       float64
	}{{x, 0, 1e-10}, {plane, 100, 1e-3}} {
		got := must(must(Gaussian(t.Context(), c.x, GaussianSettings{Sigma: 2, Landmarks: c.landmarks})).Z())
		var want mat.Dense
		want.Apply(func(i, j int, _ float64) float64 {
			distance := floats.Distance(mat.Col(nil, i, c.x), mat.Col(nil, j, c.x), 2)
			return math.Exp(-distance * distance / 8)
		}, got)
		if !mat.EqualApprox(got, &want, c.tol) {
			t.Errorf("with %d landmarks the Gaussian kernel is off by more than %v", c.landmarks, c.tol)
		}
	}
}

func BenchmarkMethods(b *testing.B) {
	for _, shape := range [][2]int{{50, 200}, {400, 2000}, {100, 10_000}, {4000, 300}} {
		x := must(synth.Subspaces(synth.Settings{
			Features: shape[0], Subspaces: 9, Dimension: 4, PerSubspace: shape[1] / 10, Outliers: shape[1] / 10, Noise: 0.2,
		})).X
		for name, method := range methods {
			b.Run(fmt.Sprintf("%s/%dx%d", name, shape[0], shape[1]), func(b *testing.B) {
				for b.Loop() {
					must(method(b.Context(), x))
				}
			})
		}
	}
}
