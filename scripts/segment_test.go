package scripts_test

import (
	"bytes"
	"image"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/matfile"
	"github.com/lrrlab/lrrlab/internal/testenv"
	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/pipeline"
	"github.com/lrrlab/lrrlab/plugins/bind"
)

func TestSegmentWritesRegionsForEachPicture(t *testing.T) {
	square := squarePNG(t, 1201, 803)
	input := sceneFolder(t, map[string][]byte{"broken.png": square[:99], "dot.png": squarePNG(t, 1, 1), "flat.png": squarePNG(t, 1, 50), "sub/a.png": square})
	for _, chain := range []string{"", "hog", `dino:model="` + testenv.TinyDino(t) + `"`} {
		var warnings strings.Builder
		request := pipeline.Request{
			Recipe: "segment", Input: input, Out: t.TempDir(), Stderr: &warnings,
			Params: param.Values{"truth": sceneFolder(t, map[string][]byte{"a.png": square})},
		}
		if chain != "" {
			request.Params["features"], request.Params["k"] = chain, "2"
		}
		finished, err := pipeline.Run(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		for name, size := range map[string]image.Point{"regions/dot.png": {1, 1}, "regions/sub/a.png": {1201, 803}, "overlays/sub/a.jpg": {480, 321}} {
			if img, err := features.ReadImage(filepath.Join(request.Out, name)); err != nil || img.Bounds().Max != size {
				t.Errorf("%s is not %v: %v", name, size, err)
			}
		}
		if rand, _ := finished.Metric("rand_index"); rand < 0.99 || finished.Table.Column("regions")[3].String() != "2" {
			t.Errorf("with %q, the square has a Rand index of %v", chain, rand)
		}
		if text := warnings.String(); !strings.Contains(text, "skipped broken.png") || !strings.Contains(text, "cannot judge flat.png") {
			t.Errorf("the warnings are %q", text)
		}

		request.Out, request.Shard = t.TempDir(), bind.Shard{Index: 4, Count: 4}
		part, err := pipeline.Run(t.Context(), request)
		if err != nil || len(part.Table.Rows) != 1 || !slices.Equal(part.Table.Rows[0], finished.Table.Rows[3]) {
			t.Errorf("the last of four shards is not the last row: %v", err)
		}
	}
}

func matFile(t *testing.T, name string, m *mat.Dense) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := matfile.Write(&file, matfile.Variable{Name: name, Matrix: m}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestSegmentIsJudgedByTruthOrRefusesIt(t *testing.T) {
	// The square has 4 × 2 of the 20 × 8 pixels, and lies in the lower of the truth's halves.
	picture, halves := squarePNG(t, 20, 8), mat.NewDense(8, 20, nil)
	halves.Apply(func(y, _ int, _ float64) float64 { return float64(300 + y/4) }, halves)
	input := sceneFolder(t, map[string][]byte{"a.png": picture, "b.png": picture})
	judge := func(name string, file []byte) (rand, variation float64, err error) {
		truth := sceneFolder(t, map[string][]byte{name: file})
		finished, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "segment", Input: input, Out: t.TempDir(), Params: param.Values{"truth": truth}})
		if err == nil {
			rand, _ = finished.Metric("rand_index")
			variation, _ = finished.Metric("variation")
		}
		return rand, variation, err
	}
	entropy := func(p float64) float64 { return -p*math.Log2(p) - (1-p)*math.Log2(1-p) }
	wantRand, wantBits := 1-(80*72+72*8)/(160*159/2.0), 1+entropy(0.1)-entropy(0.05)
	rand, bits, err := judge("sub/a.mat", matFile(t, "Segmentation", halves))
	if err != nil || math.Abs(rand-wantRand)+math.Abs(bits-wantBits) > 1e-9 {
		t.Errorf("Rand index %v and variation %v, not %v and %v: %v", rand, bits, wantRand, wantBits, err)
	}

	for _, c := range []struct {
		name string
		file []byte
		want string
	}{
		{"other.png", picture, "matches a picture"},
		{"a.png", squarePNG(t, 8, 20), "8 × 20"},
		{"a.jpg", picture, "save a.jpg as PNG"},
		{"a.mat", matFile(t, "X", halves), "has no matrix"},
		{"a.mat", picture, "a.mat: "},
	} {
		if _, _, err := judge(c.name, c.file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, without %q", c.name, err, c.want)
		}
	}
}

func TestSegmentOnBSDS(t *testing.T) {
	measure := func(t *testing.T, params param.Values) (rand, variation float64) {
		params["truth"] = testenv.Data(t, "bsds/truth")
		finished, err := pipeline.Run(t.Context(), pipeline.Request{Recipe: "segment", Input: testenv.Data(t, "bsds/images"), Params: params, Out: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		rand, _ = finished.Metric("rand_index")
		variation, _ = finished.Metric("variation")
		return rand, variation
	}
	rand, variation := measure(t, param.Values{})
	if rand < 0.80 || variation > 1.85 {
		t.Errorf("Rand index %.3f, variation %.3f", rand, variation)
	}
	t.Run("dino", func(t *testing.T) {
		testenv.Full(t)
		if r, v := measure(t, param.Values{"features": `dino:model="` + testenv.Dino(t) + `"`}); r < rand || v > variation {
			t.Errorf("Rand index %.3f, variation %.3f", r, v)
		}
	})
}
