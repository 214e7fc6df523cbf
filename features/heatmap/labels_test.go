package heatmap_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/features/heatmap"
	"github.com/lrrlab/lrrlab/internal/testenv"
)

func TestLabelPicturesGiveBoxes(t *testing.T) {
	dir := t.TempDir()
	for name, contents := range map[string]string{
		"a_cp_masks.pgm": "P2 4 2 65535  300 300 0 2  2 0 0 2",
		"b-lbl.pgm":      "P2 4 2 255  255 255 0 255  255 0 0 255",
		"c.ppm":          "P3 4 2 255  9 0 0  0 9 0  0 0 0  0 0 0  9 0 0  0 0 0  0 0 0  0 0 0",
		"e.pgm":          "P2 2 2 255  1 0 0 2",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o666))
	}
	search, err := heatmap.SearchLabels(t.Context(), dir, []string{"a.tif", "b.tif", "c.tif", "d.tif", "e.tif"}, features.FindOptions{})
	must(t, err)
	for name, want := range map[string]string{
		"a.tif": "(0,0)-(4,2)(0,0)-(2,1)<nil>", "b.tif": "(0,0)-(2,2)(3,0)-(4,2)<nil>", "c.tif": "(1,0)-(2,1)(0,0)-(1,2)<nil>",
		"d.tif": "<nil>", "e.tif": "the mask is 2 × 2, but the picture is 4 × 2",
	} {
		objects, err := search.Find(t.Context(), name, features.NewImage(4, 2, 1))
		got := ""
		for _, object := range objects {
			got += object.Box.String()
		}
		if got += fmt.Sprint(err); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if _, err := heatmap.SearchLabels(t.Context(), dir, []string{"x.tif", "y.tif"}, features.FindOptions{}); err == nil || !strings.Contains(err.Error(), "matches a picture") {
		t.Errorf("masks of other pictures gave %v", err)
	}
}

func TestBlobsMatchTheLabelsOfNuclei(t *testing.T) {
	set, err := features.Find(t.Context(), testenv.Data(t, "nuclei/images"), features.FindOptions{})
	must(t, err)
	var names []string
	for _, entry := range set.Entries {
		names = append(names, entry.Name)
	}
	boxesBy := func(search features.Search, err error) map[string][]image.Rectangle {
		must(t, err)
		objects, err := set.Objects(t.Context(), search)
		must(t, err)
		boxes := map[string][]image.Rectangle{}
		for _, entry := range objects.Entries {
			boxes[entry.Object.Picture] = append(boxes[entry.Object.Picture], entry.Object.Box)
		}
		return boxes
	}
	found := boxesBy(features.Finders()[0].Search(t.Context(), nil))
	area, mean := func(r image.Rectangle) int { return r.Dx() * r.Dy() }, 0.0
	for name, truth := range boxesBy(heatmap.SearchLabels(t.Context(), testenv.Data(t, "nuclei/masks"), names, features.FindOptions{})) {
		total := len(truth) + len(found[name])
		for _, box := range found[name] {
			if i := slices.IndexFunc(truth, func(r image.Rectangle) bool { return 3*area(r.Intersect(box)) >= area(r)+area(box) }); i >= 0 {
				truth, mean = slices.Delete(truth, i, i+1), mean+2/float64(total*len(names))
			}
		}
	}
	if t.Logf("the mean F1 is %.3f", mean); mean < 0.82 {
		t.Fail()
	}
}
