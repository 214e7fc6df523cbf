package heatmap

import (
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/lrrlab/lrrlab/features"
)

func TestPoolRanksThePixelsOfAllPictures(t *testing.T) {
	maps, masks := t.TempDir(), t.TempDir()
	write := func(folder, name string, pix ...uint8) string {
		file, err := os.Create(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if err := png.Encode(file, &image.Gray{Pix: pix, Stride: 2, Rect: image.Rect(0, 0, 2, 2)}); err != nil {
			t.Fatal(err)
		}
		return file.Name()
	}
	write(masks, "bad_mask.png", 1, 1, 0, 0)
	write(masks, "other.png", 1, 1, 0, 0)
	names := []string{"bad.jpg", "good.jpg"}
	truth, err := ReadTruth(t.Context(), masks, names, features.FindOptions{})
	if err != nil {
		t.Fatal(err)
	}
	got, err := truth.Pool(t.Context(), names, []string{write(maps, "bad.png", 200, 50, 10, 10), write(maps, "good.png", 10, 10, 50, 90)})
	// 200 beats all 6 unmarked pixels; 50 beats 4 and ties with 1.
	if err != nil || math.Abs(got.AUC-10.5/12) > 1e-12 || !slices.Equal(got.Marked, []bool{true, false}) || got.Unused != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}
