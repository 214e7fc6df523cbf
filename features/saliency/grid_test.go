package saliency_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features/saliency"
)

// twoKinds has one of two orthogonal columns for each patch.
func twoKinds(kinds ...int) *mat.Dense {
	x := mat.NewDense(2, len(kinds), nil)
	for i, kind := range kinds {
		x.Set(kind, i, 1)
	}
	return x
}

func TestBorderErrorsHaveTheirClosedForm(t *testing.T) {
	got, err := saliency.BorderErrors(twoKinds(
		0, 0, 0, 0,
		0, 1, 0, 0,
		0, 1, 0, 0,
	), 4)
	must(t, err)
	// A side with m copies of a patch leaves 1/(m+1) of it.
	background, object := 1.0/5+3.0/4, 3+1.0/2
	want := slices.Repeat([]float64{background}, 12)
	want[5], want[9] = object, object
	if !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %.3f, want %.3f", got, want)
	}
}

func TestDiffuseSharesScoresWithinAKind(t *testing.T) {
	x := twoKinds(0, 0, 0, 1, 1, 1)
	got, err := saliency.Diffuse(x, []float64{0, 0, 0, 1, 0, 0})
	must(t, err)
	// Among three equal patches, the two others get a/(2−a) of the first one's score.
	if share := 0.9 / 1.1; slices.Max(got[:3]) > 0.01 || got[3] != 1 || math.Abs(got[4]-share) > 0.01 {
		t.Errorf("got %.3f", got)
	}
	if got, err := saliency.Diffuse(x, []float64{2, 2, 2, 2, 2, 2}); err != nil || slices.Max(got) != 0 {
		t.Errorf("equal scores give %v, %v", got, err)
	}
}
