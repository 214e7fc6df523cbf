package saliency_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/features/saliency"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mapOf(t testing.TB, img *features.Image, priors bool) *heatmap.Map {
	t.Helper()
	salience, err := saliency.NewScene(img).Saliency(t.Context(), priors)
	must(t, err)
	rendered, err := heatmap.New(salience, img, 0)
	must(t, err)
	return rendered
}

func paint(width, height int, color func(x, y int) []float32) *features.Image {
	img := features.NewImage(width, height, len(color(0, 0)))
	for i := range width * height {
		for c, v := range color(i%width, i/width) {
			img.Planes[c][i] = v
		}
	}
	return img
}

func TestTheOddThingStandsOut(t *testing.T) {
	noise := rand.New(rand.NewPCG(1, 2))
	red, green, gray := []float32{0.8, 0.2, 0.2}, []float32{0.2, 0.5, 0.2}, []float32{0.5, 0.5, 0.5}
	either := func(first bool, a, b []float32) []float32 {
		if first {
			return a
		}
		return b
	}
	for name, c := range map[string]struct {
		odd   image.Rectangle
		color func(x, y int, odd bool) []float32
	}{
		"small square": {image.Rect(50, 150, 70, 170), func(_, _ int, odd bool) []float32 { return either(odd, red, green) }},
		"large square": {image.Rect(160, 32, 272, 144), func(_, _ int, odd bool) []float32 { return either(odd, red, green) }},
		"grey blob in noise": {image.Rect(200, 60, 250, 110), func(_, _ int, odd bool) []float32 {
			return []float32{either(odd, red, green)[0] + 0.1*noise.Float32()}
		}},
		"red among green dots": {image.Rect(210, 50, 230, 70), func(x, y int, odd bool) []float32 {
			return either((x+30)%40 < 20 && (y+30)%40 < 20, either(odd, red, green), gray)
		}},
		"turned stripes": {image.Rect(60, 100, 110, 150), func(x, y int, odd bool) []float32 {
			return either(odd && y%10 < 5 || !odd && x%10 < 5, []float32{0.2}, []float32{0.8})
		}},
	} {
		img := paint(320, 240, func(x, y int) []float32 { return c.color(x, y, image.Pt(x, y).In(c.odd)) })
		mask := paint(320, 240, func(x, y int) []float32 { return either(image.Pt(x, y).In(c.odd), []float32{1}, []float32{0}) })
		for _, priors := range []bool{false, true} {
			accuracy, err := heatmap.CompareMask(mapOf(t, img, priors).Gray, mask)
			must(t, err)
			t.Log(name, priors, accuracy)
			if accuracy.AUC < 0.95 {
				t.Errorf("%s, priors %v: AUC %.3f", name, priors, accuracy.AUC)
			}
		}
	}
}

func TestFlatPicturesOfAnySizeGiveBlackMaps(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 3}, {1, 900}, {5000, 2}, {333, 211}} {
		for _, color := range [][]float32{{0}, {0.37}, {-3}, {0.9, 0.1, 0.3}} {
			rendered := mapOf(t, paint(size.X, size.Y, func(_, _ int) []float32 { return color }), true)
			if rendered.Rect.Max != size || slices.Max(rendered.Pix) != 0 || slices.Max(rendered.Mask().Pix) != 0 {
				t.Errorf("%v of %v gives %v with a peak of %d", size, color, rendered.Rect, slices.Max(rendered.Pix))
			}
		}
	}
}

func TestTinyAndThinPicturesWork(t *testing.T) {
	for _, size := range []image.Point{{9, 7}, {1, 60}, {2000, 1}} {
		spot := size.Div(2)
		img := features.NewImage(size.X, size.Y, 1)
		img.Planes[0][spot.Y*size.X+spot.X] = 1
		peak, _ := mapOf(t, img, true).Peak()
		if miss := peak.Sub(spot); !miss.In(image.Rect(-2-size.X/200, -2, 3+size.X/200, 3)) {
			t.Errorf("%v: the map peaks %v from the spot", size, miss)
		}
	}
}

func TestPixelScaleDoesNotMatter(t *testing.T) {
	img, err := features.ReadImage("../../testdata/scenes/rocket.jpg")
	must(t, err)
	want, err := saliency.NewScene(img).Saliency(t.Context(), true)
	must(t, err)
	for _, scale := range []float32{1.0 / 16, 255} {
		scaled := paint(img.Width, img.Height, func(x, y int) []float32 {
			i := y*img.Width + x
			return []float32{scale * img.Planes[0][i], scale * img.Planes[1][i], scale * img.Planes[2][i]}
		})
		got, err := saliency.NewScene(scaled).Saliency(t.Context(), true)
		must(t, err)
		if !mat.EqualApprox(got, want, 0.005*mat.Max(want)) {
			t.Errorf("pixels times %v give another map", scale)
		}
	}
}

func TestErrorsHoldPartOfTheDataAtAnyLambda(t *testing.T) {
	img, err := features.ReadImage("../../testdata/scenes/clock.jpg")
	must(t, err)
	x := saliency.NewScene(img).Layout()
	for _, lambda := range []float64{1e-9, 1e300} {
		scores, err := saliency.Errors(t.Context(), x, lambda)
		must(t, err)
		if share := floats.Norm(scores, 2) / mat.Norm(x, 2); share < 0.05 || share > 1.01 {
			t.Errorf("at lambda %g the error holds %g of the data", lambda, share)
		}
	}
}

func BenchmarkSaliency(b *testing.B) {
	photo, err := features.ReadImage("../../testdata/scenes/coffee.jpg")
	must(b, err)
	for name, img := range map[string]*features.Image{
		"small": photo.Resize(500, 375), "large": photo.Resize(4000, 3000), "tall": photo.Resize(300, 2000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mapOf(b, img, true)
			}
		})
	}
}

func Example() {
	img := features.NewImage(200, 100, 1)
	for y := 20; y < 30; y++ {
		for x := 140; x < 150; x++ {
			img.Planes[0][y*img.Width+x] = 1
		}
	}
	salience, err := saliency.NewScene(img).Saliency(context.Background(), true)
	if err != nil {
		log.Fatal(err)
	}
	rendered, err := heatmap.New(salience, img, 0)
	if err != nil {
		log.Fatal(err)
	}
	peak, _ := rendered.Peak()
	// The map has a value for about every 4 pixels of this picture.
	fmt.Println(peak.In(image.Rect(140, 20, 150, 30).Inset(-2)))
	// Output: true
}
