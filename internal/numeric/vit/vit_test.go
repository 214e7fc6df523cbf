package vit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

const tiny = "../../testenv/testdata/dino"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, folder string) *Network {
	t.Helper()
	n, err := Load(t.Context(), folder, false)
	must(t, err)
	return n
}

// pattern is the picture of testdata/make.py.
func pattern(n *Network, across, down int) Picture {
	picture, width := Picture{Across: across, Down: down}, across*n.Patch
	for c := range 3 {
		plane := make([]float32, width*down*n.Patch)
		for i := range plane {
			x, y := i%width, i/width
			plane[i] = float32((x*x/16+y*(c+1)+x*y/32)%256) / 255
		}
		picture.Planes = append(picture.Planes, plane)
	}
	return picture
}

func matchTransformers(t *testing.T, name, folder string, exact bool, tolerance float64) {
	var cases map[string][]struct {
		Across, Down, Layers int
		Tokens               []float32
	}
	text, err := os.ReadFile("testdata/tokens.json")
	must(t, errors.Join(err, json.Unmarshal(text, &cases)))
	if len(cases[name]) == 0 {
		t.Fatalf("there are no cases for %s", name)
	}
	n, err := Load(t.Context(), folder, exact)
	must(t, err)
	for _, c := range cases[name] {
		picture, count := pattern(n, c.Across, c.Down), c.Across*c.Down
		got, err := n.Class(t.Context(), picture, c.Layers)
		must(t, err)
		patches, err := n.Patches(t.Context(), picture, c.Layers)
		must(t, err)
		for _, i := range []int{0, count / 3, count - 1} {
			got = append(got, patches[i*n.Width:][:n.Width]...)
		}
		var worst float64
		for i, want := range c.Tokens {
			worst = max(worst, math.Abs(float64(got[i]-want)))
		}
		t.Logf("%s, %d × %d patches: off by %.2g", name, c.Across, c.Down, worst)
		if len(got) != len(c.Tokens) || !(worst < tolerance) {
			t.Errorf("want %d values within %g", len(c.Tokens), tolerance)
		}
	}
}

func TestTinyCheckpointsMatchTransformers(t *testing.T) {
	matchTransformers(t, "plain", tiny, true, 5e-5)
	matchTransformers(t, "plain", tiny, false, 3e-3)
	matchTransformers(t, "registers", "testdata/registers", true, 5e-5)
	matchTransformers(t, "registers", "testdata/registers", false, 3e-3)
}

func TestRealWeightsMatchTransformers(t *testing.T) {
	matchTransformers(t, "small", testenv.Dino(t), true, 1e-3)
	matchTransformers(t, "small", testenv.Dino(t), false, 0.05)
}

func TestTokensIgnoreThreadsAndEarlierPictures(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	n := load(t, tiny)
	want, err := n.Patches(t.Context(), pattern(n, 30, 20), 3)
	must(t, err)
	spoilt := pattern(n, 31, 20)
	spoilt.Planes[0][0] = float32(math.NaN())
	_, err = n.Patches(t.Context(), spoilt, 3)
	must(t, err)
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		if got, err := n.Patches(t.Context(), pattern(n, 30, 20), 3); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d threads give other tokens (%v)", threads, err)
		}
	}
}

func TestPassStopsWhenCancelled(t *testing.T) {
	n := load(t, tiny)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := n.Class(ctx, pattern(n, 2, 2), 3); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// edited returns a copy of the tiny checkpoint with one file changed, or
// removed if edit returns nil.
func edited(t *testing.T, name string, edit func([]byte) []byte) string {
	folder := t.TempDir()
	must(t, os.CopyFS(folder, os.DirFS(tiny)))
	path := filepath.Join(folder, name)
	old, _ := os.ReadFile(path)
	if contents := edit(old); contents == nil {
		must(t, os.Remove(path))
	} else {
		must(t, os.WriteFile(path, contents, 0o666))
	}
	return folder
}

func replacing(old, text string) func([]byte) []byte {
	return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(text), 1) }
}

func holding(text string) func([]byte) []byte {
	return func([]byte) []byte { return []byte(text) }
}

// Each want is what transformers makes of a red value of 51.
func TestPixelsAreScaledAsInTransformers(t *testing.T) {
	const own, nested = "preprocessor_config.json", "processor_config.json"
	for _, c := range []struct {
		file, text string
		want       float64
	}{
		{own, `{"image_mean": 0.5, "image_std": 0.25}`, -1.2},
		{own, `{"do_rescale": false, "image_mean": [1, 2, 3], "image_std": 2}`, 25},
		{own, `{"do_rescale": false, "do_normalize": false}`, 51},
		{own, `{"rescale_factor": 0.5, "image_mean": 0.5, "image_std": 5}`, 5},
		{own, `{}`, -1.04774},
		{nested, `{"image_processor": {"image_mean": 0.1, "image_std": 0.1}}`, 1},
	} {
		folder := edited(t, c.file, holding(c.text))
		if c.file == nested {
			must(t, os.WriteFile(filepath.Join(folder, own), []byte(`{"do_normalize": false}`), 0o666))
		}
		n := load(t, folder)
		if got := float64((0.2 - n.Mean[0]) / n.Deviation[0]); math.Abs(got-c.want) > 1e-4 {
			t.Errorf("%s gives %g, want %g", c.text, got, c.want)
		}
	}
}

func TestShardsAreNamed(t *testing.T) {
	folder := edited(t, "model.safetensors.index.json", holding("{}"))
	must(t, os.Remove(filepath.Join(folder, "model.safetensors")))
	if _, err := Load(t.Context(), folder, false); err == nil || !strings.Contains(err.Error(), "in shards") {
		t.Errorf("got %v", err)
	}
}

func TestWrongCheckpointsAreExplained(t *testing.T) {
	const config, weights = "config.json", "model.safetensors"
	for _, c := range []struct {
		file string
		edit func([]byte) []byte
		want string
	}{
		{config, func([]byte) []byte { return nil }, "config.json: "},
		{config, replacing(`"dinov2"`, `"vit"`), `model_type "vit"`},
		{config, replacing(`"gelu"`, `"relu"`), `hidden_act "relu"`},
		{config, replacing(`"num_attention_heads": 2`, `"num_attention_heads": 5`), "impossible sizes"},
		{config, replacing(`"hidden_size": 24`, `"hidden_size": 48`), "[1 1 24], but config.json implies [1 1 48]"},
		{config, replacing(`"num_hidden_layers": 3`, `"num_hidden_layers": 4`), "encoder.layer.3.attention.attention.query.weight is missing"},
		{config, replacing(`"patch_size": 7`, `"patch_size": [7, 14]`), "patch_size [7 14], which is not a square"},
		{config, replacing(`"hidden_size": 24`, `"hidden_size": "24"`), "unexpected string for hidden_size"},
		{"preprocessor_config.json", holding(`{"image_mean": 0, "image_std": [1, 0, 1]}`), "image_std"},
		{"preprocessor_config.json", holding(`{"image_processor_type": "ViTImageProcessor"}`), "must give"},
		{"preprocessor_config.json", holding(`{"do_flip_channel_order": true}`), "do_flip_channel_order"},
		{weights, func([]byte) []byte { return nil }, "model.safetensors: "},
		{weights, func(b []byte) []byte { return b[:len(b)-1] }, "cut short"},
		{weights, func([]byte) []byte { return []byte("version https://git-lfs.github.com/spec/v1\n") }, "not a safetensors file"},
		{weights, replacing(`"F16"`, `"I16"`), "holds I16"},
		{weights, func(b []byte) []byte { return append(b[:len(b)-2], 0xff, 0x7f) }, "NaN or Inf"},
	} {
		if _, err := Load(t.Context(), edited(t, c.file, c.edit), true); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestHashCoversWhatChangesTheTokens(t *testing.T) {
	hash := func(name string, edit func([]byte) []byte) string { return load(t, edited(t, name, edit)).Hash }
	original := load(t, tiny).Hash
	if hash("config.json", replacing("{", `{"note": 1,`)) != original ||
		hash("config.json", replacing(`"patch_size": 7`, `"patch_size": [7, 7]`)) != original ||
		hash("preprocessor_config.json", holding(`{"rescale_factor": 0.00392156862745098,
			"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}`)) != original {
		t.Error("another spelling changes the hash")
	}
	if hash("config.json", replacing(`"num_attention_heads": 2`, `"num_attention_heads": 3`)) == original ||
		hash("model.safetensors", func(b []byte) []byte { b[len(b)-2]++; return b }) == original {
		t.Error("another network has the same hash")
	}
}

func BenchmarkClass(b *testing.B) {
	n := load(b, testenv.Dino(b))
	picture := pattern(n, 16, 16)
	for b.Loop() {
		_, err := n.Class(b.Context(), picture, n.Layers)
		must(b, err)
	}
}
