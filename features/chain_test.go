package features_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/param"
)

func findPictures(t testing.TB, folder string) *features.Set {
	t.Helper()
	set, err := features.Find(t.Context(), folder, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func extractSet(t testing.TB, chain features.Chain, set *features.Set) *features.Extraction {
	t.Helper()
	got, err := features.Builtins().Extract(t.Context(), chain, set)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestSavedChainTreatsABatchLikeTheWhole(t *testing.T) {
	set := findPictures(t, "../testdata/faces/person1")
	whole := extractSet(t, features.Chain{
		Text: "illumination | (pixels | center | pca:dims=4) + 0.5*hog | standardize | random:dims=30 | unit",
	}, set)
	saved, err := json.Marshal(whole.Chain)
	if err != nil {
		t.Fatal(err)
	}
	var chain features.Chain
	if err := json.Unmarshal(saved, &chain); err != nil {
		t.Fatal(err)
	}
	if batch := extractSet(t, chain, set.Subset([]int{2, 3})); !mat.EqualApprox(batch.X, whole.X.Slice(0, 30, 2, 4), 1e-10) {
		t.Error("a batch differs from its columns of the whole")
	}
	chain.Learned = chain.Learned[:3]
	if _, err := features.Builtins().Extract(t.Context(), chain, set); err == nil {
		t.Error("a chain that lost part of what it learned was run")
	}
}

func TestWeightsSetEachPartsLength(t *testing.T) {
	x := extractSet(t, features.Chain{Text: "pixels + 0.25*hog"}, findPictures(t, "../testdata/faces/person2")).X
	_, samples := x.Dims()
	rows, scale := linalg.RowNorms(x), math.Sqrt(float64(samples))
	if got := []float64{floats.Norm(rows[:400], 2) / scale, floats.Norm(rows[400:], 2) / scale}; !floats.EqualApprox(got, []float64{1, 0.25}, 1e-12) {
		t.Errorf("the parts have lengths %v", got)
	}
}

func TestExtractLeavesOutUnreadablePictures(t *testing.T) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../testdata/faces/person3")); err != nil {
		t.Fatal(err)
	}
	want := extractSet(t, features.Chain{}, findPictures(t, folder))
	if err := os.WriteFile(filepath.Join(folder, "0.png"), []byte("\x89PNG\r\n\x1a\ncut short"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := extractSet(t, features.Chain{}, findPictures(t, folder))
	if !mat.Equal(got.X, want.X) || got.Kept[0] != 1 {
		t.Errorf("kept %v, and the columns are equal: %v", got.Kept, mat.Equal(got.X, want.X))
	}
}

func TestFaultyExtractorsAreNamed(t *testing.T) {
	for want, column := range map[string]func(*features.Image) []float64{
		"picture 1: mine gave no features":      func(*features.Image) []float64 { return nil },
		"picture 1: mine gave NaN as feature 2": func(*features.Image) []float64 { return []float64{1, math.NaN()} },
		"must bring all pictures to one size":   func(img *features.Image) []float64 { return make([]float64, img.Width) },
	} {
		catalog := features.Catalog{Extractors: []features.Extractor{{
			Name: "mine",
			Extract: func(_ context.Context, img *features.Image, _ param.Values) ([]float64, error) {
				return column(img), nil
			},
		}}}
		_, err := catalog.ExtractImages(t.Context(), features.Chain{Text: "mine"}, features.NewImage(2, 2, 1), features.NewImage(3, 2, 1))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
