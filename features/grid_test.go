package features_test

import (
	"context"
	"image"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/param"
)

func gridOf(t *testing.T, chain string, cells image.Point, images ...*features.Image) *features.Extraction {
	t.Helper()
	grid, err := features.Builtins().ExtractGrid(t.Context(), features.Chain{Text: chain}, cells, images...)
	if err != nil {
		t.Fatal(err)
	}
	return grid
}

func TestAnyChainGivesAGrid(t *testing.T) {
	const chain = "pixels:size=4,color=true + hog:size=16 | pca:dims=5"
	images := []*features.Image{waves(30, 16, 3, 0, 1), waves(30, 16, 1, 0.2, 0.9)}
	var patches []*features.Image
	for i := range 12 {
		patches = append(patches, images[i/6].Crop(image.Rect(0, 0, 10, 8).Add(image.Pt(i%3*10, i%6/3*8))))
	}
	want, err := features.Builtins().ExtractImages(t.Context(), features.Chain{Text: chain}, patches...)
	grid := gridOf(t, chain, image.Pt(3, 2), images...)
	if err != nil || !mat.Equal(grid.X, want.X) {
		t.Errorf("the grid is not its patches in reading order (%v)", err)
	}
	later, err := features.Builtins().ExtractGrid(t.Context(), grid.Chain, image.Pt(3, 2), images[1])
	if err != nil || !mat.EqualApprox(later.X, grid.X.Slice(0, 5, 6, 12), 1e-12) {
		t.Errorf("the learned chain maps a picture differently (%v)", err)
	}
	if _, columns := gridOf(t, "gabor:size=8", image.Pt(7, 5), waves(3, 2, 1, 0, 1)).X.Dims(); columns != 35 {
		t.Errorf("a picture smaller than its grid gives %d columns", columns)
	}
}

func TestWrongGridsAreRefused(t *testing.T) {
	catalog := features.Catalog{Extractors: []features.Extractor{{
		Name: "five",
		Grid: func(context.Context, *features.Image, image.Point, param.Values) ([]float64, error) {
			return make([]float64, 5), nil
		},
	}}}
	for cells, want := range map[image.Point]string{{2, 2}: "5 features for 4 patches", {0, 3}: "from 1 to", {1 << 30, 1 << 30}: "from 1 to"} {
		if _, err := catalog.ExtractGrid(t.Context(), features.Chain{Text: "five"}, cells, features.NewImage(4, 4, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", cells, err, want)
		}
	}
}
