package heatmap

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/plane"
)

func TestCountForeground(t *testing.T) {
	mask := &features.Image{Width: 6, Height: 1, Planes: [][]float32{{1, 1, 1, 1, 1, 0}}}
	for text, want := range map[string]Counts{
		"P2 6 1 255 0 50 85 170 255 255":                         {1, 2, 1},
		"P2 6 1 255 0 50 50 0 0 0":                               {0, 5, 0},
		"P2 6 1 255 0 1 2 0 0 1":                                 {2, 3, 1},
		"P2 6 1 65535 0 1 2 0 0 1":                               {2, 3, 1},
		"P3 6 1 255 255 0 0 0 0 255 " + strings.Repeat("0 ", 12): {2, 3, 0},
	} {
		path := filepath.Join(t.TempDir(), "a.pnm")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		truth, err := ReadTruth(t.Context(), path, []string{"a.png"}, features.FindOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got, err := truth.CountForeground(t.Context(), "a.png", mask); err != nil || got != want {
			t.Errorf("%s: got %v and %v, want %v", text, got, err, want)
		}
	}
}

func TestJoinSequences(t *testing.T) {
	for _, c := range []struct {
		pictures, masks string
		want            map[string]int
	}{
		{"in001.jpg in002.jpg in003.jpg", "gt002.png gt003.png", map[string]int{"in002.jpg": 0, "in003.jpg": 1}},
		{"a.mp4#1 a.mp4#2 a.mp4#3", "3.png", map[string]int{"a.mp4#3": 0}},
		{"a.mp4#1 a.mp4#2", "470.png 475.png", map[string]int{"a.mp4#1": 0, "a.mp4#2": 1}},
		{"a.mp4#1 a.mp4#2 a.mp4#3", "0.png 1.png", nil},
		{"cat1.jpg dog2.jpg", "m1.png m2.png", nil},
		{"in1.jpg in2.jpg", "gt1.png gt01.png", nil},
	} {
		if got := joinSequences(strings.Fields(c.pictures), strings.Fields(c.masks)); !maps.Equal(got, c.want) {
			t.Errorf("%s and %s: got %v, want %v", c.pictures, c.masks, got, c.want)
		}
	}
}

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

// twoSquares writes a picture of 32 × 32 pixels with two squares of 25, as PNG or JPEG.
func twoSquares(t *testing.T, name string, ground, first, second color.Color) string {
	t.Helper()
	img := image.NewRGBA(image.Rect(0, 0, 32, 32))
	draw.Draw(img, img.Rect, image.NewUniform(ground), image.Point{}, draw.Src)
	draw.Draw(img, image.Rect(3, 3, 8, 8), image.NewUniform(first), image.Point{}, draw.Src)
	draw.Draw(img, image.Rect(21, 13, 26, 18), image.NewUniform(second), image.Point{}, draw.Src)
	var file bytes.Buffer
	err, path := png.Encode(&file, img), filepath.Join(t.TempDir(), name)
	if filepath.Ext(name) == ".jpg" {
		file.Reset()
		err = jpeg.Encode(&file, img, &jpeg.Options{Quality: 90})
	}
	if err != nil || os.WriteFile(path, file.Bytes(), 0o666) != nil {
		t.Fatal(err)
	}
	return path
}

func TestMasksInGreyOrColourMarkAsWhiteOnesDo(t *testing.T) {
	rendered := twoSquares(t, "map.png", color.Black, color.White, color.White)
	found, _ := features.ReadImage(rendered)
	for name, c := range map[string][3]color.Color{
		"dark.png":    {color.Black, color.Gray{60}, color.Gray{60}},
		"kinds.png":   {color.Black, color.Gray{60}, color.White},
		"numbers.png": {color.Black, color.Gray{1}, color.Gray{12}},
		"colours.png": {color.Black, color.RGBA{128, 0, 0, 255}, color.RGBA{0, 0, 64, 255}},
		"viridis.png": {color.RGBA{68, 1, 84, 255}, color.RGBA{33, 145, 140, 255}, color.RGBA{253, 231, 37, 255}},
		"lossy.jpg":   {color.Black, color.Gray{120}, color.White},
	} {
		truth, err := ReadTruth(t.Context(), twoSquares(t, name, c[0], c[1], c[2]), []string{"a.png"}, features.FindOptions{})
		if err != nil {
			t.Fatal(err)
		}
		pooled, _ := truth.Pool(t.Context(), []string{"a.png"}, []string{rendered})
		if counts, err := truth.CountForeground(t.Context(), "a.png", found); pooled.AUC != 1 || counts != (Counts{TruePositives: 50}) {
			t.Errorf("%s: AUC %v, %+v, %v", name, pooled.AUC, counts, err)
		}
	}
}

func TestAMaskOfTwoPicturesIsRefused(t *testing.T) {
	folder := filepath.Dir(twoSquares(t, "a.png", color.Black, color.White, color.White))
	for pictures, refused := range map[string]bool{"bad/a.png good/a.png": true, "a.jpg a.png": true, "a.jpg good/a.jpg": false, "a.jpg a.jpg": false} {
		_, err := ReadTruth(t.Context(), folder, strings.Fields(pictures), features.FindOptions{})
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "could belong to "+strings.ReplaceAll(pictures, " ", " or to ")) {
			t.Errorf("%s: got %v", pictures, err)
		}
	}
}

func TestIgnoredCellsAreThoseThatTheMaskTouches(t *testing.T) {
	mask, err := ReadIgnore(t.Context(), twoSquares(t, "a.jpg", color.Black, color.White, color.White))
	if err != nil {
		t.Fatal(err)
	}
	if got := Ignored(mask, 4, 2); !slices.Equal(got, []bool{true, false, true, true, false, false, true, true}) {
		t.Errorf("got %v", got)
	}
	if got := slices.DeleteFunc(Ignored(mask, 64, 64), func(ignored bool) bool { return !ignored }); len(got) != 4*50 {
		t.Errorf("at twice the size, %d pixels are ignored", len(got))
	}
	for _, ground := range []color.Color{color.Black, color.White, color.Gray{100}} {
		squares := color.Gray{255 * min(1, color.GrayModel.Convert(ground).(color.Gray).Y)}
		if _, err := ReadIgnore(t.Context(), twoSquares(t, "a.png", ground, squares, squares)); !strings.Contains(fmt.Sprint(err), "not black and white") {
			t.Errorf("%v on %v: got %v", squares, ground, err)
		}
	}
}

func TestBoxesOfAMap(t *testing.T) {
	m, _ := New(mat.NewDense(1, 5, []float64{9, 0, 0, 2, 0}), features.NewImage(50, 7, 1), 2)
	if got := m.Boxes(1); !slices.Equal(got, []plane.Box{{Rectangle: image.Rect(0, 0, 10, 7), Area: 70, Score: 9}, {Rectangle: image.Rect(30, 0, 40, 7), Area: 70, Score: 2}}) {
		t.Errorf("got %+v", got)
	}
}
