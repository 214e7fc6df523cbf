package features

import (
	"image"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Away from the borders, a ramp keeps its slope under any blur, and has no curvature.
func TestDerivativesOfARamp(t *testing.T) {
	const cells, slope = 15, 1.0 / 128
	ramp := NewImage(8*cells, 8*cells, 1)
	for i := range ramp.Planes[0] {
		ramp.Planes[0][i] = slope * float32(i%ramp.Width)
	}
	grid, err := Builtins().ExtractGrid(t.Context(), Chain{Text: "derivatives"}, image.Pt(cells, cells), ramp)
	if err != nil {
		t.Fatal(err)
	}
	var want []float64
	for range 3 {
		want = append(want, 59.5*slope, 56*slope, 63*slope)
	}
	for _, step := range []float64{slope, 2 * slope, 4 * slope, 8 * slope} {
		diagonal := math.Sqrt(step / math.Sqrt2)
		want = append(want, math.Sqrt(step), 0, diagonal, diagonal, 0, 0, 0, 0, 3*step, 0, 0, 0, 0)
	}
	if got := mat.Col(nil, cells*cells/2, grid.X); !floats.EqualApprox(got, want, 1e-3) {
		t.Errorf("got %.4f, want %.4f", got, want)
	}
}
