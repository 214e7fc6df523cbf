package scripts_test

import (
	"image"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
)

// inspect runs defects on a folder with good/, test/ and masks/.
func inspect(t *testing.T, folder, chain, out string) (pictureAUC, pixelAUC float64) {
	t.Helper()
	done, err := pipeline.Run(t.Context(), pipeline.Request{
		Recipe: "defects", Input: filepath.Join(folder, "test"), Out: out,
		Params: param.Values{"good": filepath.Join(folder, "good"), "truth": filepath.Join(folder, "masks"), "features": chain},
	})
	if err != nil {
		t.Fatal(err)
	}
	pictureAUC, _ = done.Metric("auc")
	pixelAUC, _ = done.Metric("pixel_auc")
	t.Logf("%s: AUC %.3f, and %.3f over pixels", filepath.Base(folder), pictureAUC, pixelAUC)
	return pictureAUC, pixelAUC
}

func TestDefectMasksCoverTheFlawsAlone(t *testing.T) {
	out := t.TempDir()
	inspect(t, "../testdata/washers", "derivatives", out)
	read := func(folder, name string) []float32 {
		img, err := features.ReadImage(filepath.Join(folder, "masks", name))
		if err != nil || img.Bounds().Max != image.Pt(96, 96) {
			t.Fatalf("%s has another size, or %v", name, err)
		}
		return img.Planes[0]
	}
	if slices.Max(read(out, "21.png")) > 0 {
		t.Error("a good washer has a mask")
	}
	for _, name := range []string{"27.png", "28.png", "29.png"} {
		var hits, wanted, marked float32
		truth := read("../testdata/washers", name)
		for i, v := range read(out, name) {
			hits, wanted, marked = hits+v*truth[i], wanted+truth[i], marked+v
		}
		if hits < 0.9*wanted || marked > 0.1*96*96 {
			t.Errorf("%s: %v marked pixels hold %v of the flaw's %v", name, marked, hits, wanted)
		}
	}
}

func TestDefectsOnResearchData(t *testing.T) {
	check := func(t *testing.T, chain string, least, bottlePixels float64) {
		var mean float64
		for _, name := range []string{"bottle", "screw", "tile"} {
			pictures, pixels := inspect(t, testenv.Data(t, "defects/"+name), chain, t.TempDir())
			if mean += pictures / 3; name == "bottle" && (pictures < 0.99 || pixels < bottlePixels) {
				t.Errorf("want .99, and %v over pixels", bottlePixels)
			}
		}
		if mean < least {
			t.Errorf("the mean AUC is %.3f, want %v", mean, least)
		}
	}
	t.Run("derivatives", func(t *testing.T) { check(t, "derivatives", 0.87, 0.97) })
	t.Run("dino", func(t *testing.T) {
		testenv.Full(t)
		check(t, "dino:model="+testenv.Dino(t), 0.95, 0.96)
	})
}
