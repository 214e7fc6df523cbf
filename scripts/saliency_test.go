package scripts_test

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/features/saliency"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

// squarePNG is a white square on black, and so its own mask.
func squarePNG(t *testing.T, width, height int) []byte {
	t.Helper()
	img := image.NewGray(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		if image.Pt(i%width, i/width).In(image.Rect(width/5, height/2, 2*width/5, 3*height/4)) {
			img.Pix[i] = 255
		}
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, img); err != nil {
		t.Fatal(err)
	}
	return encoded.Bytes()
}

func sceneFolder(t *testing.T, files map[string][]byte) string {
	t.Helper()
	folder := t.TempDir()
	for name, data := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestSaliencyWritesAMapForEachPicture(t *testing.T) {
	photo, err := os.ReadFile("../testdata/scenes/coffee.jpg")
	if err != nil {
		t.Fatal(err)
	}
	square := squarePNG(t, 1201, 803)
	input := sceneFolder(t, map[string][]byte{"a.jpg": photo, "a.png": squarePNG(t, 1, 1), "broken.png": square[:99], "sub/a.png": square})
	var warnings strings.Builder
	request := pipeline.Request{
		Recipe: "saliency", Input: input, Out: t.TempDir(), Stderr: &warnings,
		Params: param.Values{"mask": "true", "truth": sceneFolder(t, map[string][]byte{"sub/a.png": square})},
	}
	finished, err := pipeline.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	for name, size := range map[string]image.Point{
		"maps/a.jpg.png": {320, 213}, "maps/a.png.png": {1, 1}, "maps/sub/a.png": {1201, 803},
		"masks/sub/a.png": {1201, 803}, "overlays/sub/a.jpg": {320, 214},
	} {
		if img, err := features.ReadImage(filepath.Join(request.Out, name)); err != nil || img.Bounds().Max != size {
			t.Errorf("%s is not %v: %v", name, size, err)
		}
	}
	if auc, _ := finished.Metric("auc"); auc < 0.99 {
		t.Errorf("the square has an AUC of %v", auc)
	}
	if note := finished.Table.Column("note")[2].String(); !strings.Contains(note, "damaged") || !strings.Contains(warnings.String(), "skipped broken.png") {
		t.Errorf("the broken picture has the note %q and the warnings %q", note, warnings.String())
	}

	request.Out, request.Shard = t.TempDir(), bind.Shard{Index: 4, Count: 4}
	part, err := pipeline.Run(t.Context(), request)
	if err != nil || len(part.Table.Rows) != 1 || !slices.Equal(part.Table.Rows[0], finished.Table.Rows[3]) {
		t.Errorf("the last of four shards is not the last row: %v", err)
	}

	request.Shard, request.Params["strict"] = bind.Shard{}, "true"
	if _, err := pipeline.Run(t.Context(), request); err == nil || !strings.Contains(err.Error(), "broken.png") {
		t.Errorf("a strict run gives %v", err)
	}
}

func TestSaliencyRecipeAgreesWithTheLibrary(t *testing.T) {
	const photo = "../testdata/scenes/rocket.jpg"
	mapped := func(params param.Values) []float32 {
		out := t.TempDir()
		if _, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "saliency", Input: photo, Params: params, Out: out}); err != nil {
			t.Fatal(err)
		}
		img, err := features.ReadImage(filepath.Join(out, "maps", "rocket.png"))
		if err != nil {
			t.Fatal(err)
		}
		return img.Planes[0]
	}
	img, err := features.ReadImage(photo)
	if err != nil {
		t.Fatal(err)
	}
	for _, priors := range []string{"true", "false"} {
		salience, err := saliency.NewScene(img).Saliency(t.Context(), priors == "true")
		if err != nil {
			t.Fatal(err)
		}
		want, err := heatmap.New(salience, img, 0)
		if err != nil || !slices.Equal(mapped(param.Values{"priors": priors}), features.ImageFromStd(want.Gray).Planes[0]) {
			t.Errorf("the maps differ with priors %s: %v", priors, err)
		}
	}
	if slices.Equal(mapped(param.Values{"method": "lrr-psd"}), mapped(nil)) {
		t.Error("--method changes nothing")
	}
}

func saliencyMetric(t *testing.T, input string, params param.Values, name string) float64 {
	t.Helper()
	finished, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "saliency", Input: input, Params: params, Out: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	value, _ := finished.Metric(name)
	return value
}

func TestSaliencyOnAGridOutlinesASquare(t *testing.T) {
	input := sceneFolder(t, map[string][]byte{"a.png": squarePNG(t, 301, 203)})
	for name, chain := range map[string]func(*testing.T) string{
		"plain":   func(*testing.T) string { return "histogram:size=8" },
		"network": func(t *testing.T) string { return `dino:model="` + testenv.Dino(t) + `"` },
	} {
		t.Run(name, func(t *testing.T) {
			if f := saliencyMetric(t, input, param.Values{"features": chain(t), "truth": input}, "f_measure"); f < 0.95 {
				t.Errorf("the mask has an F-measure of %.3f", f)
			}
		})
	}
}

func TestSaliencyOnAGridTakesFlatAndThinPictures(t *testing.T) {
	input := sceneFolder(t, map[string][]byte{"flat.png": squarePNG(t, 1, 50), "thin.png": squarePNG(t, 3000, 4)})
	request := pipeline.Request{
		Recipe: "saliency", Input: input, Out: t.TempDir(), Params: param.Values{"features": `dino:model="` + testenv.TinyDino(t) + `"`},
	}
	finished, err := pipeline.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if peaks := finished.Table.Column("x"); peaks[0].String() != "" || peaks[1].String() == "" {
		t.Errorf("the maps peak at %v", peaks)
	}
}

func TestSaliencyWithDinoOnPascalS(t *testing.T) {
	testenv.Full(t)
	params := param.Values{"features": `dino:model="` + testenv.Dino(t) + `"`, "truth": testenv.Data(t, "pascal-s/masks")}
	if auc := saliencyMetric(t, testenv.Data(t, "pascal-s/images"), params, "auc"); auc < 0.94 {
		t.Errorf("AUC %.3f", auc)
	}
}
