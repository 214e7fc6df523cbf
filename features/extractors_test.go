package features_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
)

func columnOf(t testing.TB, chain string, img *features.Image) []float64 {
	t.Helper()
	got, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: chain}, img)
	if err != nil {
		t.Fatal(err)
	}
	return mat.Col(nil, 0, got.X)
}

func transformed(t testing.TB, chain string, x *mat.Dense) *mat.Dense {
	t.Helper()
	got, err := features.Builtins().Transform(t.Context(), features.Chain{Text: chain}, x)
	if err != nil {
		t.Fatal(err)
	}
	return got.X
}

func imageOf(width, height, channels int, pixel func(i, channel int) float32) *features.Image {
	img := features.NewImage(width, height, channels)
	for c, plane := range img.Planes {
		for i := range plane {
			plane[i] = pixel(i, c)
		}
	}
	return img
}

// pictureChains leaves out the networks, which have tests of their own.
func pictureChains() []string {
	chains := []string{"illumination"}
	for _, extractor := range features.Builtins().Extractors {
		if extractor.Name != "dino" && extractor.Name != "face" {
			chains = append(chains, extractor.Name)
		}
	}
	return chains
}

func TestStepsMatchTheirPythonPeers(t *testing.T) {
	text, err := os.ReadFile("testdata/extractors.json")
	if err != nil {
		t.Fatal(err)
	}
	var golden map[string][]float64
	if err := json.Unmarshal(text, &golden); err != nil {
		t.Fatal(err)
	}
	img := imageOf(24, 18, 3, func(i, c int) float32 { return float32(golden["rgb"][3*i+c] / 255) })
	for name, want := range golden {
		var got []float64
		if chain, found := strings.CutPrefix(name, "picture "); found {
			got = columnOf(t, chain, img)
		} else if chain, found := strings.CutPrefix(name, "matrix "); found {
			got = transformed(t, chain, mat.NewDense(5, 9, golden["matrix"])).RawMatrix().Data
		} else {
			continue
		}
		if len(got) != len(want) {
			t.Errorf("%s: %d values, want %d", name, len(got), len(want))
		} else if !floats.EqualApprox(got, want, 1e-5) {
			t.Errorf("%s: off by %g", name, floats.Distance(got, want, math.Inf(1)))
		}
	}
}

func TestFlatPicturesHaveNoTexture(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {3, 200}, {173, 91}} {
		for _, level := range []float32{0, 0.37, 4095} {
			img := imageOf(size[0], size[1], 3, func(int, int) float32 { return level })
			for _, chain := range []string{"hog", "patches", "illumination | hog", "pixels | center | unit", "illumination | center | unit"} {
				if column := columnOf(t, chain, img); floats.Norm(column, 2) != 0 {
					t.Errorf("%s finds %g in %v pixels of %v", chain, floats.Norm(column, 2), size, level)
				}
			}
			// No neighbour is darker, which is the last uniform pattern.
			if column := columnOf(t, "lbp:grid=1", img); math.Abs(column[57]-1) > 1e-9 {
				t.Errorf("lbp finds texture in %v pixels of %v", size, level)
			}
		}
	}
}

func TestPixelScaleDoesNotMatter(t *testing.T) {
	face, err := features.ReadImage("../testdata/faces/person1/01.png")
	if err != nil {
		t.Fatal(err)
	}
	// Away from 0 and 1, resizing clips at neither scale.
	scaled := func(by float32) *features.Image {
		return imageOf(face.Width, face.Height, 1, func(i, _ int) float32 { return by * (0.25 + face.Planes[0][i]/2) })
	}
	for _, chain := range pictureChains() {
		if !floats.EqualApprox(columnOf(t, chain+" | unit", scaled(1.0/16)), columnOf(t, chain+" | unit", scaled(256)), 1e-6) {
			t.Errorf("%s depends on the scale of the pixels", chain)
		}
	}
}

func TestHistogramSpansTheValuesThatThePicturesUse(t *testing.T) {
	for name, c := range map[string]struct{ black, white float32 }{
		"12 bits of 16": {0, 4095.0 / 65535}, "on a pedestal": {0.5, 0.51}, "floats": {-1000, 3000}, "negative": {-90, -30},
	} {
		ramp := func(reach float32) *features.Image {
			return imageOf(64, 64, 1, func(i, _ int) float32 { return c.black + (c.white-c.black)*reach*float32(i)/4095 })
		}
		// A saturated frame must not squeeze the others into one bin.
		images := append(slices.Repeat([]*features.Image{ramp(1)}, 5), ramp(0.5), ramp(16))
		catalog := features.Builtins()
		whole, err := catalog.ExtractImages(t.Context(), features.Chain{Text: "histogram:color=false,bins=4"}, images...)
		if err != nil {
			t.Fatal(err)
		}
		full, dim := mat.Col(nil, 0, whole.X), mat.Col(nil, 5, whole.X)
		if !floats.EqualApprox(full, []float64{0.25, 0.25, 0.25, 0.25}, 0.01) || !floats.EqualApprox(dim, []float64{0.5, 0.5, 0, 0}, 0.01) {
			t.Errorf("%s: a ramp gives %.2f, and one half as bright %.2f", name, full, dim)
		}
		if later := columnOf(t, whole.Chain.Text, images[5]); !slices.Equal(later, dim) {
			t.Errorf("%s: %s gives a later picture other bins", name, whole.Chain.Text)
		}
	}
}

func TestNegativePicturesKeepTheirTexture(t *testing.T) {
	ripple := func(offset float32) *features.Image {
		return imageOf(64, 64, 1, func(i, _ int) float32 { return offset + float32(i*i%29) })
	}
	for _, chain := range []string{"illumination", "hog", "lbp", "patches"} {
		if !floats.EqualApprox(columnOf(t, chain, ripple(-100)), columnOf(t, chain, ripple(0)), 0.01) {
			t.Errorf("%s changes when all pixels are below zero", chain)
		}
	}
}

func TestOptionsThatDoNotFitAreRefused(t *testing.T) {
	for chain, want := range map[string]string{
		"hog:size=12":                         "set size to at least 16",
		"patches:size=4":                      "set size to at least 8",
		"lbp:size=5":                          "set size to at least 6",
		"histogram:min=2":                     "max must be above min",
		"gabor:size=3":                        "set size to at least 4",
		"histogram:bins=256,grid=8":           "choose coarser ones",
		"patches:size=512,patch=128,stride=1": "choose coarser ones",
		"illumination:inner=3":                "inner must be less than outer",
		"pca":                                 "all samples are the same",
	} {
		_, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: chain}, features.NewImage(9, 9, 1))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", chain, err, want)
		}
	}
}

func TestAMatrixBeyondMemoryIsRefusedAtTheFirstPicture(t *testing.T) {
	images := slices.Repeat([]*features.Image{features.NewImage(2, 2, 1)}, 1<<20)
	_, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: "pixels:size=1024"}, images...)
	if err == nil || !strings.Contains(err.Error(), "choose a smaller size") {
		t.Errorf("8 TiB of features give %v", err)
	}
}

func TestTransformsKeepConstantAndZeroSamplesFinite(t *testing.T) {
	x := mat.NewDense(3, 3, []float64{0, 0.1, 1, 0, 0.1, 2, 0, 0.1, 4})
	before := mat.DenseCopyOf(x)
	if got := linalg.ColumnNorms(transformed(t, "center | unit", x)); !floats.EqualApprox(got, []float64{0, 0, 1}, 1e-15) {
		t.Errorf("lengths %v", got)
	}
	if rank, _ := transformed(t, "pca", x).Dims(); rank != 2 {
		t.Errorf("three samples have %d components", rank)
	}
	if !mat.Equal(x, before) {
		t.Error("the caller's matrix was changed")
	}
	for _, scale := range []float64{1e-200, 1e200} {
		var scaled mat.Dense
		scaled.Scale(scale, x)
		for _, chain := range []string{"unit", "standardize", "pca | unit"} {
			if !mat.EqualApprox(transformed(t, chain, &scaled), transformed(t, chain, x), 1e-12) {
				t.Errorf("%s differs at scale %g", chain, scale)
			}
		}
	}
}

func TestRandomProjectionKeepsLengths(t *testing.T) {
	x := linalg.Gaussian(2500, 20, 1)
	projected := transformed(t, "random:dims=400", x)
	ratios := linalg.ColumnNorms(projected)
	floats.Div(ratios, linalg.ColumnNorms(x))
	// A ratio's deviation is 1/√(2·400).
	if floats.Min(ratios) < 0.85 || floats.Max(ratios) > 1.15 {
		t.Errorf("lengths change by %v", ratios)
	}
	if mat.Equal(projected, transformed(t, "random:dims=400,seed=2", x)) {
		t.Error("the seed changes nothing")
	}
}

func ExampleCatalog_Extract() {
	ctx, catalog := context.Background(), features.Builtins()
	known, err := features.Find(ctx, "../testdata/faces/person1", features.FindOptions{})
	if err != nil {
		log.Fatal(err)
	}
	learned, err := catalog.Extract(ctx, features.Chain{Text: "pixels + 0.5*hog | pca:dims=5"}, known)
	if err != nil {
		log.Fatal(err)
	}
	// The chain that comes back keeps the components, and reuses them.
	later, err := catalog.Extract(ctx, learned.Chain, known.Subset([]int{0}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(learned.X.Dims())
	fmt.Println(later.X.Dims())
	// Output:
	// 5 30
	// 5 1
}

func BenchmarkExtractors(b *testing.B) {
	photo, err := features.ReadImage("../testdata/scenes/coffee.jpg")
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range [][2]int{{42, 48}, {1024, 768}} {
		img := photo.Resize(size[0], size[1])
		for _, chain := range pictureChains() {
			b.Run(fmt.Sprintf("%s/%dx%d", chain, size[0], size[1]), func(b *testing.B) {
				for b.Loop() {
					columnOf(b, chain, img)
				}
			})
		}
	}
}

func BenchmarkTransforms(b *testing.B) {
	for _, shape := range [][2]int{{64, 200}, {400, 20000}, {20000, 400}} {
		x := linalg.Gaussian(shape[0], shape[1], 1)
		for _, transform := range features.Builtins().Transforms {
			b.Run(fmt.Sprintf("%s/%dx%d", transform.Name, shape[0], shape[1]), func(b *testing.B) {
				for b.Loop() {
					transformed(b, transform.Name, x)
				}
			})
		}
	}
}
