package checks_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

const side = checks.SourceSide

// texture is smoothed noise about mid-grey, with fresh fine noise for each frame.
func texture(scene, frame int, gain float32) []float32 {
	coarse, fine, pixels := work.Rand(0, "scene", scene), work.Rand(0, "frame", frame), make([]float32, side*side)
	for i := range pixels {
		pixels[i] = coarse.Float32()
	}
	pixels = plane.Blur(pixels, side, 1.5)
	for i := range pixels {
		pixels[i] = gain * (pixels[i] + 0.002*fine.Float32())
	}
	return pixels
}

func sketches(n int, picture func(i int) []float32) (all []*checks.Sketch) {
	for i := range n {
		all = append(all, checks.NewSketch(picture(i)))
	}
	return all
}

func TestALocalDifferenceIsPlaced(t *testing.T) {
	learned := checks.LearnPictures(sketches(20, func(i int) []float32 { return texture(0, i, 1) }))
	found := learned.Judge(sketches(1, func(int) []float32 {
		pixels := texture(0, 99, 1)
		pixels[32*side+96] = 1
		return pixels
	}))
	if got, want := found[0].String(), "local difference at 76% across and 26% down"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDarknessIsJudgedByTheSetsOwnSpreadAndScene(t *testing.T) {
	for _, test := range []struct {
		name          string
		spread, scene int
		want          checks.Fault
	}{{"steady light", 0, 0, checks.TooDark}, {"varied light", 1, 0, ""}, {"another scene", 0, 1, ""}} {
		learned := checks.LearnPictures(sketches(20, func(i int) []float32 { return texture(0, i, 1-float32(test.spread*i)/40) }))
		if got := learned.Judge(sketches(1, func(int) []float32 { return texture(test.scene, 99, 0.4) }))[0].Fault; got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestFlatAndExtremePicturesGiveNumbers(t *testing.T) {
	gains := []float32{0, 0, 0, 1e-30, 1e30, -1}
	all := sketches(len(gains), func(i int) []float32 { return texture(0, i, gains[i]) })
	for n := 1; n <= len(all); n++ {
		learned := checks.LearnPictures(all[:n])
		if _, err := json.Marshal([]any{learned, learned.Judge(all)}); err != nil {
			t.Errorf("learned from %d: %v", n, err)
		}
	}
}

func TestSamplesSpreadAlongASubspaceAreUsual(t *testing.T) {
	for name, coefficient := range map[string]func(float64) float64{
		"normal": func(z float64) float64 { return z }, "positive": math.Abs, "log-normal": math.Exp,
	} {
		for dimension := 1; dimension <= 3; dimension++ {
			c := linalg.Gaussian(dimension, 1000, 1)
			c.Apply(func(_, _ int, z float64) float64 { return coefficient(z) }, c)
			x := linalg.Product(linalg.Gaussian(10, dimension, 2), c)
			found := checks.LearnVectors(mat.DenseCopyOf(x.Slice(0, 10, 0, 100))).Judge(x)
			if faults := slices.DeleteFunc(found, func(f checks.Finding) bool { return f.Fault == "" }); len(faults) > 2 {
				t.Errorf("%s in %d dimensions: %v", name, dimension, faults)
			}
		}
	}
}

func BenchmarkPictures(b *testing.B) {
	source := texture(0, 0, 1)
	learned := checks.LearnPictures(sketches(20, func(i int) []float32 { return texture(0, i, 1) }))
	for b.Loop() {
		learned.Judge([]*checks.Sketch{checks.NewSketch(source)})
	}
}
