package heatmap_test

import (
	"image"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
)

func TestMapsOnAGivenScale(t *testing.T) {
	m, err := heatmap.New(mat.NewDense(1, 5, []float64{-1, 1, 3, 6, 9}), features.NewImage(5, 1, 1), 5)
	must(t, err)
	if peak, _ := m.Peak(); !slices.Equal(m.Pix, []uint8{0, 51, 153, 255, 255}) || peak != image.Pt(4, 0) {
		t.Errorf("the map is %v, with its peak at %v", m.Pix, peak)
	}
	for value, want := range map[float64][]uint8{0: {0, 255, 255, 255, 255}, 3: {0, 0, 0, 255, 255}, 9: make([]uint8, 5)} {
		if got := m.MaskAbove(value).Pix; !slices.Equal(got, want) {
			t.Errorf("the mask above %v is %v", value, got)
		}
	}
}

func TestRefinedMasksFollowEdges(t *testing.T) {
	// The edges of the rectangle cross the patches, which are 8 pixels a side.
	object, values := image.Rect(27, 19, 70, 53), mat.NewDense(10, 12, nil)
	img := features.NewImage(96, 80, 1)
	for i := range img.Planes[0] {
		if x, y := i%96, i/96; image.Pt(x, y).In(object) {
			img.Planes[0][i] = 0.01
			values.Set(y/8, x/8, values.At(y/8, x/8)+1)
		}
	}
	mistakes := func(values *mat.Dense) (count int) {
		m, err := heatmap.New(values, img, 0)
		must(t, err)
		for i, v := range m.Mask().Pix {
			if (v > 0) != (img.Planes[0][i] > 0) {
				count++
			}
		}
		return count
	}
	refined, err := heatmap.Refine(values, img)
	must(t, err)
	if before, after := mistakes(values), mistakes(refined); before < 20 || after > 0 {
		t.Errorf("%d pixels are wrong, and %d without refining", after, before)
	}
	flat, err := heatmap.Refine(mat.NewDense(1, 2, []float64{-3, -3}), img)
	if err != nil || math.Abs(mat.Min(flat)+3) > 1e-4 || math.Abs(mat.Max(flat)+3) > 1e-4 {
		t.Errorf("a constant is not kept (%v)", err)
	}
}
